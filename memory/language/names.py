"""Finding a name in a line, and not a longer name, a namesake, or the word that is spelt like it."""

from dataclasses import dataclass
from difflib import SequenceMatcher

import regex
from anyascii import anyascii

from memory.language import lexicon, words
from memory.language.reading import Hold, Reading, Word

TITLES = frozenset(["mr", "mrs", "ms", "miss", "mx", "dr", "prof"])
_OBJECTS = words.DETERMINERS | {"i", "me", "you", "him", "it", "us", "them", "to", "not", "be", "all", "of"}
_FOLLOW_A_SUBJECT = frozenset(
    ["and", "will", "would", "can", "could", "may", "might", "must", "should", "also"]
)


@dataclass(frozen=True)
class Name:
    parts: tuple[Word, ...]

    def hold(self, line: Reading) -> Hold:
        found = [_places_of(part, line) for part in self.parts]
        if len(self.parts) == 1:
            squeezed = self._is_romanised_in(line)
            return max((_alone(line, at, hold) for at, hold in found[0].items()), default=Hold(squeezed))
        # A middle name may stand between them, and a list may give the surname first.
        reach = range(-len(self.parts) - 1, len(self.parts) + 2)
        together = (
            min(max(places.get(at + step, Hold.ABSENT) for step in reach) for places in found)
            for at in found[-1]
            if not self._is_namesake(line, at, found, around=False)
        )
        in_part = any(
            _alone(line, at, hold) == Hold.CERTAIN and not self._is_namesake(line, at, found, around=True)
            for part, places in zip(self.parts, found, strict=True)
            for at, hold in places.items()
            if part.bare not in TITLES
        )
        return max(*together, Hold(in_part), Hold(self._is_romanised_in(line)))

    def _is_namesake(self, line: Reading, at: int, found: list[dict[int, Hold]], *, around: bool) -> bool:
        """Whether the word here belongs to another full name: one before it or, with `around`, after it."""
        ours = {place for places in found for place in places}
        ignored = set() if self.parts[0].bare in TITLES else TITLES
        neighbours = [at - 1] * (line.words[at].before in (" ", ". ") and at - 2 not in ours)
        neighbours += [at + 1] * (around and line.words[at].after == " ")
        return any(
            other not in ours and line.bare_at(other) not in ignored and _is_proper(line.words[other])
            for other in neighbours
            if 0 <= other < len(line.words)
        )

    def _is_romanised_in(self, line: Reading) -> bool:
        runs = (anyascii(bare).lower() for bare in line.places if words.is_unspaced(bare))
        name = "".join(part.bare for part in self.parts)
        return len(name) > 4 and any(name in run for run in runs)


def is_person(line: Reading, at: int) -> bool:
    """Whether the word at this place looks like somebody's name."""
    word = line.words[at]
    if not word.is_capitalised:
        return line.text.islower() and lexicon.is_given_name(word.bare) and not lexicon.is_common(word.bare)
    if word.is_acronym or word.bare in words.STOP_WORDS - {"will", "may"}:
        return False
    if lexicon.is_given_name(word.bare):
        return _alone(line, at, Hold.CERTAIN) == Hold.CERTAIN
    is_subject = word.opens_sentence and lexicon.is_common(line.bare_at(at + 1))
    return word.bare in TITLES or (not lexicon.is_known(word.bare) and (is_subject or word.is_possessive))


def is_joined(line: Reading, at: int) -> bool:
    """Whether the word is part of a longer name, as in "Anne-Marie" or "tom_baker"."""
    word = line.words[at]
    for gap, other in ((word.before, at - 1), (word.after, at + 1)):
        if gap in ("_", "-") and line.bare_at(other):
            pair = (word, line.words[other])
            if gap == "_" or all(each.is_capitalised and lexicon.is_given_name(each.bare) for each in pair):
                return True
    return False


def _places_of(part: Word, line: Reading) -> dict[int, Hold]:
    is_joined_too = {part.before, part.after} & {"-", "_"}
    exact = [at for at in line.places.get(part.bare, ()) if is_joined_too or not is_joined(line, at)]
    respelt = [at for at, word in enumerate(line.words) if word.bare != part.bare and _is_respelt(part, word)]
    return dict.fromkeys(respelt, Hold.DOUBTFUL) | dict.fromkeys(exact, Hold.CERTAIN)


def _alone(line: Reading, at: int, hold: Hold) -> Hold:
    """Lowers the hold where the word here is also a common one, and may not be used as a name."""
    word = line.words[at]
    is_common = lexicon.is_common(word.bare) or (
        word.written.islower()
        and lexicon.is_given_name(word.bare)
        and line.bare_at(at - 1) in ("a", "an", "the")
    )
    if hold < Hold.CERTAIN or not is_common or word.is_possessive:
        return hold
    if not word.is_capitalised or line.text.isupper():
        return Hold.AMBIGUOUS
    if not word.opens_sentence or word.after != " " or at + 1 == len(line.words):
        is_month = word.bare in ("april", "may", "june") and line.bare_at(at - 1) in ("in", "since", "until")
        return Hold.AMBIGUOUS if is_month else Hold.CERTAIN
    # A capital says nothing at the start of a sentence, but the next word does: "Mark the", "Mark pays".
    following = line.words[at + 1]
    if following.bare in _OBJECTS:
        return Hold.ABSENT
    is_verb = len(lexicon.forms(following.bare)) > 1 and not following.bare.endswith(("ing", "have"))
    is_plural = following.bare.endswith("s") and line.bare_at(at + 2) in ("are", "were", "have")
    if word.bare in ("will", "may") and not is_verb and following.written.islower():
        return Hold.AMBIGUOUS if following.bare in words.STOP_WORDS - {"have"} else Hold.ABSENT
    if following.is_capitalised or following.bare in _FOLLOW_A_SUBJECT or (is_verb and not is_plural):
        return Hold.CERTAIN
    return Hold.AMBIGUOUS


def _is_proper(word: Word) -> bool:
    if not word.is_capitalised or word.bare in words.STOP_WORDS:
        return False
    is_name = word.bare in TITLES or lexicon.is_given_name(word.bare) or not lexicon.is_common(word.bare)
    return is_name or not word.opens_sentence


def _is_respelt(ours: Word, theirs: Word) -> bool:
    """The same name in another script, or with an umlaut spelt out or a consonant doubled."""
    if theirs.written[0].islower() or words.is_unspaced(theirs.bare):
        return False
    if ours.is_possessive and theirs.bare == f"{ours.bare}s":  # "Crohn's", "Crohns"
        return True
    if ours.bare.isascii() and theirs.bare.isascii():
        plain = [regex.sub(r"(?<=[aou])e(?=.)|([^aeiou])(?=\1)", "", word.bare) for word in (ours, theirs)]
        return len(ours.bare) > 4 and plain[0] == plain[1]
    if ours.bare.isascii() == theirs.bare.isascii():
        return False
    one, other = (anyascii(word.bare).lower().replace("x", "ks") for word in (ours, theirs))
    if theirs.is_capitalised:
        return abs(len(one) - len(other)) < 2 and SequenceMatcher(None, one, other).ratio() >= 0.8
    # Scripts without capitals, such as Arabic and Hebrew, mostly leave out the vowels.
    consonants = [regex.sub(r"[^a-z]|[aeiouwy]|(.)(?=\1)", "", each) for each in (one, other)]
    return len(consonants[0]) > 2 and consonants[0] == consonants[1]
