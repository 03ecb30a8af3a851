"""What a caller asks to forget, parsed into the parts that a line must hold to name it. Words only."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product
from typing import Protocol

import regex

from memory.language import identifiers, lexicon, names, patterns, words
from memory.language.reading import Hold, Reading
from memory.language.terms import Run, Term

# Stop words that change what a concept means: "Down syndrome", "laid off", "no children".
_MEANINGFUL = frozenset(["up", "down", "out", "off", "over", "under", "against", "without", "no", "not"])
# By themselves these would match most lines. So would the articles of other languages.
_NAME_NOTHING = _MEANINGFUL | {
    *("le", "la", "les", "un", "une", "de", "el", "los", "las", "il", "der", "das", "ein", "het", "的", "の"),
}
_RECORDS = (
    r"(?:personal |stored )?(?:data|information|info|details?|records?|notes?|memor(?:y|ies)|mentions?"
    r"|references?|facts?|traces?|entries)"
)
_ROLE = r"(?:user|customer|client|patient|employee|member|subject|person)"
_ALL = r"(?:(?:all|any|every|of|the|my|his|her|their|your|our) )*"
# The wording of a request, as opposed to its topic: "please delete everything you know about".
_REQUEST = regex.compile(
    r"^(?:please )?(?:(?:forget|delete|erase|remove|purge|wipe)(?: about| that)? (?=.))?"
    rf"(?:{_ALL}(?:{_RECORDS}|anything|everything|whatever|what(?= (?:you|we) ))"
    r"(?: (?:that )?(?:you|we) (?:have|hold|know|stored?|remember)| held| stored)?"
    r"(?: (?:on|about|regarding|concerning|mentioning|involving|(?:related|relating|linked) to|of|to|for|that)"
    r"\b ?|$))?"
    rf"(?:(?:the )?{_ROLE}(?:['’]s | (?-i:(?=\p{{Lu}}\p{{Ll}})))|the user (?=.))?"
    rf"|(?<=['’]s) {_RECORDS}$|,? please$",
    regex.IGNORECASE,
)


class NoContentWords(ValueError):
    """The concept names nothing, so it would match every line or none."""


class Finder(Protocol):
    def hold(self, line: Reading) -> Hold: ...


class Kind(Enum):
    WORD = auto()
    PERSON = auto()
    NUMBER = auto()  # A date, an amount, a short code: other lines may well hold it too.
    IDENTIFIER = auto()  # Telling enough to give the fact away by itself.


@dataclass(frozen=True)
class Part:
    """One thing that the concept names, with each way of writing it. A way is held if all of it is."""

    written: str
    kind: Kind
    ways: tuple[tuple[Finder, ...], ...]

    def hold(self, line: Reading) -> Hold:
        return max(min(finder.hold(line) for finder in way) for way in self.ways)


@dataclass(frozen=True)
class Concept:
    topic: str  # The concept without the wording of a request.
    parts: tuple[Part, ...]

    def hold(self, line: Reading) -> Hold:
        """How firmly the line holds all the concept's content words."""
        weakest = Hold.CERTAIN
        for part in self.parts:
            if not (weakest := min(weakest, part.hold(line))):
                break
        return weakest


def parse(text: str, alias_groups: Iterable[Sequence[str]] = ()) -> Concept:
    """Raises NoContentWords if nothing is left once stop words and the wording of a request are gone."""
    topic = _REQUEST.sub("", " ".join(words.normal(text).split()).strip('.!?"“” ')).strip()
    parts = _parts(topic)
    if parts and parts[0].kind == Kind.PERSON:  # "Keiko data", but not "Bank details"
        topic = patterns.compiled(rf"(?<=^{regex.escape(parts[0].written)}) (?i:{_RECORDS})$").sub("", topic)
        parts = _parts(topic)
    if all(words.fold(part.written) in _NAME_NOTHING for part in parts):
        raise NoContentWords("The concept has no content words. Name the fact or the person to forget.")
    for group in alias_groups:
        parts = _with_aliases(parts, group)
    return Concept(topic, tuple(parts))


def _parts(text: str) -> list[Part]:
    parts: list[Part] = []
    for piece, identifier in identifiers.split(text):
        if identifier is None:
            parts += _word_parts(piece, text)
            continue
        ways: list[tuple[Finder, ...]] = [(identifier,)]
        if isinstance(identifier, identifiers.Date):
            ways += [(identifiers.Code(piece),)] if piece[0].isdigit() and " " not in piece else []
        elif regex.fullmatch(r"[A-Z]{2,} [0-9]{4}", piece):  # "HIV 2019" may as well be two words.
            ways.append(_finders(_word_parts(piece, text)))
        is_telling = regex.search(r"[@_]|([0-9].*){4}", piece) and not isinstance(
            identifier, identifiers.Date
        )
        parts.append(Part(piece, Kind.IDENTIFIER if is_telling else Kind.NUMBER, tuple(ways)))
    return parts


