"""Recording a request, and the changes that come before its answer."""

from datetime import date, datetime
from typing import Any

from django.db.models import Max
from django.utils import timezone

from compliance import deadlines
from compliance.deadlines import Deadline, Regime
from compliance.models.requests import Request
from compliance.requests import texts
from ledger import chain, ids, limits, records
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor
from ledger.errors import Conflict, NotFound, Refused
from ledger.models.tenants import Tenant, User
from memory import inventory, subjects

IDS_PER_ENTRY = 1_000


def record(
    subject: str,
    *,
    received_on: date,
    regime: str,
    concept: str | None = None,
    contact: str = "",
    kind: str = Request.Kind.ERASURE,
    actor: Actor,
) -> Request:
    """`subject` is the caller's id for the person, known to us or not. No concept means all of their data."""
    actor.require(OFFICERS)
    tenant = Tenant.objects.get(pk=actor.tenant_id)
    if regime not in Regime.values:
        raise Refused(f"The regime must be one of {', '.join(Regime.values)}.", field="regime")
    deadlines.check_received(received_on, tenant)
    if concept is not None:
        inventory.parse(concept)
    with chain.writing(tenant.pk):
        known = subjects.find(subject, tenant_id=tenant.pk)
        last = Request.objects.filter(tenant=tenant).aggregate(last=Max("number"))["last"]
        request = Request(
            id=ids.new_id("req"),
            tenant=tenant,
            number=(last or 0) + 1,
            kind=str(kind),
            regime=str(regime),
            subject=known.id if known else "",
            whole=concept is None,
            received_on=received_on,
            assignee=User.objects.filter(ref=actor.id).first(),
        )
        request.due_on = deadline(request).due_on
        request.save(force_insert=True)
        facts = ("number", "kind", "regime", "subject", "whole", "received_on", "due_on")
        chain.append(
            Action.REQUEST_RECORDED,
            request.id,
            actor=actor,
            **{name: getattr(request, name) for name in facts},
        )
        texts.add(request, texts.Kind.REQUESTER, subject, actor=actor)
        if contact:
            texts.add(request, texts.Kind.CONTACT, contact, actor=actor)
        if concept:
            request.concept = texts.add(request, texts.Kind.CONCEPT, concept, actor=actor)
            request.save(update_fields=["concept"])
    return request


def get(id: str, *, actor: Actor) -> Request:
    return records.get(Request, id, actor=actor)


def get_erasure(id: str, *, actor: Actor) -> Request:
    if (request := get(id, actor=actor)).kind != Request.Kind.ERASURE:
        raise NotFound(f"{request} asks for access, not for erasure.")
    return request


def deadline(request: Request, *, if_extended: bool = False) -> Deadline:
    return deadlines.compute(
        request.regime,
        request.received_on,
        calendar=request.tenant.holiday_calendar,
        extended=if_extended or request.extended_on is not None,
        proof_on=request.identity_arrived_on,
    )


def latest_day(request: Request) -> date:
    """Today, or the date of receipt if the API was given a later one."""
    return max(deadlines.today(request.tenant), request.received_on)


def change(request: Request, action: Action, changes: dict[str, Any], *, actor: Actor, **details: Any) -> int:
    """Change fields of an open request with an entry that says so, and return the entry's position.

    The due date follows the dates that it is worked out from. `request` is brought up to date.
    """
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        require_open(request)
        for name, value in changes.items():
            setattr(request, name, value)
        if any(name.endswith("_on") for name in changes):
            request.due_on = deadline(request).due_on
            changes = changes | {"due_on": request.due_on}
        request.save(update_fields=changes)
        told = {name: _for_entry(value) for name, value in changes.items()}
        return chain.append(action, request.id, actor=actor, **told, **details)


def require_open(request: Request) -> None:
    if not request.is_open:
        raise Conflict(f"{request} is closed: {request.get_outcome_display().lower()}.")


def require_undecided(request: Request) -> None:
    """Inside `chain.writing`."""
    request.refresh_from_db()
    require_open(request)
    if not request.is_undecided:
        raise Conflict(f"{request} is approved, and its erasure cannot be changed or undone.")


def ask_for_identity(request: Request, asked_on: date, *, actor: Actor) -> None:
    """Note that the person was asked for proof. Under the UK GDPR the month then starts when it arrives."""
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        if request.identified_at:
            raise Conflict("The person's identity is already confirmed.")
        check_day(request, asked_on, field="asked_on")
        change(request, Action.REQUEST_CHANGED, {"identity_asked_on": asked_on}, actor=actor)


def confirm_identity(request: Request, method: str, *, arrived_on: date | None = None, actor: Actor) -> None:
    """Record how the officer knows that the right person asked. Confirming twice changes nothing."""
    actor.require(OFFICERS)
    limits.check_text(method, field="method")
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        if request.identified_at:
            return
        require_open(request)
        changes: dict[str, Any] = {"state": Request.State.REVIEW, "identified_at": timezone.now()}
        if request.identity_asked_on:
            changes["identity_arrived_on"] = arrived_on = arrived_on or latest_day(request)
            check_day(request, arrived_on, field="arrived_on")
            if arrived_on < request.identity_asked_on:
                raise Refused("The proof cannot have arrived before it was asked for.", field="arrived_on")
        note = texts.add(request, texts.Kind.IDENTITY, method, actor=actor)
        change(request, Action.REQUEST_IDENTIFIED, changes, actor=actor, note=note)


def add_note(request: Request, text: str, *, actor: Actor) -> str:
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        require_open(request)
        return texts.add(request, texts.Kind.NOTE, text, actor=actor)


def find_subject(request: Request) -> str:
    """The person's reference as of now, or "". They may have been first recorded, or erased, since they asked."""
    system = Actor.system(request.tenant_id)
    name = texts.latest(request, texts.Kind.REQUESTER, actor=system)
    known = subjects.find(name, tenant_id=request.tenant_id) if name else None
    if known and known.id != request.subject and request.is_undecided:
        change(request, Action.REQUEST_CHANGED, {"subject": known.id}, actor=system)
    return known.id if known else ""


def check_day(request: Request, day: date, *, field: str) -> None:
    if day < request.received_on:
        raise Refused("This date is before the request was received.", field=field)
    if day > latest_day(request):
        raise Refused("This date is in the future.", field=field)


def _for_entry(value: Any) -> Any:
    if isinstance(value, User):
        return value.ref
    if isinstance(value, datetime):
        return ids.timestamp(value)
    return str(value) if isinstance(value, str) else value
