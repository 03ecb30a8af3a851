"""Many decisions at once, made by a worker. A result points at its lines and never copies their text."""

import time
from collections.abc import Sequence
from typing import Literal

import msgspec
from django.utils import timezone

from ledger import access, chain, ids, jobs, limits, records, sql
from ledger.actors import WRITERS, Actor
from ledger.errors import Refused, TooLarge
from memory import erasing, holds, subjects
from memory.decisions import catalogue, deciding, evidence, history, presenting
from memory.decisions.models.records import Batch, BatchRequest, Decision
from memory.decisions.shapes import Ask, Decided, DecisionRequest

State = BatchRequest.State
TURN_SECONDS = 5  # Then the batch queues again, so that it never keeps an erasure waiting for a worker.


class BatchResult(msgspec.Struct, omit_defaults=True):
    """`erased`: the request, its record or a line that it used is gone. `withheld`: a restriction applies."""

    state: Literal["done", "failed", "erased", "withheld"]
    decision: Decided | None = None
    error: str | None = None


class BatchStatus(msgspec.Struct):
    id: str
    state: Literal["running", "done"]
    done: int
    total: int
    results: list[BatchResult]


def submit(requests: Sequence[DecisionRequest], *, actor: Actor) -> str:
    """All of the requests are accepted, or none."""
    actor.require(WRITERS)
    if len(requests) > limits.BATCH:
        raise TooLarge(f"A batch holds at most {limits.BATCH:,} requests.", field="requests")
    asks, models = [], {}
    for number, request in enumerate(requests):
        try:
            request.check()
            if request.model and request.model not in models:
                models[request.model] = catalogue.find(request.model, tenant_id=actor.tenant_id)
        except Refused as refusal:
            field = f"requests[{number}].{refusal.field}"
            raise Refused(f"{field}: {refusal.detail}", field=field) from None
        asks.append(request.without_subject(models.get(request.model or "")))
    with chain.writing(actor.tenant_id):
        refs = subjects.ensure([request.subject for request in requests], actor=actor)
        batch = store([refs[request.subject] for request in requests], asks, actor=actor)
        jobs.start("batch", actor=actor, batch=batch)
    return batch


def store(refs: Sequence[str], asks: Sequence[Ask], *, actor: Actor) -> str:
    """Inside `chain.writing`: seal each request under its subject, and return the new batch's id."""
    batch = Batch.objects.create(id=ids.new_id("bat"), tenant_id=actor.tenant_id, total=len(asks))
    drafts = [
        records.Draft(ask, ref, {"batch": batch.id, "number": number})
        for number, (ref, ask) in enumerate(zip(refs, asks, strict=True))
    ]
    records.create_many(BatchRequest, drafts, actor=actor)
    return batch.id


def take_turn(batch: str, *, actor: Actor) -> None:
    deadline = time.monotonic() + TURN_SECONDS
    waiting = BatchRequest.objects.filter(batch=batch, state=State.WAITING).order_by("number")
    while row := waiting.first():
        try:
            _decide(row, actor)
        except Refused as refusal:
            waiting.filter(id=row.id).update(state=State.FAILED, error=refusal.detail)
        if time.monotonic() > deadline:
            jobs.start("batch", actor=actor, batch=batch)
            return


def _decide(row: BatchRequest, actor: Actor) -> None:
    """If a line that it used is erased meanwhile, the request stays waiting and is made again."""
    ask = records.open_one(row, Ask)
    if ask is None:
        raise Refused("This request can no longer be opened.")
    outcome = deciding.weigh(row.subject, ask, tenant_id=actor.tenant_id)
    with chain.writing(actor.tenant_id):
        unchanged = evidence.still_there(outcome.used()).issuperset(outcome.used())
        if unchanged and BatchRequest.objects.filter(id=row.id, state=State.WAITING).update(state=State.DONE):
            history.record(row.subject, ask, outcome, tenant_id=actor.tenant_id, request=row.id)
            access.record("decision", row.subject, outcome.used(), actor=actor)


def status(id: str, *, actor: Actor) -> BatchStatus:
    """Results come in the order of the requests, once all are made."""
    actor.require_text()
    batch = records.get(Batch, id, actor=actor)
    requests = BatchRequest.objects.filter(batch=id).defer("sealed")
    if waiting := requests.filter(state=State.WAITING).count():
        return BatchStatus(id, "running", batch.total - waiting, batch.total, [])
    results = [BatchResult("erased")] * batch.total
    restricted = {subject for subject in {row.subject for row in requests} if holds.is_restricted(subject)}
    outcomes = _outcomes([row for row in requests if row.subject not in restricted], actor)
    for row in requests:
        if row.subject in restricted:
            results[row.number] = BatchResult("withheld")
        elif row.state == State.FAILED:
            results[row.number] = BatchResult("failed", error=row.error)
        elif row.id in outcomes:
            results[row.number] = BatchResult("done", outcomes[row.id])
    return BatchStatus(id, "done", batch.total, batch.total, results)


def _outcomes(requests: list[BatchRequest], actor: Actor) -> dict[str, Decided]:
    """By request."""
    rows = [
        row
        for part in sql.chunks(requests)
        for row in Decision.objects.filter(request__in=[r.id for r in part])
    ]
    shown = presenting.outcomes(rows, actor=actor)
    return {row.request: shown[row.id] for row in rows if row.id in shown}


def delete(id: str, *, actor: Actor, cause: str = "delete") -> tuple[int, int]:
    """Erase a batch's requests and results. Returns how many requests went, and how many a hold kept."""
    actor.require(WRITERS)
    with chain.writing(actor.tenant_id):
        rows = dict(
            BatchRequest.objects.filter(batch=id, tenant_id=actor.tenant_id).values_list("id", "subject")
        )
        held = holds.held(rows.items())
        erased = erasing.erase(BatchRequest, list(rows.keys() - held), actor=actor, cause=cause)
        if not held:
            Batch.objects.filter(id=id, tenant_id=actor.tenant_id).delete()
    return len(erased), len(held)


def expire() -> None:
    for batch in Batch.objects.filter(created__lt=timezone.now() - history.KEPT_FOR):
        delete(batch.id, actor=Actor.system(batch.tenant_id), cause="expired")
