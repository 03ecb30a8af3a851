"""The indexes that this process holds, each checked against its subject's row whenever it is used."""

import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ledger import records, sql
from memory import aliases
from memory.idle import IdleCache
from memory.language import words
from memory.models.memories import Memory, Subject
from memory.search import vectors
from memory.search.index import Index, Line
from memory.statements import Statement

MAX_BYTES = 256 * 2**20
IDLE_SECONDS = 300
MAX_AGE_SECONDS = 3600  # After this, even an index in constant use is read again from the databases.
PAGE = 5_000

LINES = "SELECT id, sealed, confidence, written, vector FROM memory_memory WHERE"
RECALLABLE = f"subject = %s AND state = '{Memory.State.ACTIVE.value}'"


class Held:
    """One subject's recallable lines and aliases, as of the counters that it remembers."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.hurried = float("-inf")  # When the indexer was last asked to put this subject first.
        self._clear()

    def _clear(self) -> None:
        self.index = Index()
        self.aliases: dict[str, list[frozenset[str]]] = {}
        self.size = 0
        self.revision = self.edits = self.vectors = self.written = -1
        self.born = time.monotonic()

    def refresh(self, subject: Subject) -> None:
        """The row was read first, so the index is at least as new as the counters that it takes from it."""
        if time.monotonic() - self.born > MAX_AGE_SECONDS:
            self._clear()
        if subject.edits != self.edits:
            self._follow_edits(subject.id)
        if subject.revision != self.revision:
            query = f"{LINES} {RECALLABLE} AND written > %s ORDER BY written LIMIT {PAGE}"
            while rows := sql.fetch(query, [subject.id, self.written]):
                self._add(rows)
                self.written = rows[-1][3]
                if len(rows) < PAGE:
                    break
        if subject.vectors != self.vectors and len(self.index.pending()):
            query = "SELECT id, vector FROM memory_memory WHERE subject = %s AND vector_revision > %s"
            since = self.vectors if self.revision >= 0 else subject.vectors
            self.index.add_vectors(vectors.opened(sql.fetch(query, [subject.id, since])))
        self.revision, self.edits, self.vectors = subject.revision, subject.edits, subject.vectors

    def _follow_edits(self, subject: str) -> None:
        """Take in erasures, masks and the like, opening only the lines that have come back."""
        self.aliases = {
            id: [frozenset(words.terms(name)) for name in group]
            for id, group in aliases.of_subject(subject).items()
        }
        query = (
            f"SELECT id, confidence FROM memory_memory WHERE {RECALLABLE} AND written <= %s ORDER BY written"
        )
        confidences = dict(sql.fetch(query, [subject, self.written]))
        if confidences.keys() != self.index.row_of.keys():
            back = [id for id in confidences if id not in self.index.row_of]
            self._add(sql.fetch_in(f"{LINES} id IN ({{}})", back))
            lines, row_of = self.index.lines, self.index.row_of
            self.index = self.index.rebuilt(lines[row_of[id]] for id in confidences if id in row_of)
        for line in self.index.lines:
            if line.confidence != confidences[line.id]:
                self.index.set_confidence(line.id, confidences[line.id])

    def _add(self, rows: Sequence[Any]) -> None:
        opened = records.open_sealed([(row[0], bytes(row[1])) for row in rows], Statement)
        passages = vectors.opened([(row[0], row[4]) for row in rows if row[0] in opened])
        self.index.add(
            Line(id, opened[id].text, confidence, opened[id].conversation or "")
            for id, _, confidence, _, _ in rows
            if id in opened
        )
        self.index.add_vectors(passages)

    def terms(self, query: str, without: Collection[str]) -> set[str]:
        """The query's words, and those of every other name of whatever it names."""
        asked = set(words.terms(query, cached=False))
        groups = [
            group
            for id, group in self.aliases.items()
            if id not in without and any(name and name <= asked for name in group)
        ]
        return asked.union(*(name for group in groups for name in group))


_held: IdleCache[Held] = IdleCache(IDLE_SECONDS)
drop = _held.drop


@contextmanager
def current(subject: Subject) -> Iterator[Held]:
    """The subject's index, up to date with the row given and locked against other threads."""
    held = _held.get(subject.id, Held)
    with held.lock:
        held.refresh(subject)
        if held.index.size > held.size:  # With room to grow, so that most new lines skip this.
            held.size = held.index.size * 9 // 8
            _held.shrink(lambda each: each.size, MAX_BYTES)
        yield held
