"""Following a memory's pointers down to the messages that it came from."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from hashlib import sha256

import msgspec
from django.utils import timezone

from ledger import access, limits, records, sql
from ledger.actors import REVIEWERS, Actor, Role
from ledger.models.entries import Entry
from ledger.models.tenants import Tenant
from memory import lineage, listing
from memory.models.memories import Memory
from memory.statements import Statement

MAX_NODES = 10_000
MESSAGE_LIMIT = 1_000_000
ERASED = "erased"


class TraceNode(msgspec.Struct):
    """One memory and what it came from.

    `text` is null where the memory is erased or the reader may not see it. `merged` holds the duplicates
    that were merged into it. `cut` means that the trace grew too large here: trace this memory to go on.
    """

    memory_id: str
    state: str
    layer: int | None = None
    text: str | None = None
    confidence: float | None = None
    writer: str | None = None
    written_at: str | None = None
    imported: bool = False
    source: str | None = None
    conversation: str | None = None
    turns: tuple[int, int] | None = None
    message_ids: tuple[str | int, ...] = ()
    has_digests: bool = False
    messages_kept_until: date | None = None
    messages_probably_expired: bool = False
    replaced_by: str | None = None
    cut: bool = False
    sources: list["TraceNode"] = []
    merged: list["TraceNode"] = []

    def walk(self) -> Iterator["TraceNode"]:
        yield self
        for child in (*self.sources, *self.merged):
            yield from child.walk()


class MessageMatch(msgspec.Struct):
    """`exact` is false if it matched only once line endings and surrounding white space were set aside."""

    memory_id: str
    message_id: str
    exact: bool


class MessageCheck(msgspec.Struct):
    """`original` is null if the writer left no digest to compare with."""

    original: bool | None
    digests: int
    matches: list[MessageMatch]


def trace(memory_id: str, *, actor: Actor) -> TraceNode:
    """Raises NotFound for an erased memory. An erased source is a node in the state "erased"."""
    memory = records.get(Memory, memory_id, actor=actor)
    listing.require_unrestricted(memory.subject, actor=actor)
    root = _tree(memory, actor)
    if shown := list(dict.fromkeys(node.memory_id for node in root.walk() if node.text is not None)):
        access.record("trace", memory.subject, shown, actor=actor)
    return root


def check_message(memory_id: str, message: str, *, actor: Actor) -> MessageCheck:
    """Whether this is one of the messages behind the memory or its sources. The message is not stored."""
    actor.require(REVIEWERS)
    actor.require_text()
    limits.check_text(message, field="message", limit=MESSAGE_LIMIT)
    tree = _tree(records.get(Memory, memory_id, actor=actor), actor)
    rows = _rows([node.memory_id for node in tree.walk() if node.has_digests], actor)
    digests = [
        (id, message_id, digest.lower())
        for id, statement in records.open_many(rows.values(), Statement).items()
        for message_id, digest in (statement.message_digests or {}).items()
    ]
    # A browser sends every line break as CRLF, and pasting often adds or drops a final one.
    unix = message.replace("\r\n", "\n")
    forms = (unix.strip(), unix.strip() + "\n", message.strip(), unix, message)
    exact = {sha256(form.encode()).hexdigest(): form == message for form in forms}
    matches = [MessageMatch(id, name, exact[digest]) for id, name, digest in digests if digest in exact]
    return MessageCheck(bool(matches) if digests else None, len(digests), matches)


def _tree(memory: Memory, actor: Actor) -> TraceNode:
    """Level by level, so that the number of queries does not grow with the number of sources."""
    days = Tenant.objects.get(pk=actor.tenant_id).conversation_days
    rows, room = {memory.id: memory}, MAX_NODES
    (root,) = level = _nodes([memory.id], rows, days, actor)
    duplicates: set[str] = set()
    while level := [node for node in level if node.memory_id in rows]:
        merged = lineage.merged_into(actor.tenant_id, memory.subject, list(rows))
        wanted: list[tuple[list[TraceNode], str]] = []
        for node in level:
            # A merged duplicate gave its sources to the memory that was kept.
            sources = [] if node.memory_id in duplicates else rows[node.memory_id].sources
            children = [(node.sources, id) for id in sources]
            children += [(node.merged, id) for id in merged.get(node.memory_id, ())]
            node.cut = len(children) > room
            if not node.cut:
                wanted += children
                room -= len(children)
        duplicates = {id for ids in merged.values() for id in ids}
        named = [id for _, id in wanted]
        rows = _rows(named, actor)
        level = _nodes(named, rows, days, actor)
        for (siblings, _), child in zip(wanted, level, strict=True):
            siblings.append(child)
    return root


def _rows(ids: Sequence[str], actor: Actor) -> dict[str, Memory]:
    found = Memory.objects.defer("vector").in_bulk(set(ids))
    return {id: row for id, row in found.items() if row.tenant_id == actor.tenant_id}


def _nodes(ids: Sequence[str], rows: dict[str, Memory], days: int | None, actor: Actor) -> list[TraceNode]:
    statements = records.open_many(rows.values(), Statement)
    for id in listing.masked(rows.values()) & statements.keys():
        statements[id].text = listing.MASK
    writes = {
        entry.target: entry
        for part in sql.chunks([row.written for row in rows.values()])
        for entry in Entry.objects.filter(tenant_id=actor.tenant_id, position__in=part)
    }
    return [
        _node(rows[id], statements.get(id), writes.get(id), days, actor)
        if id in rows
        else TraceNode(id, ERASED)
        for id in ids
    ]


def _node(
    row: Memory, statement: Statement | None, write: Entry | None, days: int | None, actor: Actor
) -> TraceNode:
    written_at = listing.written_at(row)
    node = TraceNode(
        memory_id=row.id,
        state=row.state,
        layer=row.layer,
        confidence=row.confidence,
        writer=write.actor if write else None,
        written_at=written_at,
        imported=write is not None and "import" in write.data,
        replaced_by=row.replaced_by or None,
    )
    if statement is None:
        return node
    node.turns, node.has_digests = statement.turns, bool(statement.message_digests)
    if days is not None and (statement.message_ids or statement.turns or statement.conversation):
        written = datetime.fromisoformat(written_at).date()
        node.messages_kept_until = written + timedelta(days=min(days, (date.max - written).days))
        node.messages_probably_expired = node.messages_kept_until < timezone.now().date()
    if actor.reads_text and not (row.state == Memory.State.DELETED and actor.role == Role.INTEGRATOR):
        node.text = statement.text
        node.source, node.conversation = statement.source, statement.conversation
        node.message_ids = statement.message_ids
    return node
