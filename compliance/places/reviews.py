from compliance.models.reviews import Review
from compliance.reviews import reviewing
from memory.place import Certainty, Item, Scope
from memory.places.notes import NotePlace


class ReviewNotes(NotePlace):
    name = "reviews"
    label = "Incident reviews"
    description = (
        "Summaries and findings of reviews of the person's memories. The sealed reports still verify."
    )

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
        return items
