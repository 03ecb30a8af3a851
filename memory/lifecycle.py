"""What can happen to a memory short of erasure. No step destroys text, and each leaves an entry."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec

from ledger import chain, limits, notes, records, sealing, tombstones, vault
from ledger.actions import Action
from ledger.actors import WRITERS, Actor, Role
from ledger.errors import Conflict, Forbidden, Refused
from memory import holds, lineage, listing, retaining, subjects
from memory.models.memories import Memory
from memory.statements import Statement

State = Memory.State
FEEDBACK_STEP = 0.1


def set_confidence(memory_id: str, confidence: float, reason: str, *, actor: Actor) -> Memory:
    _check_confidence(confidence)
    limits.check_text(reason, field="reason")
    with _changing(memory_id, actor) as memory:
        _move_confidence(memory, confidence, reason, actor)
    return memory


def give_feedback(memory_id: str, helpful: bool, reason: str = "", *, actor: Actor) -> Memory:
    """Move confidence a tenth of the way to 1 for a recalled line that helped, or to 0 for one that misled."""
    with _changing(memory_id, actor) as memory:
        moved = round(memory.confidence + FEEDBACK_STEP * (helpful - memory.confidence), 6)
        _move_confidence(memory, moved, reason, actor, feedback="helpful" if helpful else "misleading")
    return memory


def correct(
    memory_id: str,
    text: str,
    reason: str,
    *,
    actor: Actor,
    confidence: float = 1.0,
    source: str | None = None,
) -> Memory:
    """Write a new version and return it. It keeps the old one's layer and sources, but not its messages."""
    limits.check_text(text, field="text")
    limits.check_text(reason, field="reason")
    if source:
        limits.check_text(source, field="source", limit=limits.LABEL)
    _check_confidence(confidence)
    with _changing(memory_id, actor) as old:
        _require_current(old)
        columns = {"layer": old.layer, "confidence": confidence, "derived_from": _living_sources([old])}
        draft = records.Draft(Statement(text, source or None), old.subject, columns, {"corrects": old.id})
        (new,) = retaining.store([draft], actor=actor)
        _replace(old, new, State.SUPERSEDED, reason, actor)
        return records.get(Memory, new, actor=actor)


def supersede(memory_id: str, by: str, reason: str, *, actor: Actor) -> Memory:
    """Retire a memory in favour of one that is already there."""
    limits.check_text(reason, field="reason")
    with _changing(memory_id, actor) as old:
        if old.replaced_by != by:
            new = _sibling(old, by, "by", actor)
            _require_current(old, new)
            _replace(old, new.id, State.SUPERSEDED, reason, actor)
    return old


def merge(memory_id: str, duplicates: Sequence[str], reason: str, *, actor: Actor) -> Memory:
    """Retire the duplicates in favour of this memory, which gains their sources. Their messages stay traceable."""
    limits.check_text(reason, field="reason")
    if not 0 < len(duplicates) <= limits.POINTERS:
        raise Refused(f"Name from 1 to {limits.POINTERS:,} duplicates.", field="duplicates")
    with _changing(memory_id, actor) as kept:
        named = [_sibling(kept, id, "duplicates", actor) for id in dict.fromkeys(duplicates)]
        if others := [other for other in named if other.replaced_by != kept.id]:
            _require_current(kept, *others)
            if any(other.layer != kept.layer for other in others):
                raise Refused("Only memories of the same layer can be merged.", field="duplicates")
            sources = _living_sources([kept, *others])
            if len(sources.split()) > limits.POINTERS:
                raise Refused(f"Together they have over {limits.POINTERS:,} sources.", field="duplicates")
            note = _update(
                kept, Action.MEMORY_MERGED, {"derived_from": sources}, reason, actor, count=len(others)
            )
            for other in others:
                _replace(other, kept.id, State.MERGED, "", actor, **note)
    return kept


def mask(memory_id: str, reason: str, *, actor: Actor) -> Memory:
    """Take the line out of recall and show a placeholder for its text, which stays sealed."""
    limits.check_text(reason, field="reason")
    with _changing(memory_id, actor) as memory:
        if memory.state == State.DELETED:
            raise Conflict("This memory is soft-deleted. Restore it first.")
        if memory.state != State.MASKED:
            before, after = _commitments(memory)
            details = {"was": memory.state, "before": before, "after": after}
            _update(memory, Action.MEMORY_MASKED, {"state": State.MASKED.value}, reason, actor, **details)
    return memory


def unmask(memory_id: str, reason: str, *, actor: Actor) -> Memory:
    limits.check_text(reason, field="reason")
    with _changing(memory_id, actor) as memory:
        if memory.state == State.DELETED:
            raise Conflict("This memory is soft-deleted. Restore it first.")
        if memory.state == State.MASKED:
            after, before = _commitments(memory)
            changes = {"state": _state_before(memory, Action.MEMORY_MASKED, actor)}
            _update(memory, Action.MEMORY_UNMASKED, changes, reason, actor, before=before, after=after)
    return memory


