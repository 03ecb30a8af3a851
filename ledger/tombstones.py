"""Erasing sealed records: the tombstone first, then the key."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from django.db import transaction

from ledger import chain, records, sql, vault
from ledger.actions import TOMBSTONES, Action
from ledger.actors import Actor
from ledger.models.entries import Entry, Tombstone
from ledger.models.sealed import Sealed


class Doomed(NamedTuple):
    id: str
    subject: str


# Called with (tenant id, model, rows) in the erasing transaction, while the rows can still be opened.
before_erasing: list[Callable[[int, type[Sealed], Sequence[Doomed]], None]] = []


def erase(model: type[Sealed], ids: Sequence[str], *, actor: Actor, cause: str, **details: Any) -> list[str]:
    """Erase those of the records that exist, and return their ids.

    The keys are destroyed when the outermost transaction commits; if that fails, the commit raises.
    """
    with chain.writing(actor.tenant_id):
        # The prefix matters: a row renamed behind our back must not get another record's key destroyed.
        rows = stored(actor.tenant_id, model, [id for id in set(ids) if id.startswith(model.PREFIX)])
        if rows:
            events = [{**details, "target": id, "subject": subject, "cause": cause} for id, subject in rows]
            first = chain.append_many(model.ERASED, events, actor=actor)
            bury(actor.tenant_id, model, dict(enumerate(rows, first)))
        transaction.on_commit(partial(destroy_keys, actor.tenant_id))
    return [row.id for row in rows]


def stored(tenant_id: int, model: type[Sealed], ids: Sequence[str]) -> list[Doomed]:
    query = f"SELECT id, subject, tenant_id FROM {model._meta.db_table} WHERE id IN ({{}})"
    return sorted(
        Doomed(id, subject) for id, subject, owner in sql.fetch_in(query, ids) if owner == tenant_id
    )


def bury(tenant_id: int, model: type[Sealed], rows: dict[int, Doomed]) -> None:
    """Inside `chain.writing`: replace rows with tombstones, given the position of each one's entry."""
    for hook in before_erasing:
        hook(tenant_id, model, list(rows.values()))
    for part in sql.chunks([row.id for row in rows.values()]):
        model._default_manager.filter(id__in=part).delete()
        Tombstone.objects.filter(id__in=part).delete()
    columns = ("id", "subject", "tenant_id", "position", "key_destroyed")
    sql.insert("ledger_tombstone", columns, [(*row, tenant_id, at, False) for at, row in rows.items()])


def destroy_keys(tenant_id: int) -> None:
    """Finish the tenant's tombstones. One without a genuine entry destroys nothing and stays unfinished."""
    unfinished = Tombstone.objects.filter(tenant_id=tenant_id, key_destroyed=False)
    ordered: defaultdict[str, list[str]] = defaultdict(list)
    for part in sql.chunks(list(unfinished.values_list("position", flat=True))):
        for entry in Entry.objects.filter(tenant_id=tenant_id, position__in=part):
            if chain.is_authentic(entry) and entry.data["action"] in TOMBSTONES:
                ordered[entry.data["action"]].append(entry.data["target"])
    if targets := [target for group in ordered.values() for target in group]:
        vault.destroy(targets, subjects=ordered[Action.SUBJECT_ERASED])
        with transaction.atomic():
            sql.execute_in("UPDATE ledger_tombstone SET key_destroyed = TRUE WHERE id IN ({})", targets)


def sweep() -> None:
    """Finish what a crash between the two databases left."""
    unfinished = Tombstone.objects.filter(key_destroyed=False)
    for tenant_id in set(unfinished.values_list("tenant_id", flat=True)):
        destroy_keys(tenant_id)


def model_of(id: str) -> type[Sealed]:
    return records.sealed_models()[id.partition("_")[0]]
