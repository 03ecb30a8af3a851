from datetime import datetime
from typing import Literal

import msgspec

from ledger import limits, notes
from ledger.actors import OFFICERS, REVIEWERS, Actor
from ledger.errors import Refused
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from memory import holds
from memory.models.holds import Hold
from memory.statements import SubjectName

PAGE = 500


class NewHold(Body):
    reason: limits.Text
    kind: Literal["legal", "restriction"] = "legal"
    subject: SubjectName | None = None
    memory_id: limits.Id | None = None


class HoldRelease(Body):
    reason: limits.Text


class HoldQuery(Body):
    released: bool = False
    cursor: limits.Id | None = None


class HoldView(msgspec.Struct):
    id: str
    kind: str
    subject_ref: str
    memory_id: str | None
    placed_at: datetime
    released_at: datetime | None

    @classmethod
    def of(cls, hold: Hold) -> "HoldView":
        return cls(hold.id, hold.kind, hold.subject, hold.record or None, hold.created, hold.released_at)


class HoldList(msgspec.Struct):
    holds: list[HoldView]
    reasons: dict[str, str]
    next: str | None


@endpoint("POST", "holds", roles=OFFICERS)
def place(actor: Actor, body: NewHold) -> HoldView:
    """Stop the erasure of a subject or of one memory. A restriction also takes the subject out of use."""
    if (body.subject is None) == (body.memory_id is None):
        raise Refused("Give either a subject or a memory_id.", field="subject")
    target = body.memory_id or holds.subject_named(body.subject or "", actor=actor)
    return HoldView.of(holds.place(body.kind, target, body.reason, actor=actor))


@endpoint("GET", "holds", roles=REVIEWERS)
def list_holds(actor: Actor, query: HoldQuery) -> HoldList:
    """The holds in force, or the released ones: newest first, 500 at a time, with the reasons by hold id."""
    page = list(holds.listed(released=query.released, before=query.cursor, actor=actor)[:PAGE])
    texts = notes.texts([hold.note for hold in page], actor=actor)
    reasons = {hold.id: texts[hold.note] for hold in page if hold.note in texts}
    return HoldList([HoldView.of(hold) for hold in page], reasons, page[-1].id if len(page) == PAGE else None)


@endpoint("POST", "holds/<id:hold_id>/release", roles=OFFICERS)
def release(actor: Actor, body: HoldRelease, hold_id: str) -> HoldView:
    """End a hold or a restriction. Nothing is erased by this."""
    return HoldView.of(holds.release(hold_id, body.reason, actor=actor))
