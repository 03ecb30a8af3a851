"""Which of a subject's lines carry what another one said."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ledger import sql
from ledger.actions import Action
from memory.models.memories import Memory

# In the entry of a line that was erased with its descendants, as opposed to one that only expired.
CASCADES = "cascades"
# A line in one of these states may have been merged or superseded too. Only its entries say which.
HIDDEN = (Memory.State.MASKED.value, Memory.State.DELETED.value)


class Lineage:
    def __init__(self, subject: str, *, of_a_fact: bool = False) -> None:
        """Duplicates go with the line they were merged into. It goes with them only when the fact must."""
        query = """SELECT id, derived_from, replaced_by, state, tenant_id FROM memory_memory
                   WHERE subject = %s ORDER BY written"""
        rows = sql.fetch(query, [subject])
        self.ids: dict[str, None] = dict.fromkeys(row[0] for row in rows)
        self._heirs: defaultdict[str, list[str]] = defaultdict(list)
        self._older: defaultdict[str, list[str]] = defaultdict(list)
        hidden = [id for id, _, replaced_by, state, _ in rows if replaced_by and state in HIDDEN]
        duplicates = merged_away(rows[0][4], hidden) if hidden else set()
        for id, sources, replaced_by, state, _ in rows:
            for source in sources.split():
                self._heirs[source].append(id)
            if replaced_by and (state == Memory.State.MERGED or id in duplicates):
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
    return _with_entry(tenant_id, ids, Action.MEMORY_ERASED, CASCADES)


def merged_away(tenant_id: int, ids: Sequence[str]) -> set[str]:
    """Those of the lines that were merged into another, whatever their state is now."""
    return _with_entry(tenant_id, ids, Action.MEMORY_MERGED, "by")


def merged_into(tenant_id: int, subject: str, ids: Sequence[str]) -> dict[str, list[str]]:
    """The duplicates of each of these lines that has any, oldest first."""
    query = "SELECT written, id, replaced_by FROM memory_memory WHERE subject = %s AND "
    rows = sql.fetch_in(query + "state = 'merged' AND replaced_by IN ({})", ids, subject)
    # No index leads to a hidden duplicate, so the subject is searched only for a line that took some in.
    kept = list(_with_entry(tenant_id, ids, Action.MEMORY_MERGED, "count"))
    hidden = sql.fetch_in(query + "state IN (%s, %s) AND replaced_by IN ({})", kept, subject, *HIDDEN)
    duplicates = merged_away(tenant_id, [id for _, id, _ in hidden])
    merged = defaultdict(list)
    for _, id, into in sorted(rows + [row for row in hidden if row[1] in duplicates]):
        merged[into].append(id)
    return merged


def _with_entry(tenant_id: int, ids: Sequence[str], action: Action, detail: str) -> set[str]:
    """The action is compared here: given it, a database may read all the tenant's entries of that action."""
    query = "SELECT target, action, content FROM ledger_entry WHERE tenant_id = %s AND target IN ({})"
    entries = sql.fetch_in(query, ids, tenant_id)
    return {id for id, did, content in entries if did == action and json.loads(content).get(detail)}


def _reachable(ids: Iterable[str], edges: dict[str, list[str]]) -> set[str]:
    found: set[str] = set()
    waiting = list(ids)
    while waiting:
        new = set(edges.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found
