"""All that is known about one memory, as ids, times and numbers. It holds no text, so it can be sealed."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

import msgspec
from django.db.models import Count, Max

from ledger import access
from ledger.actions import Action
from ledger.actors import Actor, Role
from ledger.errors import NotFound
from ledger.models.reads import Read
from memory import provenance, tracing
from memory.models.memories import Memory

TRACE_NODES = 2_000
FEEDBACK_EVENTS = 50
LATEST_USES = 20
LATEST_SUMMARIES = 10
USES = ("recall", "decision")


class Event(msgspec.Struct, omit_defaults=True):
    """A ledger entry about the memory. `confidence` is there if the entry set it, and `note` is its reason."""

    position: int
    ts: str
    action: str
    actor: str
    note: str = ""
    confidence: float | None = None
    previous: float | None = None
    feedback: str = ""


class Origin(msgspec.Struct, omit_defaults=True):
    """A memory in a trace. `partial` means that it has more sources than are given here."""

    id: str
    state: str
    layer: int | None = None
    writer: str | None = None
    written_at: str | None = None
    messages_kept_until: date | None = None
    messages_probably_expired: bool = False
    partial: bool = False
    sources: list["Origin"] = []

    def walk(self) -> Iterator["Origin"]:
        yield self
        for source in self.sources:
            yield from source.walk()


class Audience(msgspec.Struct):
    actor: str
    kind: str
    times: int
    last: str


class Use(msgspec.Struct):
    """A row of the access log. `sealed_in` is the entry whose digest covers it."""

    read: int
    ts: str
    actor: str
    kind: str
    lines: int
    sealed_in: int | None

    @classmethod
    def of(cls, read: Read) -> "Use":
        return cls(read.pk, read.ts, read.actor, read.kind, len(read.record_ids), read.sealed_in)


class Dossier(msgspec.Struct):
    """`first_written` is there if the memory is older than its entry, as an imported one is."""

    id: str
    subject: str
    commitment: str
    layer: int
    state: str
    confidence: float
    imported: bool
    first_written: str
    replaced_by: str
    summaries: list[str]
    events: list[Event]
    feedback_left_out: int
    trace: Origin
    audience: list[Audience]
    uses: list[Use]

    def records(self) -> list[str]:
        """The sealed records that hold its words."""
        named = [self.subject, self.replaced_by, *self.summaries, *(event.note for event in self.events)]
        return [id for id in dict.fromkeys([*(node.id for node in self.trace.walk()), *named]) if id]


def gather(memory_id: str, *, nodes: int = TRACE_NODES, actor: Actor) -> Dossier:
    """Also for an erased memory. Nothing is logged as read, since no text is."""
    blind = replace(actor, role=Role.AUDITOR, text_granted=False)
    entries = provenance.audit(memory_id, actor=blind)
    written = [entry.details for entry in entries if "record" in entry.details]
    if not written:
        raise NotFound("The ledger does not say how this memory was written. Run a full verification.")
    facts: dict[str, Any] = written[-1]["record"]
    stored = Memory.objects.filter(id=memory_id, tenant_id=actor.tenant_id).exists()
    erased = any(entry.action == Action.MEMORY_ERASED for entry in entries)
    state = facts["state"] if stored else tracing.ERASED if erased else "lost"
    events = [_event(entry) for entry in entries]
    left_out = {event.position for event in [event for event in events if event.feedback][:-FEEDBACK_EVENTS]}
    reads = access.of_record(memory_id, actor=actor)
    audience = (
        reads.values_list("actor", "kind").annotate(times=Count("id"), last=Max("ts")).order_by("-last")
    )
    made_from_it = Memory.objects.filter(subject=facts["subject"], derived_from__contains=memory_id)
    return Dossier(
        id=memory_id,
        subject=facts["subject"],
        commitment=facts["commitment"],
        layer=facts["layer"],
        state=state,
        confidence=facts["confidence"],
        imported="import" in written[0],
        first_written=facts.get("origin_time", ""),
        replaced_by=facts.get("replaced_by", ""),
        summaries=list(made_from_it.order_by("-written").values_list("id", flat=True)[:LATEST_SUMMARIES]),
        events=[event for event in events if event.position not in left_out],
        feedback_left_out=len(left_out),
        trace=_trace(tracing.trace(memory_id, actor=blind), nodes) if stored else Origin(memory_id, state),
        audience=[Audience(*row) for row in audience],
        uses=[Use.of(read) for read in reads.filter(kind__in=USES)[:LATEST_USES]],
    )


def _event(entry: provenance.AuditEntry) -> Event:
    details = entry.details
    sets_confidence = entry.action in (Action.MEMORY_RETAINED, Action.MEMORY_CONFIDENCE)
    return Event(
        position=entry.position,
        ts=entry.ts,
        action=entry.action,
        actor=entry.actor,
        note=entry.note or "",
        confidence=details["record"]["confidence"] if sets_confidence else None,
        previous=details.get("old"),
        feedback=details.get("feedback", ""),
    )


def _trace(root: tracing.TraceNode, room: int) -> Origin:
    """Level by level, so that what is cut from a large trace is its far end."""
    queue = [(root, _origin(root))]
    for node, origin in queue:
        children = [*node.sources, *node.merged]
        kept = [(child, _origin(child)) for child in children[: max(room - len(queue), 0)]]
        origin.sources = [source for _, source in kept]
        origin.partial = node.cut or len(kept) < len(children)
        queue += kept
    return queue[0][1]


def _origin(node: tracing.TraceNode) -> Origin:
    return Origin(
        id=node.memory_id,
        state=node.state,
        layer=node.layer,
        writer=node.writer,
        written_at=node.written_at,
        messages_kept_until=node.messages_kept_until,
        messages_probably_expired=node.messages_probably_expired,
    )
