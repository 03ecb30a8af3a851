from collections.abc import Sequence

from ledger.actors import Actor
from memory import erasing, subjects
from memory.models.memories import Subject
from memory.place import Certainty, Item, Place, Scope, Step


class SubjectId(Place):
    name = "subject"
    label = "The person's id"
    description = (
        "The id that your systems know the person by. It goes last, once nothing else is filed under it."
    )
    model = Subject
    step = Step.SUBJECT

    def find(self, scope: Scope) -> list[Item]:
        if not (scope.whole and Subject.objects.filter(id=scope.subject).exists()):
            return []
        return self.items({scope.subject: (Certainty.CERTAIN, "Identifies the person.")}, scope.subject)

    def erase(self, scope: Scope, ids: Sequence[str], *, actor: Actor, cause: str) -> list[str]:
        return [] if erasing.still_filed(ids) else super().erase(scope, ids, actor=actor, cause=cause)

    def preview(self, ids: Sequence[str], *, actor: Actor) -> dict[str, str]:
        return subjects.names(ids, actor=actor)
