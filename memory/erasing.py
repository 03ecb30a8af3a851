"""The one door through which a person's records are erased, so that holds bind every caller."""

from collections.abc import Sequence
from typing import Any

from ledger import chain, records, sql, tombstones
from ledger.actors import WRITERS, Actor
from ledger.errors import Conflict
from ledger.models.sealed import Sealed
from memory import holds, subjects
from memory.models.memories import Subject


def erase(model: type[Sealed], ids: Sequence[str], *, actor: Actor, cause: str, **details: Any) -> list[str]:
    """Erase exactly these records, or none if one of them is held. Returns the ids of those that existed."""
    actor.require(WRITERS)
    with chain.writing(actor.tenant_id):
        rows = tombstones.stored(actor.tenant_id, model, ids)
        if held := holds.held(rows):
            raise Conflict(f"A hold covers {len(held)} of these records. An officer must release it first.")
        # Erasing a subject destroys every key that names it, and no key may go without its tombstone.
        if model is Subject and (left := still_filed([row.id for row in rows])):
            raise Conflict(
                f"The subject still has {left._meta.verbose_name_plural}, which must be erased first."
            )
        subjects.touch(list({row.subject for row in rows}))
        return tombstones.erase(model, [row.id for row in rows], actor=actor, cause=cause, **details)


def still_filed(refs: Sequence[str]) -> type[Sealed] | None:
    """A kind of record that these subjects still have, if there is any."""
    for model in records.sealed_models().values():
        query = f"SELECT 1 FROM {model._meta.db_table} WHERE subject IN ({{}}) LIMIT 1"
        if model is not Subject and sql.fetch_in(query, refs):
            return model
    return None
