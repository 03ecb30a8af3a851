"""The list of requests: filters, search, duplicates, and the same as a spreadsheet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Q, QuerySet, TextChoices
from django.utils import timezone

from compliance.models.requests import Request
from compliance.reports.documents import counted
from compliance.requests.texts import Kind
from ledger import records
from ledger.actors import REVIEWERS, Actor
from ledger.models.sealed import Note

State = Request.State

SOON = timedelta(days=7)
REFERENCE = re.compile(r"(?:[ea]r)?[\s‐-―-]*(\d{1,9})")
COLUMNS = (
    "reference",
    "kind",
    "regime",
    "scope",
    "state",
    "outcome",
    "refusal_ground",
    "received_on",
    "acknowledged_on",
    "extended_on",
    "due_on",
    "closed_on",
    "replied_on",
    "days_to_close",
    "assignee",
)


class View(TextChoices):
    OPEN = "open", "Open"
    OVERDUE = "overdue", "Overdue"
    SOON = "soon", "Due within 7 days"
    UNANSWERED = "unanswered", "Reply to send"
    CLOSED = "closed", "Closed"
    ALL = "all", "All"


class Party(TextChoices):
    OFFICER = "officer", "An officer"
    PERSON = "person", "The person, for proof of identity"
    APPROVER = "approver", "A second approver"
    RECIPIENTS = "recipients", "Recipients"
    SYSTEM = "system", "The system"


_PROOF_AWAITED = Q(state=State.RECORDED, identity_asked_on__isnull=False)
WAITING_ON: dict[str, Q] = {
    Party.OFFICER: Q(state__in=[State.RECORDED, State.REVIEW]) & ~_PROOF_AWAITED,
    Party.PERSON: _PROOF_AWAITED,
    Party.APPROVER: Q(state=State.SECOND_APPROVAL),
    Party.RECIPIENTS: Q(state=State.WAITING),
    Party.SYSTEM: Q(state__in=[State.RUNNING, State.ANCHORING]),
}
OPEN = Q(state__in=[state for state in State.values if state != State.CLOSED])
UNANSWERED = Q(state=State.CLOSED, reply__isnull=True) & ~Q(outcome=Request.Outcome.WITHDRAWN)


@dataclass(frozen=True)
class Filters:
    """`assignee` is a user's reference, or "nobody"."""

    view: str = View.OPEN
    kind: str = ""
    regime: str = ""
    waiting: str = ""
    assignee: str = ""

    @property
    def by_due_date(self) -> bool:
        return self.view not in (View.CLOSED, View.ALL)


@dataclass(frozen=True)
class Line:
    request: Request
    person: str | None
    days_left: int
    duplicates: list[Request]

    @property
    def tone(self) -> str:
        if not self.request.is_open or self.days_left > SOON.days:
            return "neutral"
        return "bad" if self.days_left < 0 else "warn"

    @property
    def urgency(self) -> str:
        return urgency(self.days_left)


def urgency(days_left: int) -> str:
    if days_left < 0:
        return f"{counted(-days_left, 'day')} overdue"
    return {0: "Due today", 1: "Due tomorrow"}.get(days_left, f"{days_left} days left")


def of(actor: Actor) -> QuerySet[Request]:
    actor.require(REVIEWERS)
    return Request.objects.filter(tenant_id=actor.tenant_id)


def in_view(view: str, today: date) -> Q:
    views: dict[str, Q] = {
        View.OPEN: OPEN,
        View.OVERDUE: OPEN & Q(due_on__lt=today),
        View.SOON: OPEN & Q(due_on__range=(today, today + SOON)),
        View.UNANSWERED: UNANSWERED,
        View.CLOSED: Q(state=State.CLOSED),
        View.ALL: Q(number__gt=0),
    }
    return views[view]


