"""The copy that the person gets. It is made on each download and never stored."""

from collections import Counter, defaultdict
from datetime import datetime

import msgspec
from django.utils import timezone

from compliance.access import review
from compliance.models.desk import AccessItem
from compliance.models.requests import Request
from compliance.recipients import readers, register
from compliance.reports import copies
from compliance.requests import texts
from ledger import tombstones
from ledger.actors import OFFICERS, Actor
from ledger.errors import Conflict
from ledger.models.tenants import ApiKey
from memory import inventory, listing, retention
from memory.place import PLACES, Item

STAFF = "Our staff"


class HeldItem(msgspec.Struct, omit_defaults=True):
    """`written_at`, `state`, `source` and `is_summary` are given for memories."""

    id: str
    kind: str
    text: str | None
    written_at: str | None = None
    state: str | None = None
    source: str | None = None
    is_summary: bool = False


class DataUse(msgspec.Struct):
    """`times` counts reads by kind, such as recall, decision or export."""

    by: str
    times: dict[str, int]
    last: datetime


class AccessCopy(msgspec.Struct):
    """`erased_since` counts the items that were in the copy and have been erased since it was fixed."""

    reference: str
    subject: str | None
    as_of: datetime
    purposes: str | None
    retention: list[str]
    items: list[HeldItem]
    withheld: int
    erased_since: int
    read_by: list[DataUse]


def of(request: Request, *, actor: Actor) -> AccessCopy:
    actor.require(OFFICERS)
    if request.outcome != Request.Outcome.PROVIDED:
        raise Conflict(f"{request} has no copy: it is still open, or it ended without one.")
    rows = list(AccessItem.objects.filter(request=request).order_by("record"))
    given = [Item(row.place, row.record) for row in rows if not row.withheld]
    stored = _stored([item.id for item in given], actor)
    said = inventory.previews([item for item in given if item.id in stored], actor=actor)
    items = {
        item.id: HeldItem(item.id, PLACES[item.place].label, said.get(item.id))
        for item in given
        if item.id in stored
    }
    for id, (memory, statement) in review.memories(items).items():
        item = items[id]
        item.written_at, item.state = listing.written_at(memory), memory.state
        item.source, item.is_summary = statement.source, memory.layer > 1
    return AccessCopy(
        reference=request.reference,
        subject=texts.latest(request, texts.Kind.REQUESTER, actor=actor),
        as_of=request.closed_at or timezone.now(),
        purposes=texts.latest(request, review.PURPOSES, actor=actor),
        retention=[str(rule.terms) for rule in retention.rules(actor.tenant_id)],
        items=list(items.values()),
        withheld=len(rows) - len(given),
        erased_since=len(given) - len(items),
        read_by=_uses(request.subject, actor),
    )


def download(request: Request, *, actor: Actor) -> AccessCopy:
    copy = of(request, actor=actor)
    record_download(request, copy, "json", actor=actor)
    return copy


def record_download(request: Request, copy: AccessCopy, format: str, *, actor: Actor) -> None:
    """So that a later erasure lists the download among the copies that it cannot reach."""
    rows = [tombstones.model_of(item.id)(id=item.id, subject=request.subject) for item in copy.items]
    about = {"about": request.id, "reference": request.reference}
    copies.record(rows, subjects=[request.subject], format=format, actor=actor, **about)


def _stored(ids: list[str], actor: Actor) -> set[str]:
    models = {tombstones.model_of(id) for id in ids}
    return {row.id for model in models for row in tombstones.stored(actor.tenant_id, model, ids)}


def _uses(subject: str, actor: Actor) -> list[DataUse]:
    """Systems by name. Who among the staff looked is their own personal data, so they count as one."""
    names = dict(ApiKey.objects.filter(tenant_id=actor.tenant_id).values_list("id", "name"))
    names |= {
        key.id: recipient.name for recipient in register.listed(actor=actor) for key in recipient.keys.all()
    }
    times: defaultdict[str, Counter[str]] = defaultdict(Counter)
    last: dict[str, str] = {}
    for reader in readers.of(subject, actor=actor):
        name = names.get(reader.actor, "Our own memory system" if reader.actor == "system" else STAFF)
        times[name].update(reader.reads)
        last.setdefault(name, reader.last)
    return [DataUse(name, dict(times[name]), datetime.fromisoformat(last[name])) for name in last]
