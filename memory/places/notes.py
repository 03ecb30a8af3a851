from collections.abc import Iterable

from ledger import records
from ledger.models.sealed import Note, Sealed
from memory.place import Certainty, Item, Scope, TextPlace


class NotePlace(TextPlace):
    """Notes that belong to no one subject need a subclass whose `rows` finds them by what they are about."""

    model = Note

    def texts(self, rows: Iterable[Sealed]) -> dict[str, str]:
        return records.open_many(rows, str)


class Notes(NotePlace):
    name = "notes"
    label = "Reasons and notes"
    description = "What people wrote about the person's records, which can quote them."

    def find(self, scope: Scope) -> list[Item]:
        rows = list(Note.objects.filter(subject=scope.subject).order_by("written"))
        rows = [row for row in rows if not scope.request or row.about != scope.request]
        found = self.examine(scope, rows)
        for row in rows:
            if row.about in scope.memory_ids and not scope.whole:
                found[row.id] = Certainty.DERIVED, "Is about a line that is erased."
        return self.items(found, scope.subject)