def _word_parts(piece: str, whole: str) -> Iterator[Part]:
    reading = Reading(piece)
    content = [at for at in range(len(reading.words)) if _is_content(reading, at, whole)]
    taken = -1
    for at in content:
        word = reading.words[at]
        if at <= taken:
            continue
        if words.is_unspaced(word.bare):
            yield Part(word.written, Kind.WORD, ((Run(word.bare),),))
        elif _is_name(reading, at, alone=len(content) == 1):
            taken = at
            while _goes_on(reading, taken):
                taken += 1
            run = reading.words[at : taken + 1]
            written = "".join(each.written + each.after for each in run[:-1]) + run[-1].written
            is_place = reading.bare_at(at - 1) in ("in", "at", "to", "from", "the")
            yield Part(written, Kind.WORD if is_place else Kind.PERSON, ((names.Name(tuple(run)),),))
        else:
            yield Part(word.written, Kind.NUMBER if word.bare.isdigit() else Kind.WORD, ((Term(word),),))


def _is_content(reading: Reading, at: int, whole: str) -> bool:
    word = reading.words[at]
    if word.bare not in words.STOP_WORDS or word.bare in _MEANINGFUL:
        return True
    if word.bare in ("will", "may"):  # "Will", "May", "her will"
        return word.is_capitalised or reading.bare_at(at - 1) in words.DETERMINERS
    if word.bare == "a":  # "hepatitis A"
        return word.is_capitalised and at > 0 and at + 1 == len(reading.words)
    return word.is_acronym and not whole.isupper()  # "IT job"


def _is_name(reading: Reading, at: int, *, alone: bool) -> bool:
    word = reading.words[at]
    if word.is_acronym or regex.search(r"\d", word.bare):
        return False
    if not word.is_capitalised:
        return lexicon.is_usual_name(word.bare) and not lexicon.is_common(word.bare) and word.after != "_"
    if word.bare in names.TITLES:
        return _goes_on(reading, at)
    if not lexicon.is_given_name(word.bare):
        return not lexicon.is_known(word.bare)
    # A concept often starts with a capital whatever its first word is: "Early retirement".
    is_sure = alone or word.is_possessive or not word.opens_sentence or _goes_on(reading, at)
    return is_sure or lexicon.is_usual_name(word.bare)


def _goes_on(reading: Reading, at: int) -> bool:
    """Whether the next word belongs to the same name."""
    word = reading.words[at]
    if at + 1 == len(reading.words) or word.is_possessive or word.after not in (" ", "-", "'", "’", ". "):
        return False
    following = reading.words[at + 1]
    is_name = word.bare in names.TITLES or lexicon.may_follow_a_given_name(following.bare)
    return is_name and following.is_capitalised and not following.is_acronym


def _finders(parts: Iterable[Part]) -> tuple[Finder, ...]:
    return tuple(finder for part in parts for finder in part.ways[0])


def _with_aliases(parts: list[Part], group: Sequence[str]) -> list[Part]:
    """Where a stretch of the parts is one of the names in the group, let any of them stand for it."""
    present = set(words.terms(" ".join(part.written for part in parts)))
    for name in sorted(group, key=len, reverse=True):
        wanted = words.terms(name) or [words.bare(name)]
        if not (present.issuperset(wanted) or wanted[0] in words.STOP_WORDS):
            continue
        for start, length in product(range(len(parts)), range(len(name.split()) + 2, 0, -1)):
            stretch = parts[start : start + length]
            written = " ".join(part.written for part in stretch)
            if (words.terms(written) or [words.bare(written)]) == wanted and _is_held(stretch, name):
                own = stretch[0].ways if len(stretch) == 1 else (_finders(stretch),)
                others = filter(None, (_finders(_parts(words.normal(other))) for other in group))
                return [
                    *parts[:start],
                    Part(written, stretch[0].kind, (*own, *others)),
                    *parts[start + length :],
                ]
    return parts


def _is_held(parts: list[Part], name: str) -> bool:
    return all(part.hold(Reading(name)) >= Hold.AMBIGUOUS for part in parts)
