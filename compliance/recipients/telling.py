"""The life of a notice: chosen, opened once the erasure is done, and closed by the recipient or an officer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone

from compliance.models.recipients import Announcement, Notice, Recipient
from compliance.models.requests import Request
from compliance.recipients import readers, register
from compliance.requests import recording, texts
from ledger import chain, ids, records
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor
from ledger.errors import Conflict
from ledger.models.entries import Tombstone
from memory.models.memories import Memory

State = Notice.State
NOTE_KIND = "statement"

RESULTS: dict[str, str] = {
    State.PLANNED: "It will be told once the erasure is done.",
    State.SKIPPED: "An officer decided that it need not be told.",
    State.SENDING: "The notice has not reached it yet.",
    State.DELIVERED: "It received the notice and has not confirmed erasure.",
    State.FAILED: "The notice could not be delivered.",
    State.MANUAL: "An officer has still to tell it.",
    State.CONFIRMED: "It confirmed erasure. That is its own word, which was not checked.",
    State.ATTESTED: "An officer attested to having told it.",
    State.ABANDONED: "It never confirmed erasure, and an officer stopped waiting.",
}

# Called with the request's id and an actor, in the transaction that closes its last open notice.
when_all_closed: list[Callable[[str, Actor], object]] = []


@dataclass(frozen=True)
class Told:
    """A notice as a report may keep it. `closed_by` is a user or key, or the recipient itself."""

    id: str
    recipient: str
    name: str
    state: str
    result: str
    open: bool
    reached: bool
    closed_by: str
    closed_at: datetime | None
    note: str


@dataclass(frozen=True)
class Message:
    """What a recipient is told. It never holds the concept, which the recipient may not know."""

    subject: str
    whole: bool
    memory_ids: list[str]
    erased_at: datetime


def start(request: Request, erased_ids: Iterable[str], *, actor: Actor) -> None:
    """Open a notice for each recipient that was chosen or, if anything was erased, suggested. Safe to repeat."""
    erased = sorted(set(erased_ids))
    suggested = readers.suggest(request.subject, actor=actor).reasons if erased else {}
    with chain.writing(actor.tenant_id):
        if has_started(request):
            return
        lines = {id for id in erased if id.startswith(Memory.PREFIX)}
        if whole := request.whole and Tombstone.objects.filter(id=request.subject).exists():
            lines -= set(Tombstone.objects.filter(subject=request.subject).values_list("id", flat=True))
        Announcement.objects.create(request=request, whole=whole, memory_ids=" ".join(sorted(lines)))
        decided = {notice.recipient: notice for notice in request.notices.select_related("recipient")}
        added = [_draft(request, recipient) for recipient in suggested if recipient not in decided]
        for notice in [*decided.values(), *added]:
            if notice.state == State.PLANNED:
                _open(notice, actor)


def has_started(request: Request) -> bool:
    return Announcement.objects.filter(request=request).exists()


def all_closed(request: Request) -> bool:
    return not request.notices.filter(state__in=Notice.OPEN).exists()


def summary(request: Request) -> list[Told]:
    return [
        Told(
            notice.id,
            notice.recipient_id,
            notice.recipient.name,
            notice.state,
            RESULTS[notice.state],
            notice.is_open,
            notice.delivered_at is not None or notice.state in (State.CONFIRMED, State.ATTESTED),
            notice.closed_by,
            notice.closed_at,
            notice.note,
        )
        for notice in request.notices.select_related("recipient").order_by("recipient__name")
    ]


def message(notice: Notice, *, actor: Actor) -> Message | None:
    """None before the erasure, or if the person's id is gone or may not be read."""
    said = Announcement.objects.filter(request=notice.request).first()
    name = texts.latest(notice.request, texts.Kind.REQUESTER, actor=actor)
    return Message(name, said.whole, said.memory_ids.split(), said.created) if said and name else None


def can_choose(request: Request) -> bool:
    return request.kind == Request.Kind.ERASURE and request.state not in (
        Request.State.ANCHORING,
        Request.State.CLOSED,
    )


