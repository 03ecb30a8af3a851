"""The JSON of an erasure's report: ids, counts and results, and none of the text."""

from collections.abc import Iterator
from datetime import date, timedelta

import msgspec
from django.db import connections

from compliance import deadlines
from compliance.erasure import plans, progress, results
from compliance.erasure.progress import ErasureStep
from compliance.erasure.results import ErasureResults
from compliance.models.requests import Request
from compliance.recipients import readers, telling
from compliance.recipients.telling import Told
from compliance.reports import copies, sealing
from ledger import alarms, chain, ids, sql
from ledger.actions import Action
from ledger.actors import Actor
from ledger.models.entries import Entry, Tombstone
from memory.place import PLACES
from memory.transfer import exporting, replay


class Act(msgspec.Struct):
    """Something that a person did or attested. `what` is an action of the ledger, or a choice for `count` items."""

    what: str
    actor: str
    ts: str
    position: int
    count: int = 0


class OutsideCopy(msgspec.Struct):
    """An export, or a download of the report that `reference` names."""

    reference: str
    ts: str
    actor: str
    position: int


class Remains(msgspec.Struct):
    who_asked_until: date | None
    fingerprints: int = 0
    fingerprints_until: date | None = None
    backups_until: date | None = None
    dead_pages: bool = False
    copies: list[OutsideCopy] = []
    readers_not_told: list[str] = []


class ErasureRecord(msgspec.Struct):
    """`results` is None for a request that was refused or withdrawn. `places` names every place that was searched."""

    reference: str
    outcome: str
    ground: str
    regime: str
    whole: bool
    subject: str
    received_on: date
    due_on: date
    closed_on: date
    acts: list[Act]
    remains: Remains
    results: ErasureResults | None = None
    digest: str = ""
    places: dict[str, str] = {}
    mentions_searched_at: str = ""
    asked_again: int = 0
    steps: list[ErasureStep] = []
    recipients: list[Told] = []
    open_alarms: int = 0


def seal(request: Request, *, actor: Actor) -> None:
    """In the transaction that closes the request."""
    entries = chain.entries_about(request.tenant_id, request.id)
    record = ErasureRecord(
        reference=request.reference,
        outcome=str(request.outcome),
        ground=request.ground,
        regime=request.regime,
        whole=request.whole,
        subject=request.subject,
        received_on=request.received_on,
        due_on=request.due_on,
        closed_on=deadlines.today(request.tenant),
        acts=list(_acts(entries)),
        remains=Remains(request.record_kept_until),
    )
    positions = [entry.position for entry in entries]
    if results.is_known(request):
        record.results = results.of(request)
        erased = [id for group in record.results.erased.values() for id in group]
        _add_the_run(record, request, erased, actor)
        for part in sql.chunks([*erased, request.concept, *(probe.note for probe in record.results.probes)]):
            positions += Tombstone.objects.filter(id__in=part).values_list("position", flat=True)
    sealing.seal(
        "erasure",
        request.id,
        record,
        reference=request.reference,
        subjects=[request.subject],
        entries=positions,
        actor=actor,
    )


def _acts(entries: list[Entry]) -> Iterator[Act]:
    told = (
        Action.REQUEST_RECORDED,
        Action.REQUEST_IDENTIFIED,
        Action.REQUEST_EXTENDED,
        Action.REQUEST_APPROVED,
    )
    for entry in filter(chain.is_authentic, entries):
        data = entry.data
        what = data["action"] if data["action"] in told else data.get("choice")
        if data.get("outcome") in (Request.Outcome.REFUSED, Request.Outcome.WITHDRAWN):
            what = data["outcome"]
        if what:
            yield Act(what, data["actor"], entry.ts, entry.position, len(data.get("items", ())))


def _add_the_run(record: ErasureRecord, request: Request, erased: list[str], actor: Actor) -> None:
    plan, residue = plans.of(request), progress.finished(request)["residue"]
    record.digest = plan.digest
    record.places = {name: place.label for name, place in PLACES.items()}
    record.mentions_searched_at = ids.timestamp(plan.searched_at) if plan.searched_at else ""
    record.asked_again = residue.result["asked"]
    record.steps = progress.steps(request)
    record.recipients = telling.summary(request)
    record.open_alarms = len(alarms.open_alarms(request.tenant_id))
    if erased:
        remains, days = record.remains, request.tenant.backup_days
        guarded = replay.remaining(request.subject, tenant_id=request.tenant_id)
        remains.fingerprints, remains.fingerprints_until = guarded.count, guarded.until
        remains.backups_until = None if days is None else record.closed_on + timedelta(days=days)
        remains.dead_pages = connections[sql.VAULT].vendor == "postgresql"
        remains.copies = _copies(request, erased, residue.position)
        remains.readers_not_told = [
            reader.actor for reader in readers.suggest(request.subject, actor=actor).unregistered
        ]


def _copies(request: Request, erased: list[str], before: int) -> list[OutsideCopy]:
    exports = exporting.exports_of(request.subject, tenant_id=request.tenant_id)
    downloads = copies.outside(
        request.subject, None if request.whole else erased, tenant_id=request.tenant_id
    )
    found = [OutsideCopy("", each.ts, each.actor, each.position) for each in exports]
    found += [OutsideCopy(each.reference, each.ts, each.actor, each.position) for each in downloads]
    return sorted((copy for copy in found if copy.position < before), key=lambda copy: copy.position)
