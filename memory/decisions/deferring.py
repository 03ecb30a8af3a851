"""A decision that outlasts its call. It waits for a worker as a batch of one, where an erasure can reach it."""

from ledger import chain, jobs, records
from ledger.actors import WRITERS, Actor
from ledger.errors import NotFound
from ledger.models.calls import Job
from memory.decisions import batches, deciding, history, presenting
from memory.decisions.models.records import BatchRequest
from memory.decisions.shapes import Ask, Decided, DecisionRequest

JOB = "decision"


def start(request: DecisionRequest, *, actor: Actor) -> Job:
    actor.require(WRITERS)
    ask = request.without_subject(request.model)
    with chain.writing(actor.tenant_id):
        batch = batches.store([deciding.subject_of(request, actor=actor)], [ask], actor=actor)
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
    if outcome := presenting.answer(id, actor=actor):
        return outcome
    raise NotFound("This decision was erased with something that it used. Send the call again.")
