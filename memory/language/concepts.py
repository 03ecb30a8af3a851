"""What a caller asks to forget, parsed into the parts that a line must hold to name it. Words only."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import regex

from memory.language import identifiers, lexicon, names, words
from memory.language.reading import Hold, Reading, Word

# Stop words that change what a concept means: "Down syndrome", "laid off", "no children".
_MEANINGFUL = frozenset(["up", "down", "out", "off", "over", "under", "against", "without", "no", "not"])
_RECORDS = (
    r"(?:personal |stored )?(?:data|information|info|details?|records?|notes?|memor(?:y|ies)|mentions?"
    r"|references?|facts?|traces?|entries)"
)
_ALL = r"(?:(?:all|any|every|of|the|my|his|her|their|your|our) )*"
# The wording of a request, as opposed to its topic: "please delete everything you know about".
_REQUEST = regex.compile(
    r"^(?:please )?(?:(?:forget|delete|erase|remove|purge|wipe)(?: about| that)? (?=.))?"
    rf"(?:{_ALL}(?:{_RECORDS}|anything|everything|whatever)"
    r"(?: (?:that )?(?:you|we) (?:have|hold|know|stored?|remember)| held| stored)?"
    r"(?: (?:on|about|regarding|concerning|mentioning|involving|(?:related|relating|linked) to|of|to|for|that)"
    r"\b ?|$))?"
    r"(?:the (?:user|customer|subject)(?:['’]s)? (?=.)|user['’]s )?"
    rf"|(?<=['’]s) {_RECORDS}$|,? please$",
    regex.IGNORECASE,
)


class NoContentWords(ValueError):
    """The concept names nothing, so it would match every line or none."""


class Finder(Protocol):
    def hold(self, line: Reading) -> Hold: ...


@dataclass(frozen=True)
class Term:
    """A word of the concept, which a line must hold as a whole word."""

    word: Word
    is_name: bool = False

    def hold(self, line: Reading) -> Hold:
        ours = frozenset([self.word.bare]) if self.is_name else lexicon.forms(self.word.bare)
        found = (at for at, word in enumerate(line.words) if not ours.isdisjoint(lexicon.forms(word.bare)))
        return max((self._hold_at(line, at) for at in found), default=Hold.ABSENT)

    def _hold_at(self, line: Reading, at: int) -> Hold:
        ours, theirs = self.word, line.words[at]
        if names.is_part_of_longer_name(line, at) and not {ours.before, ours.after} & {"-", "_"}:
            return Hold.ABSENT if self.is_name or lexicon.is_given_name(ours.bare) else Hold.DOUBTFUL
        if ours.bare.isdigit():
            joined = [
                line.bare_at(at - 1) * (theirs.before in ".,"),
                line.bare_at(at + 1) * (theirs.after in ".,"),
            ]
            is_cut = any(map(str.isdigit, joined)) and not {ours.before, ours.after} & {".", ","}
            return Hold.ABSENT if is_cut else Hold.CERTAIN
        if ours.bare != theirs.bare:
            if self.is_name or (names.is_proper(theirs) and lexicon.is_given_name(ours.bare)):
                return Hold.ABSENT  # "Roberts" is not the plural of "Robert".
            is_plural = lexicon.singulars(ours.bare) & lexicon.singulars(theirs.bare)
            if not self._is_acronym:
                return Hold.CERTAIN if is_plural else Hold.INFLECTED
        if self._is_acronym and not theirs.written.startswith(ours.bare.upper()):
            if ours.bare in words.STOP_WORDS:
                return Hold.ABSENT
            return Hold.INFLECTED if lexicon.is_common(ours.bare) or len(ours.bare) < 3 else Hold.CERTAIN
        if self.is_name and lexicon.is_common(ours.bare):
            return names.as_a_name(line, at)
        return Hold.CERTAIN

    @property
    def _is_acronym(self) -> bool:
        return self.word.written.isupper() and 1 < len(self.word.written) < 5 and not self.is_name


@dataclass(frozen=True)
class Run:
    """Text in a script without spaces, where any stretch may be a word."""

    folded: str

    def hold(self, line: Reading) -> Hold:
        if self.folded not in line.folded:
            return Hold.ABSENT
        # Where the script itself shows that the word goes on, as in トム and トムソン, it may be another.
        whole = rf"(?<![\p{{Hangul}}]|[\p{{Katakana}}ー](?=\p{{Katakana}})){self.folded}"
        whole += r"(?!(?<=[\p{Katakana}ー])[\p{Katakana}ー])"
        return Hold.CERTAIN if regex.search(whole, line.folded) else Hold.INFLECTED


@dataclass(frozen=True)
class Part:
    """One thing that the concept names, with each way of writing it. A way is held if all of it is."""

    written: str
    ways: tuple[tuple[Finder, ...], ...]
    is_identifier: bool = False

    def hold(self, line: Reading) -> Hold:
        return Hold(max(min(finder.hold(line) for finder in way) for way in self.ways))

    @property
    def terms(self) -> list[Term]:
        return [finder for finder in self.ways[0] if isinstance(finder, Term)]


@dataclass(frozen=True)
class Concept:
    topic: str  # The concept without the wording of a request.
    parts: tuple[Part, ...]

    def hold(self, line: Reading) -> Hold:
        """How firmly the line holds all the concept's content words."""
        weakest = Hold.CERTAIN
        for part in self.parts:
            weakest = min(weakest, part.hold(line))
            if not weakest:
                break
        return weakest