def soft_delete(memory_id: str, reason: str = "", *, actor: Actor) -> bool:
    """Take the line out of recall and lists until it is restored. Returns whether that changed anything."""
    with _changing(memory_id, actor) as memory:
        if memory.state == State.DELETED:
            return False
        if holds.held([(memory.id, memory.subject)]):
            raise Conflict("A hold covers this memory. An officer must release it first.")
        _update(
            memory, Action.MEMORY_DELETED, {"state": State.DELETED.value}, reason, actor, was=memory.state
        )
    return True


def restore(memory_id: str, reason: str = "", *, actor: Actor) -> Memory:
    """Undo a soft delete. A line that was masked or superseded before it is so again."""
    with _changing(memory_id, actor) as memory:
        if memory.state == State.DELETED:
            changes = {"state": _state_before(memory, Action.MEMORY_DELETED, actor)}
            _update(memory, Action.MEMORY_RESTORED, changes, reason, actor)
    return memory


@contextmanager
def _changing(memory_id: str, actor: Actor) -> Iterator[Memory]:
    actor.require(WRITERS)
    with chain.writing(actor.tenant_id):
        memory = records.get(Memory, memory_id, actor=actor)
        listing.require_unrestricted(memory.subject, actor=actor)
        yield memory


def _update(
    memory: Memory, action: Action, changes: dict[str, Any], reason: str, actor: Actor, **details: Any
) -> dict[str, str]:
    """Returns the entry's pointer to its reason, if it has one."""
    note = {}
    if reason:
        note["note"] = notes.add(reason, about=memory.id, kind="reason", subject=memory.subject, actor=actor)
    records.update(memory, action, changes, actor=actor, **details, **note)
    subjects.touch([memory.subject])
    return note


def _move_confidence(memory: Memory, new: float, reason: str, actor: Actor, **details: Any) -> None:
    changes = {"confidence": float(new)}
    _update(
        memory, Action.MEMORY_CONFIDENCE, changes, reason, actor, old=memory.confidence, new=new, **details
    )


def _replace(old: Memory, by: str, state: State, reason: str, actor: Actor, **details: Any) -> None:
    """A masked line stays masked, so that replacing it does not show its text again."""
    action = Action.MEMORY_MERGED if state == State.MERGED else Action.MEMORY_SUPERSEDED
    changes = {"replaced_by": by, "state": old.state if old.state == State.MASKED else state.value}
    _update(old, action, changes, reason, actor, by=by, **details)


def _state_before(memory: Memory, action: Action, actor: Actor) -> str:
    """The state that undoing the last such action leads back to. An integrator undoes only its own."""
    entries = chain.entries_about(actor.tenant_id, memory.id)
    last = next((entry for entry in reversed(entries) if entry.action == action), entries[0])
    if actor.role == Role.INTEGRATOR and last.actor != actor.id:
        raise Forbidden("Someone else did this to the memory, so only an officer can undo it.")
    state = last.data.get("was", State.ACTIVE.value)
    if state == State.ACTIVE and memory.replaced_by:  # It was replaced while it was masked.
        return (State.MERGED if lineage.merged_away(actor.tenant_id, [memory.id]) else State.SUPERSEDED).value
    return str(state)


def _commitments(memory: Memory) -> tuple[str, str]:
    """To the line as it is sealed, and to the same line with the placeholder for its text."""
    plain, key = records.open_one(memory, bytes), vault.keys([memory.id]).get(memory.id)
    if plain is None or key is None:
        raise Conflict("This memory does not open. Run a full verification.")
    masked = msgspec.structs.replace(msgspec.json.decode(plain, type=Statement), text=listing.MASK)
    return sealing.commit(key, plain), sealing.commit(key, msgspec.json.encode(masked))


def _sibling(memory: Memory, other_id: str, field: str, actor: Actor) -> Memory:
    other = records.get(Memory, other_id, actor=actor)
    if other.id == memory.id or other.subject != memory.subject:
        raise Refused(f"{other.id} is not another memory of the same subject.", field=field)
    return other


def _require_current(*memories: Memory) -> None:
    for memory in memories:
        if memory.replaced_by or memory.state not in (State.ACTIVE, State.MASKED):
            raise Conflict(f"{memory.id} is no longer current: it was replaced or soft-deleted.")


def _living_sources(memories: Sequence[Memory]) -> str:
    named = list(dict.fromkeys(id for memory in memories for id in memory.sources))
    living = {row.id for row in tombstones.stored(memories[0].tenant_id, Memory, named)}
    return " ".join(id for id in named if id in living)


def _check_confidence(confidence: float) -> None:
    if not 0 <= confidence <= 1:
        raise Refused("Confidence is a number from 0 to 1.", field="confidence")