def include(request: Request, recipient_id: str, *, actor: Actor) -> Notice:
    """Have a recipient told whether or not it was suggested. For an open notice this starts the sending anew."""
    with chain.writing(actor.tenant_id):
        notice = _to_choose(request, recipient_id, actor)
        if notice.state not in (State.CONFIRMED, State.ATTESTED):
            notice.closed_at, notice.closed_by, notice.note = None, "", ""
            if has_started(request):
                _open(notice, actor)
            else:
                move(notice, State.PLANNED, Action.RECIPIENT_CHANGED, actor=actor)
    return notice


def leave_out(request: Request, recipient_id: str, reason: str, *, actor: Actor) -> Notice:
    with chain.writing(actor.tenant_id):
        notice = _to_choose(request, recipient_id, actor)
        if notice.state != State.SKIPPED:
            if has_started(request):
                raise Conflict("The recipients are being told already. Close this one's notice instead.")
            _close(notice, State.SKIPPED, reason, actor)
    return notice


def attest(notice_id: str, statement: str, *, actor: Actor) -> Notice:
    """Record the officer's word that the recipient was told: how, when, and what it answered."""
    return _close_by_hand(notice_id, State.ATTESTED, statement, actor)


def abandon(notice_id: str, statement: str, *, actor: Actor) -> Notice:
    """The way out when a recipient stays silent. The report and the reply say that it did not confirm."""
    return _close_by_hand(notice_id, State.ABANDONED, statement, actor)


def confirm(notice: Notice) -> None:
    """The recipient's own word. Repeating it, or giving it after the notice was closed, changes nothing."""
    with chain.writing(notice.tenant_id):
        notice.refresh_from_db()
        if notice.is_open:
            _close(notice, State.CONFIRMED, None, Actor.system(notice.tenant_id))


def move(notice: Notice, state: str, action: Action, *, actor: Actor, **details: Any) -> None:
    """Inside `chain.writing`: save the notice in a new state, with an entry about its request."""
    notice.state = str(state)
    if state != State.SENDING:
        notice.next_attempt = None
    notice.save()
    facts = {"notice": notice.id, "recipient": notice.recipient_id, "notice_state": notice.state}
    chain.append(action, notice.request_id, actor=actor, **facts, **details)


def _draft(request: Request, recipient: Recipient) -> Notice:
    return Notice(
        id=ids.new_id("ntc"),
        tenant_id=request.tenant_id,
        request=request,
        recipient=recipient,
        state="planned",
    )


def _to_choose(request: Request, recipient_id: str, actor: Actor) -> Notice:
    actor.require(OFFICERS)
    request.refresh_from_db()
    recording.require_open(request)
    if not can_choose(request):
        raise Conflict("Recipients belong to an erasure request, and are chosen before it ends.")
    recipient = records.get(Recipient, recipient_id, actor=actor)
    return request.notices.filter(recipient=recipient).first() or _draft(request, recipient)


def _open(notice: Notice, actor: Actor) -> None:
    """`delivery.send_due` takes it from here."""
    notice.opened_at = notice.opened_at or timezone.now()
    notice.next_attempt, notice.attempts, notice.trouble = timezone.now(), 0, ""
    state = State.SENDING if register.route(notice.recipient).address else State.MANUAL
    move(notice, state, Action.RECIPIENT_CHANGED, actor=actor)


def _close_by_hand(notice_id: str, state: str, statement: str, actor: Actor) -> Notice:
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        notice = records.get(Notice, notice_id, actor=actor)
        if notice.is_open:
            _close(notice, state, statement, actor)
        elif notice.state != state:
            raise Conflict(f"This notice is not open. {RESULTS[notice.state]}")
    return notice


def _close(notice: Notice, state: str, statement: str | None, actor: Actor) -> None:
    was_open = notice.is_open
    if statement is not None:
        notice.note = texts.add(notice.request, NOTE_KIND, statement, actor=actor)
    notice.closed_at = timezone.now()
    notice.closed_by = notice.recipient_id if state == State.CONFIRMED else actor.id
    move(notice, state, Action.RECIPIENT_ANSWERED, actor=actor, note=notice.note)
    if was_open and all_closed(notice.request):
        for hook in when_all_closed:
            hook(notice.request_id, actor)