def parse(text: str, alias_groups: Iterable[Sequence[str]] = ()) -> Concept:
    """Raises NoContentWords if nothing is left once stop words and the wording of a request are gone."""
    topic = _REQUEST.sub("", " ".join(words.normal(text).split()).strip('.!?"“” ')).strip()
    parts = list(_parts(topic))
    if all(words.fold(part.written) in _MEANINGFUL for part in parts):
        raise NoContentWords("The concept has no content words. Name the fact or the person to forget.")
    for group in alias_groups:
        parts = _with_aliases(parts, group)
    return Concept(topic, tuple(parts))


def _parts(text: str) -> Iterator[Part]:
    for piece, identifier in identifiers.split(text):
        if identifier is None:
            yield from _word_parts(piece, text)
            continue
        ways: list[tuple[Finder, ...]] = [(identifier,)]
        # "HIV 2019" and "COVID-19" look like codes, and may as well be words.
        if isinstance(identifier, identifiers.Code) and regex.fullmatch(r"[A-Z]{2,} [0-9]{4}", piece):
            ways.append(_finders(_word_parts(piece, text)))
        if isinstance(identifier, identifiers.Date):
            ways.append((identifiers.Code(words.fold(piece)),))
        yield Part(piece, tuple(ways), is_identifier=True)


def _word_parts(piece: str, whole: str) -> Iterator[Part]:
    reading = Reading(piece)
    for at, word in enumerate(reading.words):
        if words.is_unspaced(word.bare):
            yield Part(word.written, ((Run(word.bare),),))
        elif _is_content(reading, at, whole):
            is_name = word.is_capitalised and (
                lexicon.is_given_name(word.bare) or not lexicon.lemma(word.bare, "")
            )
            is_name = is_name and not (word.written.isupper() and len(word.written) < 5)
            yield Part(word.written, ((Term(word, is_name),),))


def _is_content(reading: Reading, at: int, whole: str) -> bool:
    word = reading.words[at]
    if word.bare not in words.STOP_WORDS or word.bare in _MEANINGFUL:
        return True
    if lexicon.is_given_name(word.bare):  # "Will", "May", "her will"
        return word.is_capitalised or reading.bare_at(at - 1) in names.DETERMINERS
    if word.bare == "a":  # "hepatitis A"
        return word.is_capitalised and at > 0 and at + 1 == len(reading.words)
    return word.written.isupper() and len(word.written) > 1 and not whole.isupper()  # "IT job"


def _finders(parts: Iterable[Part]) -> tuple[Finder, ...]:
    return tuple(finder for part in parts for finder in part.ways[0])


def _with_aliases(parts: list[Part], group: Sequence[str]) -> list[Part]:
    """Where a stretch of the parts is one of the names in the group, let any of them stand for it."""
    spellings = sorted(
        filter(None, (list(_parts(words.normal(name))) for name in group)), key=len, reverse=True
    )
    for spelling in spellings:
        for start in range(len(parts) - len(spelling) + 1):
            stretch = parts[start : start + len(spelling)]
            if all(_same(ours, theirs) for ours, theirs in zip(stretch, spelling, strict=True)):
                own = stretch[0].ways if len(stretch) == 1 else (_finders(stretch),)
                written = " ".join(part.written for part in stretch)
                merged = Part(written, (*own, *map(_finders, spellings)), stretch[0].is_identifier)
                return [*parts[:start], merged, *parts[start + len(spelling) :]]
    return parts


def _same(ours: Part, theirs: Part) -> bool:
    written = Reading(theirs.written)
    return ours.hold(written) >= Hold.INFLECTED or words.bare(ours.written) == words.bare(theirs.written)
