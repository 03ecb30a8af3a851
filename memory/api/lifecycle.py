import msgspec

from ledger.actors import Actor
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Id, Label, Text
from memory import lifecycle
from memory.models.memories import Memory
from memory.statements import Confidence


class Reasoned(Body):
    reason: Text


class NewConfidence(Reasoned):
    confidence: Confidence


class Correction(Reasoned):
    text: Text
    confidence: Confidence = 1.0
    source: Label | None = None


class Supersession(Reasoned):
    by: Id


class Duplicates(Reasoned):
    duplicates: list[Id]


class Feedback(Body):
    helpful: bool
    reason: str = ""


class Restoration(Body):
    reason: str = ""


class MemoryStanding(msgspec.Struct):
    memory_id: str
    state: str
    confidence: float
    replaced_by: str | None


def _standing(memory: Memory) -> MemoryStanding:
    return MemoryStanding(memory.id, memory.state, memory.confidence, memory.replaced_by or None)


@endpoint("POST", "memory/<id:id>/confidence")
def confidence(actor: Actor, body: NewConfidence, id: str) -> MemoryStanding:
    """Set a memory's confidence."""
    return _standing(lifecycle.set_confidence(id, body.confidence, body.reason, actor=actor))


@endpoint("POST", "memory/<id:id>/feedback")
def feedback(actor: Actor, body: Feedback, id: str) -> MemoryStanding:
    """Say whether a recalled line helped, which moves its confidence a tenth of the way to 1 or 0."""
    return _standing(lifecycle.give_feedback(id, body.helpful, body.reason, actor=actor))


@endpoint("POST", "memory/<id:id>/correct")
def correct(actor: Actor, body: Correction, id: str) -> MemoryStanding:
    """Write a new version, which the answer describes. The old one leaves recall and stays in history."""
    return _standing(
        lifecycle.correct(
            id, body.text, body.reason, actor=actor, confidence=body.confidence, source=body.source
        )
    )


@endpoint("POST", "memory/<id:id>/supersede")
def supersede(actor: Actor, body: Supersession, id: str) -> MemoryStanding:
    """Retire a memory in favour of another of the same subject."""
    return _standing(lifecycle.supersede(id, body.by, body.reason, actor=actor))


@endpoint("POST", "memory/<id:id>/merge")
def merge(actor: Actor, body: Duplicates, id: str) -> MemoryStanding:
    """Merge duplicates into this memory. Its trace keeps their sources and messages."""
    return _standing(lifecycle.merge(id, body.duplicates, body.reason, actor=actor))


@endpoint("POST", "memory/<id:id>/mask")
def mask(actor: Actor, body: Reasoned, id: str) -> MemoryStanding:
    """Take a memory out of recall and show a placeholder for its text."""
    return _standing(lifecycle.mask(id, body.reason, actor=actor))


@endpoint("POST", "memory/<id:id>/unmask")
def unmask(actor: Actor, body: Reasoned, id: str) -> MemoryStanding:
    """Undo a mask. An integrator's key can undo only its own."""
    return _standing(lifecycle.unmask(id, body.reason, actor=actor))


@endpoint("POST", "memory/<id:id>/restore")
def restore(actor: Actor, body: Restoration, id: str) -> MemoryStanding:
    """Undo a soft delete. An integrator's key can undo only its own."""
    return _standing(lifecycle.restore(id, body.reason, actor=actor))
