from datetime import datetime
from typing import Annotated, Literal

import msgspec
from django.http import StreamingHttpResponse

from ledger import access, alarms, anchors, evidence, stamps
from ledger.actors import EVERYONE, OFFICERS, REVIEWERS, Actor
from ledger.anchors import AnchorStatus
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.models.calls import Job
from ledger.models.verification import Alarm
from ledger.verification import runs
from ledger.verification.runs import VerificationResult

JSON_LINES = "application/jsonl"
READS_PER_PAGE = 1000


class VerifyRequest(Body):
    mode: Literal["full", "incremental"] = "full"
    records: bool = True


class SignedCheckpoint(msgspec.Struct):
    checkpoint: str
    verifier_key: str
    size: int


class LedgerAlarm(msgspec.Struct):
    id: str
    kind: str
    position: int | None
    record: str
    reason: str
    raised: datetime
    explained: datetime | None


class LedgerStatus(msgspec.Struct):
    anchors: AnchorStatus
    last_verification: VerificationResult | None
    alarms: list[LedgerAlarm]


class AlarmExplanation(Body):
    explanation: str


class ReadsQuery(Body):
    cursor: Annotated[int, msgspec.Meta(ge=0, le=2**62)] | None = None


class LoggedRead(msgspec.Struct):
    ts: str
    actor: str
    kind: str
    sealed_in: int | None


class LoggedReads(msgspec.Struct):
    reads: list[LoggedRead]
    next: int | None


@endpoint("POST", "ledger/verify", roles=REVIEWERS, writes=False, answers=VerificationResult)
def verify(actor: Actor, body: VerifyRequest) -> Job:
    """Verify the chain, the chain against its anchors, and the stored records against the chain.

    An incremental run reads only what is new since the last run. `not_covered` says what a run left out.
    """
    return runs.start(body.mode, records=body.records, actor=actor)


@endpoint("GET", "ledger/export", roles=REVIEWERS, answers=JSON_LINES)
def export(actor: Actor) -> StreamingHttpResponse:
    """The whole chain, one entry a line. The last line also holds a signed `checkpoint`."""
    headers = {"Content-Disposition": 'attachment; filename="ledger.jsonl"'}
    return StreamingHttpResponse(evidence.export(actor.tenant_id), content_type=JSON_LINES, headers=headers)


@endpoint("POST", "ledger/checkpoint", roles=OFFICERS, writes=False)
def checkpoint(actor: Actor) -> SignedCheckpoint:
    """Publish a checkpoint of every entry so far, and have it time-stamped if an authority is configured."""
    published = anchors.publish(actor.tenant_id)
    stamps.stamp_latest(actor.tenant_id)
    return SignedCheckpoint(published.note.decode(), str(published.key), published.size)


@endpoint("GET", "ledger/status", roles=REVIEWERS)
def status(actor: Actor) -> LedgerStatus:
    """The last checkpoint with the verifier key and the lag, the last verification, and the open alarms."""
    last = runs.history(actor.tenant_id).first()
    return LedgerStatus(
        anchors.status(actor.tenant_id),
        runs.result(last) if last else None,
        [_alarm(alarm) for alarm in alarms.open_alarms(actor.tenant_id)[:100]],
    )


@endpoint("POST", "ledger/alarms/<id:id>/explain", roles=OFFICERS)
def explain(actor: Actor, id: str, body: AlarmExplanation) -> LedgerAlarm:
    """Record what happened, which closes the alarm."""
    return _alarm(alarms.explain(id, body.explanation, actor=actor))


@endpoint("GET", "memory/<id:id>/reads", roles=EVERYONE)
def reads(actor: Actor, id: str, query: ReadsQuery) -> LoggedReads:
    """Who was shown this memory and when, newest first. Pass `next` as `cursor` for older reads."""
    found = access.of_record(id, actor=actor)
    page = list((found if query.cursor is None else found.filter(id__lt=query.cursor))[:READS_PER_PAGE])
    shown = [LoggedRead(read.ts, read.actor, read.kind, read.sealed_in) for read in page]
    return LoggedReads(shown, page[-1].pk if len(page) == READS_PER_PAGE else None)


def _alarm(alarm: Alarm) -> LedgerAlarm:
    return msgspec.convert(alarm, LedgerAlarm, from_attributes=True)
