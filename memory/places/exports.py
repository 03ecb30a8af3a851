import regex

from ledger.actors import Actor
from ledger.models.sealed import Note, Sealed
from memory import subjects
from memory.language import patterns
from memory.place import Certainty, Item, Scope
from memory.places.notes import NotePlace
from memory.transfer import exporting


class Destinations(NotePlace):
    name = "destinations"
    label = "Destinations of exports"
    description = "Where copies went. Each stays, for following up, unless it names the person or the fact."

    def rows(self, scope: Scope) -> list[Sealed]:
        exports = exporting.exports_of(scope.subject, tenant_id=scope.tenant_id)
        return list(
            Note.objects.in_bulk([each.destination for each in exports if not each.whole_tenant]).values()
        )

    def find(self, scope: Scope) -> list[Item]:
        if not scope.whole:
            return super().find(scope)
        names = subjects.names([scope.subject], actor=Actor.system(scope.tenant_id)).values()
        namings = [patterns.compiled(rf"(?i)(?<!\w){regex.escape(name)}(?!\w)") for name in names]
        found = {
            id: (Certainty.CERTAIN, "Holds the person's id.")
            for id, text in self.texts(self.rows(scope)).items()
            if any(naming.search(text) for naming in namings)
        }
        return self.items(found, scope.subject)
