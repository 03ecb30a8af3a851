"""The end of a request, and of the record that is kept of it."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from compliance import deadlines, verifying
from compliance.erasure import record
from compliance.models.requests import REFUSAL_GROUNDS, Request
from compliance.requests import recording, texts
from ledger import chain, tombstones
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor
from ledger.errors import Refused
from ledger.models.sealed import Note
from memory import holds

# At least the 24 months of 11 CCR §7101, leap day or not. The GDPR names no period.
RECORD_KEPT_FOR = timedelta(days=731)


def close(request: Request, outcome: str, *, ground: str = "", actor: Actor, **details: Any) -> None:
    """The concept and the probes are copies of the fact, so they go. Who asked stays for a set time."""
    with chain.writing(actor.tenant_id):
        changes = {
            "state": Request.State.CLOSED,
            "outcome": outcome,
            "ground": ground,
            "closed_at": timezone.now(),
            "record_kept_until": deadlines.today(request.tenant) + RECORD_KEPT_FOR,
        }
        erase_notes(request, *texts.COPIES_OF_THE_FACT, actor=actor, cause="request_closed")
        recording.change(request, Action.REQUEST_CLOSED, changes, actor=actor, **details)
        if request.kind == Request.Kind.ERASURE:
            record.seal(request, actor=actor)


def refuse(request: Request, ground: str, reason: str, *, actor: Actor) -> None:
    if ground not in REFUSAL_GROUNDS:
        raise Refused(f"A refusal needs one of these grounds: {', '.join(REFUSAL_GROUNDS)}.", field="ground")
    _end_undecided(request, Request.Outcome.REFUSED, reason, ground=ground, actor=actor)


def withdraw(request: Request, reason: str, *, actor: Actor) -> None:
    """Record that the person took the request back."""
    _end_undecided(request, Request.Outcome.WITHDRAWN, reason, actor=actor)


def expire_records() -> None:
    """Erase who asked, and every other note, of the requests whose record-keeping period is over."""
    for request in Request.objects.filter(record_kept_until__lt=timezone.now().date()):
        with chain.writing(request.tenant_id):
            if is_held(request):
                continue
            erase_notes(request, actor=Actor.system(request.tenant_id), cause="record_expired")
            Request.objects.filter(id=request.id).update(record_kept_until=None)


def is_held(request: Request) -> bool:
    """A request's notes are filed under no subject, but a hold on the whole person keeps them too."""
    return bool(holds.held([(request.id, request.subject)]))


def erase_notes(request: Request, *kinds: str, actor: Actor, cause: str) -> None:
    if doomed := list(texts.rows(request, *kinds).values_list("id", flat=True)):
        tombstones.erase(Note, doomed, actor=actor, cause=cause, request=request.id)


def _end_undecided(request: Request, outcome: str, reason: str, *, ground: str = "", actor: Actor) -> None:
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        if request.outcome == outcome:
            return
        recording.require_undecided(request)
        verifying.require_unchanged(request)
        note = texts.add(request, texts.Kind.REASON, reason, actor=actor)
        close(request, outcome, ground=ground, actor=actor, note=note)
