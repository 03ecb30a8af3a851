"""Writing memories."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from ledger import chain, limits, records, sql, vault
from ledger.actors import WRITERS, Actor
from ledger.errors import Refused, TooLarge
from memory import streaks, subjects
from memory.models.memories import Memory
from memory.statements import NewMemory, Statement


class BadMemory(Refused):
    """Says which memory of a batch is wrong."""

    def __init__(self, index: int, field: str, detail: str) -> None:
        super().__init__(detail, field=field)
        self.index = index


def retain(memories: Sequence[NewMemory], *, actor: Actor) -> list[str]:
    """Store all of the memories or none, each with its own key and entry. Returns their ids in order."""
    actor.require(WRITERS)
    if len(memories) > limits.BATCH:
        raise TooLarge(f"A batch holds at most {limits.BATCH:,} memories.", field="memories")
    statements = [statement_of(index, memory) for index, memory in enumerate(memories)]
    if len(memories) == 1 and not memories[0].derived_from:
        draft = records.Draft(statements[0], columns=_columns(0, memories[0], "", {}))
        if id := _retain_in_streak(memories[0].subject, draft, actor):
            return [id]
    with chain.writing(actor.tenant_id):
        refs = subjects.ensure([memory.subject for memory in memories], actor=actor)
        query = "SELECT id, subject, layer FROM memory_memory WHERE id IN ({})"
        named = list({id for memory in memories for id in memory.derived_from})
        layers = {(id, subject): layer for id, subject, layer in sql.fetch_in(query, named)}
        drafts = [
            records.Draft(
                statement, refs[memory.subject], _columns(index, memory, refs[memory.subject], layers)
            )
            for index, (memory, statement) in enumerate(zip(memories, statements, strict=True))
        ]
        return store(drafts, actor=actor)


def _retain_in_streak(name: str, draft: records.Draft, actor: Actor) -> str | None:
    """One line about a known subject, as agents mostly write. None if it takes the long way."""
    if not transaction.get_autocommit():
        return None
    with streaks.turn(actor.tenant_id) as streak:
        if not (subject := streak.subject(name)):
            return None
        draft.subject, (draft.id, key) = subject.ref, subject.take_key()
        if streak.write(draft, key, actor):
            return draft.id
        del streak.by_name[name]  # so that no other thread takes a key that is destroyed below
    with chain.writing(actor.tenant_id):
        if subjects.existing([draft.subject]):
            return store([draft], actor=actor)[0]
    vault.destroy([draft.id, *subject.spare])  # they may have been made after the subject's erasure
    return None


def store(drafts: Sequence[records.Draft], *, actor: Actor) -> list[str]:
    """Inside `chain.writing`: the one way in for a memory, for drafts that have been checked."""
    subjects.touch(list({draft.subject for draft in drafts}), only_new_lines=True)
    return records.create_many(Memory, drafts, actor=actor)


def statement_of(index: int, memory: NewMemory) -> Statement:
    """The part to seal, after the checks that the field types cannot make."""
    try:
        limits.check_text(memory.text, field="text")
        limits.check_text(memory.subject, field="subject", limit=limits.LABEL)
    except Refused as refusal:
        raise BadMemory(index, refusal.field or "", refusal.detail) from None
    if memory.turns and memory.turns[0] > memory.turns[1]:
        raise BadMemory(index, "turns", "The first turn comes after the last.")
    return Statement(
        memory.text,
        memory.source,
        memory.conversation,
        memory.message_ids,
        memory.message_digests,
        memory.turns,
    )


def _columns(
    index: int, memory: NewMemory, subject: str, layers: dict[tuple[str, str], int]
) -> dict[str, Any]:
    """A source must exist already and lie in a lower layer, so pointers cannot form a cycle."""
    if not memory.derived_from:
        return {"confidence": memory.confidence, "layer": memory.layer or 1}
    if unknown := [id for id in memory.derived_from if (id, subject) not in layers]:
        raise BadMemory(
            index, "derived_from", f"{unknown[0]} is not a memory of this subject, or was erased."
        )
    highest = max(layers[id, subject] for id in memory.derived_from)
    layer = memory.layer or min(highest + 1, 3)
    if layer <= highest:
        raise BadMemory(index, "layer", f"A layer {layer} memory cannot derive from one of layer {highest}.")
    sources = " ".join(dict.fromkeys(memory.derived_from))
    return {"confidence": memory.confidence, "layer": layer, "derived_from": sources}
