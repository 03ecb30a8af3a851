"""Each letter of a request, as a document for the page and as a PDF."""

from dataclasses import dataclass
from datetime import date

from django.db.models import TextChoices
from django.http import HttpResponse

from compliance import deadlines
from compliance.access import copy
from compliance.access.copy import AccessCopy
from compliance.deadlines import Regime
from compliance.desk import handling
from compliance.letters import access, erasure
from compliance.letters.wording import GROUNDS, complaints, day, received
from compliance.models.requests import Request
from compliance.reports import pdf
from compliance.reports.documents import Block, Document, Facts, Paragraph, Quote, Section, Text, Value
from compliance.requests import recording, texts
from ledger.actors import REVIEWERS, Actor
from ledger.errors import Conflict, NotFound

Outcome = Request.Outcome


class Kind(TextChoices):
    ACKNOWLEDGEMENT = "acknowledgement", "We have received your request"
    EXTENSION = "extension", "We need more time for your request"
    REPLY = "reply", "Our reply to your request"


@dataclass(frozen=True)
class Letter:
    document: Document
    sent_on: date | None
    enclosed: AccessCopy | None = None


def write(request: Request, kind: str, *, actor: Actor) -> Letter:
    actor.require(REVIEWERS)
    actor.require_text()
    enclosed = None
    if kind == Kind.ACKNOWLEDGEMENT:
        sent_on, body = request.acknowledged_on, _acknowledgement(request)
    elif kind == Kind.EXTENSION:
        sent_on, body = request.extended_on, _extension(request, actor)
    elif kind == Kind.REPLY:
        enclosed = copy.of(request, actor=actor) if request.outcome == Outcome.PROVIDED else None
        sent_on = handling.replied_on(request)
        body = access.sections(request, enclosed) if enclosed else _reply(request, actor)
        body += [] if request.outcome == Outcome.WITHDRAWN else [complaints(request)]
    else:
        raise NotFound(f"There is no such letter. The letters are: {', '.join(Kind.values)}.")
    ending = Section("", [Paragraph("Yours faithfully,"), Paragraph(request.tenant.name)], closing=True)
    appendix = access.enclosure(request, enclosed) if enclosed else []
    sections = [_heading(request, sent_on, actor), *body, ending, *appendix]
    return Letter(Document(Kind(kind).label, sections), sent_on, enclosed)


def download(request: Request, kind: str, *, actor: Actor) -> HttpResponse:
    letter = write(request, kind, actor=actor)
    content = pdf.render(
        letter.document, issuer=request.tenant.name, reference=request.reference, letter=True
    )
    if letter.enclosed:
        copy.record_download(request, letter.enclosed, "pdf", actor=actor)
    return pdf.attachment(content, f"{request.reference}-{kind}.pdf")


def _heading(request: Request, sent_on: date | None, actor: Actor) -> Section:
    rows: list[tuple[str, Value]] = [
        (label, text)
        for label, kind in (("To", texts.Kind.CONTACT), ("Your id with us", texts.Kind.REQUESTER))
        if (text := texts.latest(request, kind, actor=actor))
    ]
    rows += [("Date", day(sent_on or deadlines.today(request.tenant))), ("Our reference", request.reference)]
    return Section("", [Facts(rows)])


def _acknowledgement(request: Request) -> list[Section]:
    if not (request.is_open or request.acknowledged_on):
        raise Conflict(f"{request} is closed, so send the reply instead.")
    longer = "45 more days" if request.regime == Regime.CCPA else "two more months"
    paragraphs = [
        received(request),
        "Before we act, we check that a request comes from the person it is about, or from somebody who may act "
        "for them. If we need anything from you for that, we will ask.",
        f"We will reply by {day(request.due_on)}."
        + (
            ""
            if request.extended_on
            else f" If we need longer, up to {longer}, we will tell you why by then."
        ),
        f"Please quote {request.reference} if you write to us.",
    ]
    return [Section("", [Paragraph(text) for text in paragraphs])]


def _extension(request: Request, actor: Actor) -> list[Section]:
    if request.extended_on is None:
        raise Conflict(f"{request} has not been extended.")
    longer = "45 days" if request.regime == Regime.CCPA else "two months"
    change = (
        f"Our reply was due by {day(recording.deadline(request).extend_by)}. "
        f"We are extending the period by {longer}, and will reply by {day(request.due_on)}."
    )
    blocks = [Paragraph(received(request)), Paragraph(change), *_reasons(request, handling.EXTENSION, actor)]
    return [Section("", blocks), complaints(request)]


def _reply(request: Request, actor: Actor) -> list[Section]:
    if request.is_open:
        raise Conflict(f"{request} is still open. The reply is written when it closes.")
    is_erasure = request.kind == Request.Kind.ERASURE
    nothing = "Nothing has been erased for it." if is_erasure else "No copy is enclosed."
    if request.outcome == Outcome.REFUSED:
        refusal = Paragraph(f"We are refusing it, because {GROUNDS[request.ground]}. {nothing}")
        return [
            Section("", [Paragraph(received(request)), refusal, *_reasons(request, texts.Kind.REASON, actor)])
        ]
    if request.outcome == Outcome.WITHDRAWN:
        closed = (
            f"You have withdrawn it, so we have closed it. {nothing} You can make a new request at any time."
        )
        return [Section("", [Paragraph(received(request)), Paragraph(closed)])]
    return erasure.sections(request, actor=actor) if is_erasure else access.nothing_held(request)


def _reasons(request: Request, kind: str, actor: Actor) -> list[Block]:
    reasons = texts.latest(request, kind, actor=actor)
    return [Paragraph("Our reasons:"), Quote(Text(reasons, "quote"))] if reasons else []
