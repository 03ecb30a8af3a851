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
        if model is Subject:
            _refuse_while_records_remain([row.id for row in rows])
        subjects.touch(list({row.subject for row in rows}))
        return tombstones.erase(model, [row.id for row in rows], actor=actor, cause=cause, **details)


def _refuse_while_records_remain(refs: list[str]) -> None:
    """Erasing a subject destroys every key that names it, and no key may go without its tombstone."""
    for model in records.sealed_models().values():
        query = f"SELECT 1 FROM {model._meta.db_table} WHERE subject IN ({{}}) LIMIT 1"
        if model is not Subject and sql.fetch_in(query, refs):
            raise Conflict(
                f"The subject still has {model._meta.verbose_name_plural}, which must be erased first."
            )
