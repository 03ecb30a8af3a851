"""Which of a subject's lines carry what another one said."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ledger import sql
from ledger.actions import Action
from ledger.models.entries import Entry
from memory.models.memories import Memory

# In the entry of a line that was erased with its descendants, as opposed to one that only expired.
CASCADES = "cascades"


class Lineage:
    def __init__(self, subject: str, *, of_a_fact: bool = False) -> None:
        """Duplicates go with the line they were merged into. It goes with them only when the fact must."""
        query = "SELECT id, derived_from, replaced_by, state FROM memory_memory WHERE subject = %s ORDER BY written"
        rows = sql.fetch(query, [subject])
        self.ids: dict[str, None] = dict.fromkeys(row[0] for row in rows)
        self._heirs: defaultdict[str, list[str]] = defaultdict(list)
        self._older: defaultdict[str, list[str]] = defaultdict(list)
        for id, sources, replaced_by, state in rows:
            for source in sources.split():
                self._heirs[source].append(id)
            if replaced_by and state == Memory.State.MERGED:
                self._heirs[replaced_by].append(id)
                if of_a_fact:
                    self._heirs[id].append(replaced_by)
            elif replaced_by:
                self._older[replaced_by].append(id)

    def descendants(self, ids: Iterable[str]) -> set[str]:
        """The summaries made from these lines and the lines merged with them, to any depth."""
        return _reachable(ids, self._heirs) & self.ids.keys()

    def old_versions(self, ids: Iterable[str]) -> set[str]:
        return _reachable(ids, self._older)

    def survivors(self, tenant_id: int) -> set[str]:
        """The descendants that were held or kept when an earlier erasure took their source."""
        return self.descendants(erased_earlier(tenant_id, [id for id in self._heirs if id not in self.ids]))


def erased_earlier(tenant_id: int, ids: Sequence[str]) -> set[str]:
    """Those of the lines that were forgotten or deleted. What rests on one may still hold what it said."""
    entries = Entry.objects.filter(tenant_id=tenant_id, action=Action.MEMORY_ERASED)
    found = (entry for part in sql.chunks(ids) for entry in entries.filter(target__in=part))
    return {entry.target for entry in found if entry.data.get(CASCADES)}


def _reachable(ids: Iterable[str], edges: dict[str, list[str]]) -> set[str]:
    found: set[str] = set()
    waiting = list(ids)
    while waiting:
        new = set(edges.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found
