"""What erasure and access requests have in common."""

from datetime import date
from typing import Annotated, Literal

import msgspec
from django.http import HttpResponse
from msgspec import Meta

from compliance import deadlines
from compliance.desk import handling, queue
from compliance.letters import writing
from compliance.models.requests import Request
from compliance.reports import pdf
from compliance.requests import recording
from ledger.actors import OFFICERS, REVIEWERS, Actor
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Label, Text
from ledger.models.tenants import Tenant

PAGE = 200


class RequestView(msgspec.Struct):
    id: str
    reference: str
    kind: str
    regime: str
    state: str
    outcome: str | None
    assignee: str | None
    received_on: date
    due_on: date
    acknowledge_by: date | None
    working: tuple[str, ...]

    @classmethod
    def of(cls, request: Request) -> "RequestView":
        return cls(
            request.id,
            request.reference,
            str(request.kind),
            request.regime,
            str(request.state),
            str(request.outcome) or None,
            request.assignee.ref if request.assignee else None,
            request.received_on,
            request.due_on,
            handling.acknowledge_by(request),
            recording.deadline(request).working,
        )


class RequestQuery(Body):
    view: Literal["open", "overdue", "soon", "unanswered", "closed", "all"] = "open"
    cursor: Annotated[int, Meta(ge=1, lt=2**31)] | None = None


class RequestList(msgspec.Struct):
    requests: list[RequestView]
    next: int | None


class Assignment(Body):
    assignee: Annotated[Label, Meta(description="A user's mail address or reference.")] | None


class LetterSent(Body):
    sent_on: Annotated[date, Meta(description="Today if left out.")] | None = None


class Extension(Body):
    reason: Text
    sent_on: (
        Annotated[date, Meta(description="When the person is given notice. Today if left out.")] | None
    ) = None


class LetterQuery(Body):
    kind: Literal["reply", "acknowledgement", "extension"] = "reply"


@endpoint("GET", "requests", roles=REVIEWERS)
def list_requests(actor: Actor, query: RequestQuery) -> RequestList:
    """Erasure and access requests, 200 at a time: open ones by due date, closed ones newest first."""
    today = deadlines.today(Tenant.objects.get(pk=actor.tenant_id))
    found = queue.filtered(queue.Filters(query.view), today, after=query.cursor, actor=actor)
    page = list(found.select_related("tenant")[:PAGE])
    return RequestList(
        [RequestView.of(each) for each in page], page[-1].number if len(page) == PAGE else None
    )


@endpoint("POST", "requests/<id:id>/assign", roles=OFFICERS)
def assign(actor: Actor, id: str, body: Assignment) -> RequestView:
    """Give the request to an officer, or with null to nobody."""
    handling.assign(request := recording.get(id, actor=actor), body.assignee, actor=actor)
    return RequestView.of(request)


@endpoint("POST", "requests/<id:id>/extend", roles=OFFICERS)
def extend(actor: Actor, id: str, body: Extension) -> RequestView:
    """Extend the deadline, once. 409 if the notice would go out after the first period."""
    handling.extend(request := recording.get(id, actor=actor), body.reason, sent_on=body.sent_on, actor=actor)
    return RequestView.of(request)


@endpoint("POST", "requests/<id:id>/acknowledged", roles=OFFICERS)
def acknowledged(actor: Actor, id: str, body: LetterSent) -> RequestView:
    """Record that you acknowledged the request to the person."""
    handling.acknowledge(request := recording.get(id, actor=actor), sent_on=body.sent_on, actor=actor)
    return RequestView.of(request)


@endpoint("POST", "requests/<id:id>/replied", roles=OFFICERS)
def replied(actor: Actor, id: str, body: LetterSent) -> RequestView:
    """Record that you sent the reply to a closed request, which ends its reminders."""
    handling.record_reply(request := recording.get(id, actor=actor), sent_on=body.sent_on, actor=actor)
    return RequestView.of(request)


@endpoint("GET", "requests/<id:id>/letter.pdf", roles=REVIEWERS, answers=pdf.MEDIA_TYPE)
def letter(actor: Actor, id: str, query: LetterQuery) -> HttpResponse:
    """A letter to the person, in plain language."""
    return writing.download(recording.get(id, actor=actor), query.kind, actor=actor)
