from compliance.models.reviews import Review
from compliance.reviews import reviewing
from ledger.models.sealed import Note
from memory import mentions
from memory.place import Certainty, Item, Scope
from memory.places.notes import NotePlace


class ReviewNotes(NotePlace):
    name = "reviews"
    label = "Incident reviews"
    description = "What was written about the person or their memories. The sealed reports still verify."

    def find(self, scope: Scope) -> list[Item]:
        items = []
        for review in Review.objects.filter(lines__subject=scope.subject).distinct().order_by("number"):
            rows = list(reviewing.notes_of(review))
            if scope.whole or not scope.memory_ids.isdisjoint(review.memory_ids):
                # What was written about a line can give it away without using any of its words.
                why = f"Was written in {review} about a line that is erased."
                found = {row.id: (Certainty.DERIVED, why) for row in rows}
            else:
                found = self.examine(scope, rows)
            held = reviewing.is_held(review)
            items += [Item(self.name, id, certainty, why, held) for id, (certainty, why) in found.items()]
        return items + (self._naming(scope) if scope.whole or scope.matcher else [])

    def _naming(self, scope: Scope) -> list[Item]:
        """In reviews of other people's memories. The name may be a namesake's, so a person must judge."""
        others = Review.objects.filter(tenant_id=scope.tenant_id).exclude(lines__subject=scope.subject)
        notes = Note.objects.filter(about__in=others.values("id")).order_by("written").in_bulk()
        items = []
        for id in mentions.finder(scope)(self.texts(notes.values())) if notes else ():
            review = others.get(id=notes[id].about)
            why = f"Names the person in {review}, a review of somebody else's memories."
            items.append(Item(self.name, id, Certainty.LIKELY, why, reviewing.is_held(review)))
        return items
