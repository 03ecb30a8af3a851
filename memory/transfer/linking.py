"""Giving a file's rows their new ids, and checking the pointers between them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from memory.models.memories import Memory
from memory.statements import Statement
from memory.transfer.rows import BadFile, Mistake, Row

ACTIVE, SUPERSEDED = Memory.State.ACTIVE.value, Memory.State.SUPERSEDED.value


class Pending(msgspec.Struct, array_like=True, gc=False):
    """A row that is ready to be stored. `statement` is the very JSON that will be sealed."""

    number: int
    id: str
    statement: bytes
    confidence: float
    layer: int
    state: str
    sources: tuple[str, ...]
    replaced_by: str
    written_at: str

    @property
    def text(self) -> str:
        return msgspec.json.decode(self.statement, type=Statement).text


def link(
    numbered: Mapping[int, Row], new_ids: Sequence[str], stored: Mapping[tuple[str, str], int]
) -> dict[str, list[Pending]]:
    """Each subject's rows in the file's order, except that sources come first. A repeated row counts once.

    `stored` gives the layer of the memories outside the file that a row may point at, by subject and id.
    """
    linker = _Linker(numbered, new_ids, stored)
    for number in linker.ids:
        linker.place(number)
    linker.check_replacements()
    if linker.mistakes:
        raise BadFile(linker.mistakes)
    return linker.subjects


class _Linker:
    def __init__(
        self, numbered: Mapping[int, Row], new_ids: Sequence[str], stored: Mapping[tuple[str, str], int]
    ) -> None:
        self.rows, self.stored = numbered, stored
        self.mistakes: list[Mistake] = []
        self.subjects: defaultdict[str, list[Pending]] = defaultdict(list)
        self.placed: dict[int, Pending] = {}
        self.labelled: dict[tuple[str, str], int] = {}
        self.ids: dict[int, str] = {}
        seen = set()
        for (number, row), id in zip(numbered.items(), new_ids, strict=True):
            if (whole := msgspec.json.encode(row)) not in seen:
                seen.add(whole)
                self.ids[number] = id
                first = (
                    self.labelled.setdefault((row.subject, row.memory_id), number)
                    if row.memory_id
                    else number
                )
                if first != number:
                    self.mistakes.append(Mistake(number, "memory_id", f"Row {first} has this id too."))

    def place(self, number: int, above: tuple[int, ...] = ()) -> Pending:
        if number in self.placed:
            return self.placed[number]
        if number in above or len(above) == 3:
            shape = "a cycle" if number in above else "a cycle, or a chain of more than three layers"
            raise BadFile([*self.mistakes, Mistake(above[0], "derived_from", f"Its sources form {shape}.")])
        row = self.rows[number]
        sources = self._sources(number, above) if row.derived_from else {}
        highest = max(sources.values(), default=0)
        layer = row.layer or min(highest + 1, 3)
        if layer <= highest:
            detail = f"A layer {layer} memory cannot derive from one of layer {highest}."
            self.mistakes.append(Mistake(number, "layer", detail))
        statement = Statement(
            row.text, row.source, row.conversation, row.message_ids, row.message_digests, row.turns
        )
        pending = self.placed[number] = Pending(
            number=number,
            id=self.ids[number],
            statement=msgspec.json.encode(statement),
            confidence=row.confidence,
            layer=layer,
            state=row.state or (SUPERSEDED if row.replaced_by else ACTIVE),
            sources=tuple(sources),
            replaced_by=self._replacement(number, row.replaced_by) if row.replaced_by else "",
            written_at=row.written_at or "",
        )
        self.subjects[row.subject].append(pending)
        return pending

    def check_replacements(self) -> None:
        """Follow each chain of replacements once. One that meets itself is a cycle."""
        reached_from: dict[int, int] = {}
        for start in (number for number in self.ids if self.rows[number].replaced_by):
            number: int | None = start
            while number is not None and number not in reached_from:
                reached_from[number] = start
                row = self.rows[number]
                number = self.labelled.get((row.subject, row.replaced_by or ""))
                if number is not None and reached_from.get(number) == start:
                    self.mistakes.append(Mistake(number, "replaced_by", "The replacements form a cycle."))

    def _sources(self, number: int, above: tuple[int, ...]) -> dict[str, int]:
        """Their layers, by id."""
        row, sources = self.rows[number], {}
        for label in row.derived_from:
            if (source := self.labelled.get((row.subject, label))) is not None:
                pending = self.place(source, (*above, number))
                sources[pending.id] = pending.layer
            elif (row.subject, label) in self.stored:
                sources[label] = self.stored[row.subject, label]
            else:
                self._unknown(number, "derived_from")
                break
        return sources

    def _replacement(self, number: int, label: str) -> str:
        key = self.rows[number].subject, label
        if key in self.labelled:
            return self.ids[self.labelled[key]]
        if key not in self.stored:
            self._unknown(number, "replaced_by")
        return label

    def _unknown(self, number: int, column: str) -> None:
        detail = "This names an id that is neither a row nor a stored memory of the same subject."
        self.mistakes.append(Mistake(number, column, detail))
