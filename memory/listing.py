"""Reading a subject's lines in the order in which they were written."""

from collections.abc import Collection, Iterable

import msgspec

from ledger import access, ids, records, sql
from ledger.actions import Action
from ledger.actors import Actor, Role
from ledger.errors import Conflict, Refused
from ledger.models.entries import Entry
from memory import holds, subjects
from memory.models.memories import Memory
from memory.statements import Line, Statement

PAGE = 1_000
MASK = "[masked]"
LISTED = (Memory.State.ACTIVE, Memory.State.MASKED)


class Listing(msgspec.Struct):
    count: int
    lines: list[Line]
    next: str | None


def list_lines(name: str, cursor: str | None = None, *, actor: Actor) -> Listing:
    """Current lines. A masked one shows a placeholder, and an integrator gets none of a restricted subject's."""
    actor.require_text()
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise Refused("This is not a cursor that `next` gave.", field="cursor")
    subject = subjects.find(name, tenant_id=actor.tenant_id)
    if subject is None or (actor.role == Role.INTEGRATOR and holds.is_restricted(subject.id)):
        return Listing(0, [], None)
    rows = Memory.objects.filter(subject=subject.id, state__in=LISTED, replaced_by="")
    page = list(rows.filter(written__gte=int(cursor or 0)).defer("vector").order_by("written")[: PAGE + 1])
    lines = lines_of(page[:PAGE])
    access.record("list", subject.id, [line.memory_id for line in lines], actor=actor)
    return Listing(rows.count(), lines, str(page[PAGE].written) if len(page) > PAGE else None)


def require_unrestricted(subject: str, *, actor: Actor) -> None:
    if actor.role == Role.INTEGRATOR and holds.is_restricted(subject):
        raise Conflict("Processing of this subject is restricted. Only an officer can do this.")


def lines_of(memories: Iterable[Memory]) -> list[Line]:
    """The caller checks who may read them, and logs the read."""
    rows = {memory.id: memory for memory in memories}
    hidden, statements = masked(rows.values()), records.open_many(rows.values(), Statement)
    return [_line(rows[id], statement, id in hidden) for id, statement in statements.items()]


def masked(memories: Collection[Memory]) -> set[str]:
    """The ids of those that show the placeholder. Soft-deleting a masked line does not lift its mask."""
    found = {memory.id for memory in memories if memory.state == Memory.State.MASKED}
    for part in sql.chunks([memory for memory in memories if memory.state == Memory.State.DELETED]):
        entries = Entry.objects.filter(tenant_id=part[0].tenant_id, target__in=[memory.id for memory in part])
        deletes = sorted(
            (each for each in entries if each.action == Action.MEMORY_DELETED), key=lambda each: each.position
        )
        before = {entry.target: entry.data.get("was") for entry in deletes}
        found |= {id for id, state in before.items() if state == Memory.State.MASKED}
    return found


def written_at(memory: Memory) -> str:
    return memory.origin_time or ids.timestamp(memory.created)


def _line(memory: Memory, statement: Statement, is_masked: bool) -> Line:
    return Line(
        memory_id=memory.id,
        text=MASK if is_masked else statement.text,
        confidence=memory.confidence,
        layer=memory.layer,
        state=memory.state,
        source=statement.source,
        conversation=statement.conversation,
        message_ids=statement.message_ids,
        turns=statement.turns,
        derived_from=memory.sources,
        written_at=written_at(memory),
    )
