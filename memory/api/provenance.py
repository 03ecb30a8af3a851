import msgspec

from ledger.actors import EVERYONE, REVIEWERS, Actor
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from memory import provenance, tracing


class Audit(msgspec.Struct):
    entries: list[provenance.AuditEntry]


class ConfidenceHistory(msgspec.Struct):
    history: list[provenance.ConfidenceChange]


class PastedMessage(Body):
    message: str


@endpoint("GET", "memory/<id:id>/audit", roles=EVERYONE)
def audit(actor: Actor, id: str) -> Audit:
    """Every ledger entry about a memory, also after it was erased."""
    return Audit(provenance.audit(id, actor=actor))


@endpoint("GET", "memory/<id:id>/confidence_history", roles=EVERYONE)
def confidence_history(actor: Actor, id: str) -> ConfidenceHistory:
    """A memory's first confidence and every change, with who made it and why."""
    return ConfidenceHistory(provenance.confidence_history(id, actor=actor))


@endpoint("GET", "memory/<id:id>/trace", roles=EVERYONE)
def trace(actor: Actor, id: str) -> tracing.TraceNode:
    """A memory with its sources, down to their turns and message ids."""
    return tracing.trace(id, actor=actor)


@endpoint("POST", "memory/<id:id>/check_message", roles=REVIEWERS, writes=False)
def check_message(actor: Actor, body: PastedMessage, id: str) -> tracing.MessageCheck:
    """Whether a message is one that this memory came from, by the digests that its writer gave."""
    return tracing.check_message(id, body.message, actor=actor)
