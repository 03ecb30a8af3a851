"""Memory lines in every state. A line's vector is sealed under its key, and goes with it."""

from collections.abc import Iterable, Sequence

from ledger import records, sql, tombstones
from ledger.actors import Actor
from ledger.models.sealed import Sealed
from memory import erasing, holds
from memory.lineage import CASCADES, Lineage
from memory.models.memories import Memory
from memory.place import WHOLE, Certainty, Item, Scope, TextPlace, judged
from memory.search import vectors
from memory.statements import Statement


class LinePlace(TextPlace):
    model = Memory

    def texts(self, rows: Iterable[Sealed]) -> dict[str, str]:
        return {id: statement.text for id, statement in records.open_many(rows, Statement).items()}

    def erase(self, scope: Scope, ids: Sequence[str], *, actor: Actor, cause: str) -> list[str]:
        return erasing.erase(Memory, ids, actor=actor, cause=cause, **scope.details | {CASCADES: True})


class Lines(LinePlace):
    name = "memories"
    label = "Memories"
    description = (
        "Lines and summaries with their vectors, including old versions, masked and soft-deleted lines."
    )

    def find(self, scope: Scope) -> list[Item]:
        lineage = Lineage(scope.subject, of_a_fact=bool(scope.concept))
        return self.with_descendants(scope, self.matches(scope, lineage), lineage)

    def matches(self, scope: Scope, lineage: Lineage) -> dict[str, tuple[Certainty, str]]:
        """The lines that are in the scope by what they say themselves."""
        if scope.whole:
            return dict.fromkeys(lineage.ids, (Certainty.CERTAIN, WHOLE))
        if scope.matcher is None:
            return {}
        rows = sql.fetch("SELECT id, sealed FROM memory_memory WHERE subject = %s", [scope.subject])
        statements = records.open_sealed(rows, Statement)
        new = [id for id, line in statements.items() if line.text not in scope.matcher.known]
        stored = vectors.opened(sql.fetch_in("SELECT id, vector FROM memory_memory WHERE id IN ({})", new))
        scope.matcher.meaning.vectors |= {statements[id].text: passages for id, passages in stored.items()}
        found = judged(scope, [id for id, _ in rows], {id: line.text for id, line in statements.items()})
        labels = {label for line in statements.values() for label in _labels(line)}
        telling = set(filter(scope.matcher.is_named_in, labels))
        for id, line in statements.items():
            if not telling.isdisjoint(_labels(line)):
                found.setdefault(id, (Certainty.POSSIBLE, "Its source or conversation names the concept."))
        for id in lineage.survivors(scope.tenant_id):
            why = "Was made from a line that has been erased, and may still say what that line said."
            found.setdefault(id, (Certainty.POSSIBLE, why))
        return found

    def with_descendants(
        self, scope: Scope, matches: dict[str, tuple[Certainty, str]], lineage: Lineage
    ) -> list[Item]:
        sure = {id for id, (certainty, _) in matches.items() if certainty.is_sure}
        found = dict.fromkeys(scope.memory_ids, (Certainty.CERTAIN, "Was chosen for erasure.")) | matches
        for id in lineage.descendants(sure | scope.memory_ids) - sure:
            found[id] = Certainty.DERIVED, "Was made from a line that holds the fact."
        return self.items({id: found[id] for id in lineage.ids if id in found}, scope.subject)


class Mentions(LinePlace):
    name = "mentions"
    label = "Mentions in other people's memories"
    description = "These lines belong to somebody else, so each one stays unless you choose to erase it."

    def find(self, scope: Scope) -> list[Item]:
        rows = tombstones.stored(scope.tenant_id, Memory, list(scope.mentions))
        held = holds.held(rows)
        why = "Names the person in somebody else's memory."
        return [Item(self.name, row.id, Certainty.MENTION, why, row.id in held) for row in rows]

    def erase(self, scope: Scope, ids: Sequence[str], *, actor: Actor, cause: str) -> list[str]:
        """Each line goes as in a hard delete within its own subject: with its summaries and its notes."""
        from memory import inventory

        gone: list[str] = []
        rows = tombstones.stored(scope.tenant_id, Memory, ids)
        for subject in dict.fromkeys(row.subject for row in rows):
            lines = frozenset(row.id for row in rows if row.subject == subject)
            theirs = inventory.take(Scope(scope.tenant_id, subject, memory_ids=lines, request=scope.request))
            gone += inventory.erase(theirs, actor=actor, cause=cause).get(Lines.name, [])
        return gone


def _labels(line: Statement) -> list[str]:
    return [label for label in (line.source, line.conversation) if label]
