import time
from typing import Annotated

import msgspec
from django.http import HttpResponse
from msgspec import Meta

from ledger.actors import EVERYONE, Actor
from ledger.http.bodies import Body
from ledger.http.routes import PATIENCE_SECONDS, endpoint, job_response
from ledger.limits import Id
from ledger.models.calls import Job
from memory.decisions import batches, deciding, deferring, history, quality, repeating
from memory.decisions.engine import OutOfTime
from memory.decisions.shapes import Decided, DecisionRequest, Expected
from memory.language import hub, network


class DecisionLabels(Body):
    answers: Annotated[Expected, Meta(description="By question id: true, false or an option.")]


class DecisionLabelled(msgspec.Struct):
    labels: int


class AllDecisions(Body):
    """Empty, so that a filter is refused instead of being ignored."""


class DecisionsDeleted(msgspec.Struct):
    deleted: int
    held: int


class NewBatch(Body):
    requests: Annotated[list[DecisionRequest], Meta(min_length=1)]


class BatchAdded(msgspec.Struct):
    id: str


class BatchToDelete(Body):
    id: Id


@endpoint("POST", "decisions", writes=False, answers=Decided)
def decide(actor: Actor, body: DecisionRequest, idempotency_key: str) -> Decided | Job | HttpResponse:
    """Answer questions from a state and what is remembered of the subject, with the lines used.

    With an `Idempotency-Key` header, a repeat answers from the first call's record.
    """
    network.keep_loaded(hub.ENCODER)
    network.keep_loaded(hub.JUDGE)
    deadline = time.monotonic() + PATIENCE_SECONDS
    try:
        if idempotency_key:
            result = repeating.decide(body, idempotency_key, actor=actor, deadline=deadline)
        else:
            result = deciding.decide(body, actor=actor, deadline=deadline)
    except OutOfTime:
        result = deferring.start(body, actor=actor)
    # The caller has waited long enough, so this does not wait for the job as well.
    return job_response(result, actor) if isinstance(result, Job) else result


@endpoint("POST", "decisions/<id:decision_id>/label")
def label_decision(actor: Actor, body: DecisionLabels, decision_id: str) -> DecisionLabelled:
    """Say what the right answers were, for the quality report."""
    return DecisionLabelled(history.label(decision_id, body.answers, actor=actor))


@endpoint("POST", "decisions/delete")
def delete_decisions(actor: Actor, body: AllDecisions) -> DecisionsDeleted:
    """Delete all the tenant's decision records and labels, batch results included."""
    return DecisionsDeleted(*history.delete_all(actor=actor))


@endpoint("GET", "quality", roles=EVERYONE)
def report_quality(actor: Actor) -> quality.Quality:
    """Accuracy and calibration for each question, over the latest 10,000 labelled decisions."""
    return quality.report(actor=actor)


@endpoint("POST", "batches")
def submit_batch(actor: Actor, body: NewBatch) -> BatchAdded:
    """Queue up to 5,000 decisions. Their requests and results are kept for 30 days."""
    return BatchAdded(batches.submit(body.requests, actor=actor))


@endpoint("GET", "batches/<id:batch_id>", roles=EVERYONE)
def read_batch(actor: Actor, batch_id: str) -> batches.BatchStatus:
    """A batch's progress and, once it is done, its results in the order of the requests."""
    return batches.status(batch_id, actor=actor)


@endpoint("POST", "batches/delete")
def delete_batch(actor: Actor, body: BatchToDelete) -> DecisionsDeleted:
    """Erase a batch's requests and results. One that is still running stops."""
    return DecisionsDeleted(*batches.delete(body.id, actor=actor))
