"""The JSON of an erasure's report: ids, counts and results, and none of the text."""

from collections.abc import Iterator
from datetime import date, timedelta

import msgspec
from django.db import connections
from django.db.models import Count, Max

from compliance import deadlines
from compliance.erasure import bystanders, plans, progress, results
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
from memory.decisions import history
from memory.decisions.models.records import Decision
from memory.place import PLACES
from memory.places.lines import Mentions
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
    """`other_requests` are the person's other requests whose record is still kept."""

    who_asked_until: date | None
    other_requests: list[str] = []
    decisions: int = 0
    decisions_until: date | None = None
    fingerprints: int = 0
    fingerprints_until: date | None = None
    backups_until: date | None = None
    dead_pages: bool = False
    copies: list[OutsideCopy] = []
    readers_not_told: list[str] = []


class ErasureRecord(msgspec.Struct):
    """`results` is None for a request that was refused or withdrawn. `places` names every place there is.

    They were not `searched` if the person was not on record, or if another erasure had taken the concept.
    """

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
    searched: bool = False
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
    plan, steps = plans.of(request), progress.finished(request)
    residue = steps["residue"]
    record.digest = plan.digest
    record.places = {name: place.label for name, place in PLACES.items()}
    record.searched = steps["control"].result["searched"]
    if record.searched and plan.searched_at:
        record.mentions_searched_at = ids.timestamp(plan.searched_at)
    record.asked_again = residue.result["asked"]
    record.steps = progress.steps(request)
    record.recipients = telling.summary(request)
    record.open_alarms = len(alarms.open_alarms(request.tenant_id))
    if request.subject:
        _add_other_records(record.remains, request)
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


def _add_other_records(remains: Remains, request: Request) -> None:
    others = Request.objects.filter(subject=request.subject).exclude(id=request.id).order_by("number")
    remains.other_requests = [each.reference for each in others if each.is_open or each.record_kept_until]
    decided = Decision.objects.filter(subject=request.subject).aggregate(
        count=Count("id"), last=Max("created")
    )
    if decided["count"]:
        remains.decisions = decided["count"]
        remains.decisions_until = (decided["last"] + history.KEPT_FOR).date()


def _copies(request: Request, erased: list[str], before: int) -> list[OutsideCopy]:
    """Of the person's records, and of the mentions that went."""
    mentions = plans.ids(request.items.filter(erased=True, place=Mentions.name))
    wanted = {request.subject: None if request.whole else frozenset(erased), **bystanders.owners(mentions)}
    found = {}
    for subject, records in wanted.items():
        for export in exporting.exports_of(subject, tenant_id=request.tenant_id):
            found[export.ts, ""] = OutsideCopy("", export.ts, export.actor, export.position)
        for each in copies.outside(subject, records, tenant_id=request.tenant_id):
            found[each.ts, each.about] = OutsideCopy(each.reference, each.ts, each.actor, each.position)
    return sorted((copy for copy in found.values() if copy.position < before), key=lambda copy: copy.position)
