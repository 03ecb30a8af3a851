"""A text cut into words, and how firmly it holds something that is looked for in it."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from memory.language import words


class Hold(IntEnum):
    ABSENT = 0
    DOUBTFUL = 1  # Something like it: another spelling, part of a name, the last digits of a number.
    AMBIGUOUS = 2  # A name's very letters, which may be a common word here: "Bill payment is late".
    CERTAIN = 3


@dataclass(frozen=True, slots=True)
class Word:
    written: str
    bare: str
    before: str  # What stands between this word and the one before it.
    after: str
    opens_sentence: bool

    @property
    def is_capitalised(self) -> bool:
        return self.written[0].isupper()

    @property
    def is_acronym(self) -> bool:
        return self.written.isupper() and 1 < len(self.written) < 5

    @property
    def is_possessive(self) -> bool:
        return self.written.lower().endswith(("'s", "’s"))


class Reading:
    def __init__(self, text: str) -> None:
        self.text = words.normal(text)

    @cached_property
    def folded(self) -> str:
        return words.fold(self.text)

    @cached_property
    def words(self) -> list[Word]:
        gaps = words.WORD.split(self.text)
        return [
            Word(written, words.bare(written), gaps[at], gaps[at + 1], at == 0 or _ends_sentence(gaps[at]))
            for at, written in enumerate(words.WORD.findall(self.text))
        ]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each bare word stands."""
        found: dict[str, list[int]] = {}
        for at, word in enumerate(self.words):
            found.setdefault(word.bare, []).append(at)
        return found

    def bare_at(self, at: int) -> str:
        """The word at this place, or nothing if the place is outside the text."""
        return self.words[at].bare if 0 <= at < len(self.words) else ""


def _ends_sentence(gap: str) -> bool:
    return (len(gap) > 1 and any(mark in gap for mark in '.!?:"“')) or "\n" in gap
