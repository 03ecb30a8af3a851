"""A decision that carries an Idempotency-Key.

Only the record's id is kept for a repeat, and the answer is made again from the record. So a repeat shows no
line that was masked since, is in the access log, and ends when the record does.
"""

from contextlib import suppress
from functools import partial
from hashlib import sha256

import msgspec

from ledger import chain, records
from ledger.actors import WRITERS, Actor
from ledger.errors import Conflict
from ledger.http import idempotency
from ledger.http.idempotency import Outcome
from ledger.models.calls import Job
from memory.decisions import deciding, deferring, presenting
from memory.decisions.engine import OutOfTime
from memory.decisions.shapes import Decided, DecisionRequest


class Receipt(msgspec.Struct):
    """It is sealed under the keys of what it `rests_on`, and so is the request's digest."""

    id: str | None
    rests_on: list[str]


class _FirstCall(Exception):
    """The key has not been used yet."""


def decide(request: DecisionRequest, key: str, *, actor: Actor, deadline: float) -> Decided | Job:
    """The models work outside the lock. Of two calls that overlap, the later one drops its own result."""
    actor.require(WRITERS)
    # The caller's key is stored nowhere, so it salts the digest: a state cannot be guessed without it.
    salted = msgspec.json.encode([key, request])
    once = partial(idempotency.once, actor=actor, key=key, path="/v1/decisions", request=salted)
    with suppress(_FirstCall):
        return _again(once(_report_first_call), actor)
    subject = deciding.subject_of(request, actor=actor)
    try:
        decided = deciding.weigh(subject, request, tenant_id=actor.tenant_id, deadline=deadline)
    except OutOfTime:
        with chain.writing(actor.tenant_id):
            kept = once(lambda: Outcome(job=deferring.start(request, actor=actor).id))
        return _again(kept, actor)

    def record() -> Outcome:
        deciding.keep(subject, request, decided, actor=actor)
        receipt = msgspec.json.encode(Receipt(decided.id, [subject, *decided.used()]))
        return Outcome(receipt, request_digest=sha256(salted).digest())

    with chain.writing(actor.tenant_id):
        kept = once(record)
    return decided if decided.id else _again(kept, actor)


def _report_first_call() -> Outcome:
    raise _FirstCall


def _again(kept: Outcome, actor: Actor) -> Decided | Job:
    if kept.job:
        return records.get(Job, kept.job, actor=actor)
    if decided := presenting.answer(msgspec.json.decode(kept.body, type=Receipt).id, actor=actor):
        return decided
    raise Conflict("This decision was made before, and has since been erased.", field="Idempotency-Key")
