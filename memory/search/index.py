"""One subject's lines in memory, by word and by vector. It grows in place, and imports no Django."""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory.language import words
from memory.language.network import Floats

# "Ana Ruiz: ..." is a turn in a dialogue, and Ana Ruiz is its speaker.
SPEAKER = re.compile(r"([^\W\d][\w.'’ -]{0,39}): ")
NONE = -1

ROW = np.dtype(
    [
        ("length", np.float32),
        ("confidence", np.float32),
        ("speaker", np.int32),
        ("asks", np.bool_),
        ("thread", np.int32),  # The row at which its conversation starts.
        ("before", np.int32),
        ("after", np.int32),
        ("embedded", np.bool_),
    ],
    align=True,
)


@dataclass(slots=True)
class Line:
    id: str
    text: str
    confidence: float = 1.0
    conversation: str = ""


class Growing:
    """An array to which rows are added in amortised constant time."""

    def __init__(self, dtype: Any) -> None:
        self._room: NDArray[Any] = np.empty(0, dtype)
        self.rows = self._room

    def extend(self, rows: NDArray[Any]) -> None:
        used, needed = len(self.rows), len(self.rows) + len(rows)
        if needed > len(self._room):
            self._room = np.empty((needed + needed // 4, *rows.shape[1:]), rows.dtype)
            if used:
                self._room[:used] = self.rows
        self._room[used:needed] = rows
        self.rows = self._room[:needed]


class Index:
    def __init__(self, lines: Iterable[Line] = ()) -> None:
        """Lines come in the order in which they were written."""
        self.lines: list[Line] = []
        self.row_of: dict[str, int] = {}
        self.postings: dict[str, array[int]] = defaultdict(lambda: array("i"))  # A row for each mention.
        self.speakers: dict[tuple[str, ...], int] = {}
        self.table = Growing(ROW)
        self.vectors = Growing(np.float32)  # One for each passage, in the order in which they came,
        self.owners = Growing(np.int32)  # and the row that each belongs to.
        self._last_turn: dict[str, int] = {}
        self._threads: dict[str, int] = {}
        self._characters = 0
        self.add(lines)

    def add(self, lines: Iterable[Line]) -> None:
        first = len(self.lines)
        self.table.extend(np.array([self._enter(line) for line in lines], ROW))
        table = self.table.rows
        followers = first + np.flatnonzero(table["before"][first:] != NONE)
        table["after"][table["before"][followers]] = followers

    def _enter(self, line: Line) -> tuple[Any, ...]:
        row = self.row_of[line.id] = len(self.lines)
        self.lines.append(line)
        self._characters += len(line.text)
        terms = words.terms(line.text)
        for term in terms:
            self.postings[term].append(row)
        speaker, before, thread = NONE, NONE, row
        if label := SPEAKER.match(line.text):
            speaker = self.speakers.setdefault(tuple(words.terms(label[1])), len(self.speakers))
            before = self._last_turn.get(line.conversation, NONE)
            self._last_turn[line.conversation] = row
            if line.conversation:
                thread = self._threads.setdefault(line.conversation, row)
        return len(terms), line.confidence, speaker, "?" in line.text, thread, before, NONE, False

    def add_vectors(self, passages: dict[str, Floats]) -> None:
        """Give lines their vectors. Lines that are not here, or that have theirs, are passed over."""
        embedded = self.table.rows["embedded"]
        new = {
            row: vectors
            for id, vectors in passages.items()
            if (row := self.row_of.get(id)) is not None and not embedded[row]
        }
        if new:
            self.vectors.extend(np.concatenate(list(new.values()), dtype=np.float32))
            self.owners.extend(np.repeat(list(new), [len(vectors) for vectors in new.values()]))
            embedded[list(new)] = True

    def set_confidence(self, id: str, confidence: float) -> None:
        row = self.row_of[id]
        self.lines[row].confidence = self.table.rows["confidence"][row] = confidence

    def pending(self) -> NDArray[np.intp]:
        """The rows that have no vector yet."""
        return np.flatnonzero(~self.table.rows["embedded"])

    def passages(self) -> dict[str, Floats]:
        owners = self.owners.rows
        starts = np.flatnonzero(np.diff(owners, prepend=NONE))
        groups = np.split(self.vectors.rows, starts)[1:]
        return {self.lines[row].id: group for row, group in zip(owners[starts], groups, strict=True)}

    def rebuilt(self, lines: Iterable[Line]) -> "Index":
        """An index of these lines alone, with the vectors that this one has for them."""
        index = Index(lines)
        index.add_vectors(self.passages())
        return index

    def without(self, ids: Collection[str]) -> "Index":
        return self.rebuilt(line for line in self.lines if line.id not in ids)

    @property
    def size(self) -> int:
        """Roughly the bytes that it takes."""
        return (
            4096
            + 400 * len(self.lines)
            + 2 * self._characters
            + 200 * len(self.postings)
            + self.vectors.rows.nbytes
        )
