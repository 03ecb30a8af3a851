"""The access log. A read takes no chain lock; a job seals the new rows into the chain soon after."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from ledger import chain, ids, sql
from ledger.actions import Action
from ledger.actors import Actor
from ledger.errors import NotFound
from ledger.models.entries import Entry
from ledger.models.reads import Read
from ledger.models.tenants import Tenant

COLUMNS = ("ts", "actor", "kind", "subject", "records")
IDS_PER_ROW = 1000
ROWS_PER_SEAL = 1000
SEALED_ROWS = f"SELECT id, {', '.join(COLUMNS)} FROM ledger_read WHERE tenant_id = %s AND sealed_in"


def record(kind: str, subject: str, record_ids: Sequence[str], *, actor: Actor) -> None:
    """Log that the actor was shown these records of one subject, given by its opaque reference.

    `kind` is a short word for how: recall, decision, list, view, trace, search or export.
    """
    start = (actor.tenant_id, ids.timestamp(timezone.now()), actor.id, kind, subject)
    rows = [(*start, " ".join(part)) for part in list(sql.chunks(record_ids, IDS_PER_ROW)) or [[]]]
    sql.insert("ledger_read", ("tenant_id", *COLUMNS), rows)


def of_subject(subject: str, *, actor: Actor) -> QuerySet[Read]:
    """Newest first."""
    return Read.objects.filter(subject=subject, tenant_id=actor.tenant_id).order_by("-id")


def of_record(record_id: str, *, actor: Actor) -> QuerySet[Read]:
    """The reads of a memory or any other sealed record, newest first, also after it was erased."""
    about = Entry.objects.filter(tenant_id=actor.tenant_id, target=record_id)
    # A claim moves a record to another subject, and its earlier reads stay with the earlier one.
    said = [entry.data for entry in about if chain.is_authentic(entry)]
    subjects = {each["record"].get("subject", "") for each in said if "record" in each}
    if not subjects:
        raise NotFound("There is no such memory.")
    reads = Read.objects.filter(subject__in=subjects, tenant_id=actor.tenant_id, records__contains=record_id)
    return reads.order_by("-id")


def around(moment: datetime, within: timedelta = timedelta(minutes=5), *, actor: Actor) -> QuerySet[Read]:
    """The tenant's reads near a time, oldest first."""
    window = ids.timestamp(moment - within), ids.timestamp(moment + within)
    return Read.objects.filter(tenant_id=actor.tenant_id, ts__range=window).order_by("ts")


def digest(rows: Sequence[Sequence[Any]]) -> str:
    """Over the rows that `SEALED_ROWS` selects."""
    return sha256(chain.canonical(sorted(rows))).hexdigest()


def seal(*, actor: Actor) -> None:
    """Rows commit out of order, so a seal marks its own rows instead of naming a range of ids."""
    rows: Sequence[Any] = range(ROWS_PER_SEAL)
    while len(rows) == ROWS_PER_SEAL:
        with chain.writing(actor.tenant_id):
            if rows := sql.fetch(f"{SEALED_ROWS} IS NULL LIMIT {ROWS_PER_SEAL}", [actor.tenant_id]):
                position = chain.append(
                    Action.READS_SEALED, ids.new_id("rds"), actor=actor, count=len(rows), digest=digest(rows)
                )
                marking = "UPDATE ledger_read SET sealed_in = %s WHERE id IN ({})"
                sql.execute_in(marking, [row[0] for row in rows], position)


def seal_all() -> None:
    waiting = Tenant.objects.filter(Exists(Read.objects.filter(tenant=OuterRef("pk"), sealed_in=None)))
    for tenant_id in list(waiting.values_list("id", flat=True)):
        seal(actor=Actor.system(tenant_id))
