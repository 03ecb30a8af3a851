from compliance.models.requests import Request
from compliance.requests import texts
from ledger.models.sealed import Note, Sealed
from memory.place import Scope
from memory.places.notes import NotePlace


class RequestTexts(NotePlace):
    """A request sees to its own text, as does one that is erasing just now. Who asked is kept on record."""

    name = "requests"
    label = "Other requests"
    description = "The concepts, probes and notes of the person's other requests."

    def rows(self, scope: Scope) -> list[Sealed]:
        others = Request.objects.filter(subject=scope.subject).exclude(id=scope.request)
        notes = Note.objects.filter(about__in=others.exclude(state=Request.State.RUNNING).values("id"))
        if scope.whole:
            notes = notes.filter(kind__in=(*texts.COPIES_OF_THE_FACT, texts.Kind.NOTE))
        return list(notes.exclude(kind=texts.Kind.REQUESTER).order_by("written")) if scope.subject else []
