"""Looking after a request: who has it, and what the person has been sent."""

from datetime import date
from typing import Any

from django.db.models import QuerySet

from compliance.deadlines import Regime, spell
from compliance.models.desk import Reply
from compliance.models.requests import Request
from compliance.requests import recording, texts
from ledger import chain, tenants
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor
from ledger.errors import Conflict, Refused
from ledger.models.tenants import Tenant, User

EXTENSION = "extension"


def assignable(tenant_id: int) -> QuerySet[User]:
    return User.objects.filter(tenant_id=tenant_id, role__in=OFFICERS, is_active=True).order_by(
        "name", "email"
    )


def assign(request: Request, who: str | None, *, actor: Actor) -> None:
    """`who` is a user's reference or address. With none, every officer is reminded of the request."""
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        staff = assignable(actor.tenant_id)
        user = next((user for user in staff if (who or "").lower() in (user.ref, user.email)), None)
        if who and user is None:
            raise Refused("This is not an active officer or admin.", field="assignee")
        request.refresh_from_db()
        if request.assignee != user:
            recording.change(request, Action.REQUEST_CHANGED, {"assignee": user}, actor=actor)


def extend(request: Request, reason: str, *, sent_on: date | None = None, actor: Actor) -> None:
    """`sent_on` is the day on which the person is given notice, and `reason` is printed in that notice."""
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        recording.require_open(request)
        if request.extended_on:
            raise Conflict(f"{request} is already extended, and the period can be extended only once.")
        sent_on = _day(request, sent_on)
        if sent_on > (last := recording.deadline(request).extend_by):
            raise Conflict(f"It is too late to extend: notice was due by {spell(last)}.", field="sent_on")
        note = texts.add(request, EXTENSION, reason, actor=actor)
        recording.change(request, Action.REQUEST_EXTENDED, {"extended_on": sent_on}, actor=actor, note=note)


def acknowledge(request: Request, *, sent_on: date | None = None, actor: Actor) -> None:
    """Record that the person was told that the request arrived. The first record stands."""
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        if request.acknowledged_on is None:
            sent_on = _day(request, sent_on)
            recording.change(request, Action.REQUEST_CHANGED, {"acknowledged_on": sent_on}, actor=actor)


def acknowledge_by(request: Request) -> date | None:
    """None unless an acknowledgement is still owed."""
    owed = request.regime == Regime.CCPA and request.is_open and request.acknowledged_on is None
    return recording.deadline(request).acknowledge_by if owed else None


def record_reply(request: Request, *, sent_on: date | None = None, actor: Actor) -> None:
    """Record that the answer was sent. The first record stands."""
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        if request.is_open:
            raise Conflict(f"{request} is still open, so there is no answer to send yet.")
        if replied_on(request) is None:
            sent_on = _day(request, sent_on)
            Reply.objects.create(request=request, sent_on=sent_on)
            chain.append(Action.REQUEST_CHANGED, request.id, actor=actor, replied_on=sent_on)


def replied_on(request: Request) -> date | None:
    return Reply.objects.filter(request=request).values_list("sent_on", flat=True).first()


def change_settings(*, actor: Actor, **settings: Any) -> Tenant:
    tenant = tenants.change_settings(actor=actor, **settings)
    rework_deadlines(actor=actor)
    return tenant


def rework_deadlines(*, actor: Actor) -> None:
    """Bring the open requests into line with the holiday calendar as it is now."""
    found = Request.objects.filter(tenant_id=actor.tenant_id).exclude(state=Request.State.CLOSED)
    for request in found.select_related("tenant"):
        if (due_on := recording.deadline(request).due_on) != request.due_on:
            with chain.writing(actor.tenant_id):
                if found.filter(id=request.id).exists():
                    recording.change(request, Action.REQUEST_CHANGED, {"due_on": due_on}, actor=actor)


def _day(request: Request, day: date | None) -> date:
    day = day or recording.latest_day(request)
    recording.check_day(request, day, field="sent_on")
    return day
