"""A request's text. Each piece is a sealed note that names no subject, so that it can outlive the subject."""

from enum import StrEnum

from django.db.models import QuerySet

from compliance.models.requests import Request
from ledger import notes
from ledger.actors import Actor
from ledger.models.sealed import Note


class Kind(StrEnum):
    REQUESTER = "requester"  # the subject id that the request names
    CONTACT = "contact"
    CONCEPT = "concept"
    PROBE = "probe"
    IDENTITY = "method"
    NOTE = "note"
    REASON = "reason"


COPIES_OF_THE_FACT = (Kind.CONCEPT, Kind.PROBE)


def add(request: Request, kind: str, text: str, *, actor: Actor) -> str:
    return notes.add(text, about=request.id, kind=str(kind), subject="", actor=actor)


def rows(request: Request, *kinds: str) -> QuerySet[Note]:
    """Oldest first; of every kind if none is named."""
    found = Note.objects.filter(about=request.id).order_by("written")
    return found.filter(kind__in=kinds) if kinds else found


def latest(request: Request, kind: str, *, actor: Actor) -> str | None:
    """None if there is none, if it was erased, or if the actor may not read text."""
    found = notes.texts(rows(request, kind).values_list("id", flat=True).reverse()[:1], actor=actor)
    return next(iter(found.values()), None)
