"""Who did what to a memory, and how trust in it moved. Both are read from the chain, so they outlive it."""

from typing import Any

import msgspec

from ledger import access, chain, notes
from ledger.actions import Action
from ledger.actors import Actor
from ledger.errors import NotFound
from ledger.models.entries import Entry
from memory import listing
from memory.models.memories import Memory

SHOWN_APART = ("v", "action", "actor", "target", "note")


class AuditEntry(msgspec.Struct):
    """`reason` is the text of `note`: null if there is none, it was erased, or the reader may not see text."""

    position: int
    ts: str
    action: str
    label: str
    actor: str
    reason: str | None
    note: str | None
    details: dict[str, Any]
    hash: str


class ConfidenceChange(msgspec.Struct):
    """`cause` is written, imported, set, helpful or misleading. `old` is null for the first value."""

    position: int
    ts: str
    old: float | None
    new: float
    reason: str | None
    note: str | None
    actor: str
    cause: str


def audit(memory_id: str, *, actor: Actor) -> list[AuditEntry]:
    """Every entry about the memory, oldest first."""
    return _with_reasons(_entries(memory_id, actor), actor)


def confidence_history(memory_id: str, *, actor: Actor) -> list[ConfidenceChange]:
    wanted = (Action.MEMORY_RETAINED, Action.MEMORY_CONFIDENCE)
    entries = [entry for entry in _entries(memory_id, actor) if entry.action in wanted]
    return [
        ConfidenceChange(
            position=entry.position,
            ts=entry.ts,
            old=entry.details.get("old"),
            new=entry.details["record"]["confidence"],
            reason=entry.reason,
            note=entry.note,
            actor=entry.actor,
            cause=_cause(entry),
        )
        for entry in _with_reasons(entries, actor)
    ]


def _cause(entry: AuditEntry) -> str:
    if entry.action == Action.MEMORY_RETAINED:
        return "imported" if "import" in entry.details else "written"
    return str(entry.details.get("feedback", "set"))


def _entries(memory_id: str, actor: Actor) -> list[Entry]:
    entries = chain.entries_about(actor.tenant_id, memory_id) if memory_id.startswith(Memory.PREFIX) else []
    if not entries:
        raise NotFound("There is no such memory.")
    return entries


def _with_reasons(entries: list[Entry], actor: Actor) -> list[AuditEntry]:
    reasons = notes.texts({entry.data.get("note", "") for entry in entries}, actor=actor)
    if memory := Memory.objects.filter(id=entries[0].target).only("subject").first():
        listing.require_unrestricted(memory.subject, actor=actor)
        if reasons:
            access.record("audit", memory.subject, [memory.id], actor=actor)
    return [
        AuditEntry(
            position=entry.position,
            ts=entry.ts,
            action=entry.data["action"],
            label=str(Action(entry.data["action"]).label),
            actor=entry.data["actor"],
            reason=reasons.get(entry.data.get("note", "")),
            note=entry.data.get("note"),
            details={name: value for name, value in entry.data.items() if name not in SHOWN_APART},
            hash=entry.hash,
        )
        for entry in entries
    ]
