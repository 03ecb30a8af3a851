"""A decision that outlasts its call. It waits for a worker as a batch of one, where an erasure can reach it."""

from ledger import chain, jobs, records
from ledger.actors import WRITERS, Actor
from ledger.errors import Conflict, NotFound
from ledger.models.calls import Job
from memory import holds, subjects
from memory.decisions import batches, deciding, history, presenting
from memory.decisions.models.records import BatchRequest, Decision
from memory.decisions.shapes import Ask, Decided, DecisionRequest

JOB = "decision"


def start(request: DecisionRequest, *, actor: Actor) -> Job:
    actor.require(WRITERS)
    ask = Ask(request.state, request.questions, request.compare, request.placebo, request.model)
    with chain.writing(actor.tenant_id):
        subject = subjects.find(request.subject, tenant_id=actor.tenant_id)
        batch = batches.store([subject.id if subject else ""], [ask], actor=actor)
        return jobs.start(JOB, actor=actor, batch=batch)


def run(batch: str, *, actor: Actor) -> str | None:
    """Make the decision and erase its request. Returns its record's id, unless an erasure came between."""
    waiting = BatchRequest.objects.filter(batch=batch)
    try:
        if not ((row := waiting.first()) and (ask := records.open_one(row, Ask))):
            return None
        outcome = deciding.weigh(row.subject, ask, tenant_id=actor.tenant_id)
        with chain.writing(actor.tenant_id):
            return (
                history.record(row.subject, ask, outcome, tenant_id=actor.tenant_id)
                if waiting.exists()
                else None
            )
    finally:
        batches.delete(batch, actor=actor, cause="finished")


def answer(id: str | None, *, actor: Actor) -> Decided:
    row = Decision.objects.filter(id=id, tenant_id=actor.tenant_id).first() if id else None
    if row and holds.is_restricted(row.subject):
        raise Conflict(
            "Processing of this subject is restricted. Send the call again to decide without memory."
        )
    if row and (outcome := presenting.outcomes([row], actor=actor).get(row.id)):
        return outcome
    raise NotFound("This decision was erased with something that it used. Send the call again.")