def filtered(filters: Filters, today: date, *, after: int | None = None, actor: Actor) -> QuerySet[Request]:
    """The most urgent first, or the newest where nothing is due. `after` is the number of the last one seen."""
    found = of(actor).filter(in_view(filters.view, today), WAITING_ON.get(filters.waiting, Q()))
    found = found.filter(**{name: value for name in ("kind", "regime") if (value := getattr(filters, name))})
    if filters.assignee:
        found = found.filter(
            Q(assignee=None) if filters.assignee == "nobody" else Q(assignee__ref=filters.assignee)
        )
    if after and (last := of(actor).filter(number=after).first()):
        later = Q(due_on__gt=last.due_on) | Q(due_on=last.due_on, number__gt=after)
        found = found.filter(later if filters.by_due_date else Q(number__lt=after))
    return found.select_related("assignee").order_by(
        *(("due_on", "number") if filters.by_due_date else ["-number"])
    )


def search(words: str, limit: int, *, actor: Actor) -> QuerySet[Request]:
    """By reference, or by part of the person's id or contact, which are sealed and so compared here."""
    wanted, matching = _fold(words), Q(pk__in=[])
    if reference := REFERENCE.fullmatch(wanted):
        matching |= Q(number=int(reference[1]))
    if wanted and actor.reads_text:
        said = _texts(of(actor), Kind.REQUESTER, Kind.CONTACT)
        matching |= Q(id__in=sorted({id for id, text in said if wanted in _fold(text)})[-limit:])
    return of(actor).filter(matching).select_related("assignee").order_by("-number")[:limit]


def lines(requests: Sequence[Request], today: date, *, actor: Actor) -> list[Line]:
    names = dict(_texts(of(actor).filter(id__in=[each.id for each in requests]), Kind.REQUESTER))
    rivals = _open_by_person([each for each in requests if each.is_open], names, actor)
    return [
        Line(
            request,
            names.get(request.id) if actor.reads_text else None,
            (request.due_on - today).days,
            [each for each in rivals[request.kind, _fold(names.get(request.id, ""))] if each != request]
            if request.is_open
            else [],
        )
        for request in requests
    ]


def rows(requests: QuerySet[Request]) -> Iterator[list[str]]:
    """The values for COLUMNS. They name nobody who asked, so the file needs no erasing."""
    for request in requests.select_related("reply").iterator():
        closed_on = timezone.localdate(request.closed_at) if request.closed_at else None
        values = (
            request.reference,
            request.kind,
            request.regime,
            "everything" if request.whole else "one matter",
            request.state,
            request.outcome,
            request.ground,
            request.received_on,
            request.acknowledged_on,
            request.extended_on,
            request.due_on,
            closed_on,
            request.reply.sent_on if hasattr(request, "reply") else None,
            (closed_on - request.received_on).days if closed_on else None,
            request.assignee,
        )
        yield ["" if value is None else str(value) for value in values]


def _open_by_person(
    requests: Sequence[Request], names: dict[str, str], actor: Actor
) -> defaultdict[tuple[str, str], list[Request]]:
    """Open requests by kind and name. One with no subject may be a known person's id in another spelling."""
    related = of(actor).filter(OPEN, subject__in={"", *(each.subject for each in requests)})
    wanted = {_fold(name) for name in names.values()}
    said = {id: name for id, text in _texts(related, Kind.REQUESTER) if (name := _fold(text)) in wanted}
    groups = defaultdict(list)
    for request in sorted(of(actor).in_bulk(said).values(), key=lambda each: each.number):
        groups[request.kind, said[request.id]].append(request)
    return groups


def _texts(requests: QuerySet[Request], *kinds: str) -> list[tuple[str, str]]:
    """Each text with its request's id."""
    notes = Note.objects.filter(about__in=requests.values("id"), kind__in=kinds)
    found = list(notes.values_list("id", "sealed", "about"))
    opened = records.open_sealed([(id, bytes(sealed)) for id, sealed, _ in found], str)
    return [(about, opened[id]) for id, _, about in found if id in opened]


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()
