"""Erase a whole subject, or one line with all that carries it."""

from collections.abc import Iterable
from dataclasses import replace

import msgspec

from ledger import chain, sql
from ledger.actors import WRITERS, Actor
from ledger.errors import Conflict, NotFound
from ledger.models.entries import Tombstone
from memory import forgetting, holds, inventory, lifecycle, subjects
from memory.lineage import Lineage
from memory.models.memories import Memory
from memory.place import Item, Scope, Step
from memory.places.lines import Lines

# Lines erased in one transaction while a large subject is thinned out, so that other writers get their turn.
PORTION = 5_000


class Deleted(msgspec.Struct):
    memories: int = 0
    erased: dict[str, int] = {}
    remains: list[forgetting.Remainder] = []


def delete_subject(name: str, *, actor: Actor) -> Deleted:
    """The subject's id goes too, unless something that remains is filed under it."""
    actor.require(WRITERS)
    subject = subjects.find(name, tenant_id=actor.tenant_id)
    return run(subject.id, actor=actor) if subject else Deleted()


def run(subject: str, *, actor: Actor) -> Deleted:
    """`delete_subject` by the subject's reference."""
    if holds.held([("", subject)]):  # Only a hold on the whole subject covers a record with no id.
        raise Conflict("A hold covers this subject. An officer must release it first.", field="subject")
    scope = inventory.scope_of(actor.tenant_id, subject, None)
    early = _thin_out(scope, actor)
    with inventory.settled(scope) as found:
        erased = inventory.erase(found, (Step.FORGET, Step.SUBJECT), actor=actor, cause="delete")
    if early:
        erased[Lines.name] = early + erased.get(Lines.name, [])
    # What only names the person cannot be found again once their id is gone.
    return _result(erased, found.scope, found.staying)


def delete_line(memory_id: str, *, actor: Actor) -> Deleted:
    """A hard delete: the line, its old versions, what was made from any of them, and the notes about them."""
    actor.require(WRITERS)
    with chain.writing(actor.tenant_id):
        line = Memory.objects.filter(id=memory_id, tenant_id=actor.tenant_id).first()
        if line is None and not _was_erased(memory_id, actor):
            raise NotFound("There is no such memory.", field="memory_id")
        if line and holds.held([(line.id, line.subject)]):
            raise Conflict("A hold covers this memory. An officer must release it first.", field="memory_id")
        # For a line that has gone, this takes the descendants that a hold kept at the time.
        subject = line.subject if line else Tombstone.objects.get(id=memory_id).subject
        versions = frozenset({memory_id} | Lineage(subject).old_versions([memory_id]))
        found = inventory.take(Scope(actor.tenant_id, subject, memory_ids=versions))
        erased = inventory.erase(found, actor=actor, cause="delete")
    return _result(erased, replace(found.scope, memory_ids=found.scope.memory_ids | versions))


def delete_line_softly(memory_id: str, *, actor: Actor) -> Deleted:
    """Take the line out of use, in a way that can be undone. Nothing is erased."""
    actor.require(WRITERS)
    return Deleted(int(not _was_erased(memory_id, actor) and lifecycle.soft_delete(memory_id, actor=actor)))


def _was_erased(memory_id: str, actor: Actor) -> bool:
    gone = Tombstone.objects.filter(id=memory_id, tenant_id=actor.tenant_id)
    return memory_id.startswith(Memory.PREFIX) and gone.exists()


def _thin_out(scope: Scope, actor: Actor) -> list[str]:
    """Erase all but the last portion of the lines, newest first, so that summaries go before their sources."""
    gone: list[str] = []
    for portion in sql.chunks(list(Lineage(scope.subject).ids)[: PORTION - 1 : -1], PORTION):
        with chain.writing(scope.tenant_id):
            held = holds.held((id, scope.subject) for id in portion)
            gone += Lines().erase(
                scope, [id for id in portion if id not in held], actor=actor, cause="delete"
            )
    return gone


def _result(erased: dict[str, list[str]], scope: Scope, staying: Iterable[Item] = ()) -> Deleted:
    counts = {place: len(gone) for place, gone in erased.items() if gone}
    left = {(item.place, item.id): item for item in (*staying, *inventory.residue(scope))}
    return Deleted(counts.get(Lines.name, 0), counts, forgetting.remainders(left.values()))
