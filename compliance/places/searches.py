from compliance.models.searches import Search
from ledger.models.sealed import Note
from memory.place import Certainty, Item, Scope
from memory.places.notes import NotePlace


class SearchPhrases(NotePlace):
    name = "searches"
    label = "Recent searches"
    description = "What officers searched for in the last hour, where it found the person or states the fact."

    def find(self, scope: Scope) -> list[Item]:
        searches = {search.id: search for search in Search.objects.filter(tenant_id=scope.tenant_id)}
        texts = self.texts(Note.objects.in_bulk(searches).values())
        return [
            Item(
                self.name,
                id,
                Certainty.DERIVED,
                "Is a phrase that was searched for, and can give the fact away.",
            )
            for id in sorted(texts)
            if _found(searches[id], scope) or (scope.matcher and scope.matcher.is_named_in(texts[id]))
        ]


def _found(search: Search, scope: Scope) -> bool:
    """A search that is unfinished, or found more than it lists, may have found anything."""
    if search.total != len(search.hits):
        return scope.whole or bool(scope.memory_ids)
    named = scope.whole and scope.subject in search.hits.values()
    return named or not scope.memory_ids.isdisjoint(search.hits)
