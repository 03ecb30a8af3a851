"""Sorting a file's rows into those that are new, those already here, and those that were erased."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from typing import Any

from ledger import chain, ids, records, sql
from memory.models.memories import Memory
from memory.transfer import replay
from memory.transfer.linking import Pending


@dataclass
class Group:
    """Rows of one subject. `ref` is blank for a subject that is not here yet."""

    name: str
    ref: str
    rows: list[Pending]
    former_names: Sequence[str] = ()


class Sieve:
    """Compares rows with the lines written from position `since` on, other than those with ids in `own`.

    A row is already here if its subject has a line, in any state, with the same text, source, conversation
    and messages, and the same time if the row gives one. Each line stands for one row only.
    """

    def __init__(
        self,
        tenant_id: int,
        *,
        since: int = 0,
        own: tuple[str, str] = ("", ""),
        moving: dict[str, str] | None = None,
    ) -> None:
        """`moving` gives, for a subject that is being claimed, the reference under which its lines count."""
        self.tenant_id, self.since, self.own, self.moving = tenant_id, since, own, moving or {}
        self.same_as: dict[str, str] = {}
        self.erased: dict[str, int] = {}
        # Ids of rows that are known to be erased lines, unless their subject has said them again.
        self.suspect: set[str] = set()
        self._guard = replay.Guard(tenant_id)
        self._lines: defaultdict[tuple[str, bytes, str], list[str]] = defaultdict(list)
        self._read_to: dict[str, int] = {}
        self._taken: set[str] = set()

    def match(self, row_id: str, memory_id: str) -> None:
        self.same_as[row_id] = memory_id
        self._taken.add(memory_id)

    def sift(self, groups: Sequence[Group]) -> None:
        """Leave each group with its new rows only, their pointers leading to what will be there."""
        # Lines first: an erasure writes its fingerprints before its lines go, so none falls between the two.
        self._read_lines([*self.moving, *(group.ref for group in groups if group.ref)])
        tests = self._guard.tests({name for group in groups for name in (group.name, *group.former_names)})
        rows = [row for group in groups for row in group.rows]
        pointed_at = {self.same_as.get(id, id) for row in rows for id in row.sources}
        pointed_at -= {row.id for row in rows}
        query = "SELECT id FROM memory_memory WHERE id IN ({})"
        gone = pointed_at - {id for (id,) in sql.fetch_in(query, list(pointed_at))}
        for group in groups:
            guards = [tests[name] for name in (group.name, *group.former_names) if name in tests]
            group.rows = [row for row in group.rows if self._is_new(row, group.ref, guards, gone)]
            for row in group.rows:
                if row.replaced_by:
                    row.replaced_by = self.final_id(row.replaced_by)

    def final_id(self, row_id: str) -> str:
        return "" if row_id in self.erased else self.same_as.get(row_id, row_id)

    def _is_new(self, row: Pending, ref: str, guards: list[Callable[[str], bool]], gone: set[str]) -> bool:
        if row.id in self.same_as or (self._lines and self._match_line(row, ref)):
            return False
        if row.sources:
            row.sources = tuple(dict.fromkeys(map(self.final_id, row.sources)))
        orphaned = "" in row.sources or not gone.isdisjoint(row.sources)
        if orphaned or row.id in self.suspect or any(was_erased(row.text) for was_erased in guards):
            self.erased[row.id] = row.number
            return False
        return True

    def _match_line(self, row: Pending, ref: str) -> bool:
        lines = self._lines.get((ref, _digest(row.statement), row.written_at))
        while lines:
            if (id := lines.pop()) not in self._taken:
                self.match(row.id, id)
                return True
        return False

    def _read_lines(self, refs: Iterable[str]) -> None:
        head, _ = chain.head(self.tenant_id)
        by_start = defaultdict(list)
        for ref in refs:
            by_start[self._read_to.get(ref, self.since)].append(ref)
            self._read_to[ref] = head
        for start, some in by_start.items():
            for part in sql.chunks(some):
                lines = Memory.objects.filter(subject__in=part, written__gte=start).exclude(
                    id__range=self.own
                )
                self._index(
                    lines.order_by("-subject", "-written").values_list(
                        "id", "sealed", "subject", "origin_time", "created"
                    )
                )

    def _index(self, lines: Iterable[tuple[str, Any, str, str, datetime]]) -> None:
        for part in sql.chunks(list(lines), 10_000):
            statements = records.open_sealed([(id, bytes(sealed)) for id, sealed, *_ in part], bytes)
            for id, _, subject, origin_time, created in part:
                if id in statements:
                    ref, digest = self.moving.get(subject, subject), _digest(statements[id])
                    self._lines[ref, digest, ""].append(id)
                    self._lines[ref, digest, origin_time or ids.timestamp(created)].append(id)


def _digest(statement: bytes) -> bytes:
    return blake2b(statement, digest_size=16).digest()
