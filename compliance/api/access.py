from datetime import date
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from compliance.access import copy, review
from compliance.api.desk import RequestView
from compliance.api.erasures import ErasureRefusal, ErasureWithdrawal, IdentityConfirmation
from compliance.models.requests import Request
from compliance.requests import closing, recording
from ledger.actors import OFFICERS, REVIEWERS, Actor
from ledger.errors import Refused
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Id, Label
from memory.statements import SubjectName


class NewAccessRequest(Body):
    subject: SubjectName
    received_on: date
    regime: Literal["gdpr", "uk_gdpr", "ccpa"]
    contact: Label = ""


class AccessChoice(Body):
    include: frozenset[Id] = frozenset()
    withhold: frozenset[Id] = frozenset()


class AccessProvision(Body):
    digest: Label
    purposes: Annotated[str, Meta(description="Why you hold the data. Needed unless nothing is held.")] = ""


class AccessItems(msgspec.Struct):
    items: list[review.Candidate]
    unjudged: int
    digest: str


@endpoint("POST", "access_requests", roles=OFFICERS)
def record(actor: Actor, body: NewAccessRequest) -> RequestView:
    """Record a person's request for a copy of their data."""
    fields = msgspec.structs.asdict(body)
    return RequestView.of(recording.record(**fields, kind=Request.Kind.ACCESS, actor=actor))


@endpoint("GET", "access_requests/<id:id>", roles=REVIEWERS)
def status(actor: Actor, id: str) -> RequestView:
    """Where the access request stands."""
    return RequestView.of(review.get(id, actor=actor))


@endpoint("POST", "access_requests/<id:id>/confirm_identity", roles=OFFICERS)
def confirm_identity(actor: Actor, id: str, body: IdentityConfirmation) -> RequestView:
    """Record how you know that the right person asked. No item is shown before this."""
    request = review.get(id, actor=actor)
    recording.confirm_identity(request, body.method, arrived_on=body.arrived_on, actor=actor)
    return RequestView.of(request)


@endpoint("GET", "access_requests/<id:id>/items", roles=OFFICERS)
def items(actor: Actor, id: str) -> AccessItems:
    """All that is held. An item with a `doubt` may be about somebody else, and needs a choice."""
    found = review.of(review.get(id, actor=actor), actor=actor)
    return AccessItems(found.candidates, found.unjudged, found.digest)


@endpoint("POST", "access_requests/<id:id>/choose", roles=OFFICERS)
def choose(actor: Actor, id: str, body: AccessChoice) -> RequestView:
    """Include items in the copy, or leave them out. This changes the list's digest."""
    if body.include & body.withhold:
        raise Refused("An item is in both `include` and `withhold`.", field="withhold")
    request = review.get(id, actor=actor)
    review.choose(
        request, dict.fromkeys(body.include, False) | dict.fromkeys(body.withhold, True), actor=actor
    )
    return RequestView.of(request)


@endpoint("POST", "access_requests/<id:id>/provide", roles=OFFICERS, slow=True)
def provide(actor: Actor, id: str, body: AccessProvision) -> RequestView:
    """Fix the copy to the list with this digest and close the request. 409 if the list has changed."""
    review.provide(request := review.get(id, actor=actor), body.digest, body.purposes, actor=actor)
    return RequestView.of(request)


@endpoint("POST", "access_requests/<id:id>/refuse", roles=OFFICERS)
def refuse(actor: Actor, id: str, body: ErasureRefusal) -> RequestView:
    """Close the request with no copy, on a stated ground."""
    closing.refuse(request := review.get(id, actor=actor), body.ground, body.reason, actor=actor)
    return RequestView.of(request)


@endpoint("POST", "access_requests/<id:id>/withdraw", roles=OFFICERS)
def withdraw(actor: Actor, id: str, body: ErasureWithdrawal) -> RequestView:
    """Close the request because the person took it back."""
    closing.withdraw(request := review.get(id, actor=actor), body.reason, actor=actor)
    return RequestView.of(request)


@endpoint("GET", "access_requests/<id:id>/copy", roles=OFFICERS)
def get_copy(actor: Actor, id: str) -> copy.AccessCopy:
    """The copy for the person: what is held, its sources and who read it."""
    return copy.download(review.get(id, actor=actor), actor=actor)
