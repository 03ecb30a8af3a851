"""Filing sealed records under another subject. Their ids, keys and histories stay as they are."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db import transaction

from ledger import chain, ids, sql
from ledger.actions import Action
from ledger.actors import Actor
from ledger.errors import Conflict
from ledger.models.entries import Entry
from ledger.models.sealed import Sealed

NOBODY = "-" * ids.LENGTH  # as long as a reference, since a vault row must keep its length


def refile(model: type[Sealed], source: str, target: str, *, actor: Actor) -> list[str]:
    """Inside `chain.writing`: move every such record of one subject to another, and return their ids.

    Erasing a subject destroys each key that names it. So until this commits, the keys name neither.
    """
    rows = model._default_manager.filter(subject=source).order_by("written")
    moved = list(rows.values_list("id", flat=True))
    for part in sql.chunks(moved):
        facts = _recorded(actor.tenant_id, part, source)
        events = [{"target": id, "record": facts[id] | {"subject": target}, "from": source} for id in part]
        first = chain.append_many(Action.CLAIMED, events, actor=actor)
        statement = f"UPDATE {model._meta.db_table} SET subject = %s, position = %s WHERE id = %s"
        sql.execute_many(statement, [(target, at, id) for at, id in enumerate(part, first)])
    file_keys(moved, NOBODY)
    transaction.on_commit(partial(file_keys, moved, target))
    return moved


def file_keys(records: Sequence[str], subject: str) -> None:
    with transaction.atomic(sql.VAULT):
        statement = "UPDATE ledger_vaultkey SET subject = %s WHERE record IN ({})"
        sql.execute_in(statement, records, subject, using=sql.VAULT)


def _recorded(tenant_id: int, record_ids: Sequence[str], subject: str) -> dict[str, dict[str, Any]]:
    """The facts by the chain, not by the rows, so that an edit made behind our back gets no genuine entry."""
    entries = sorted(
        Entry.objects.filter(tenant_id=tenant_id, target__in=record_ids), key=lambda e: e.position
    )
    genuine = (entry.data for entry in entries if chain.is_authentic(entry))
    facts = {said["target"]: said["record"] for said in genuine if "record" in said}
    if any(facts.get(id, {}).get("subject") != subject for id in record_ids):
        raise Conflict("The ledger has no genuine entry for one of these records. Run a full verification.")
    return facts
