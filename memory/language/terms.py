"""Finding an ordinary word of a concept in a line, whole and in any of its forms."""

from dataclasses import dataclass

import regex
from anyascii import anyascii

from memory.language import lexicon, names, patterns, words
from memory.language.reading import Hold, Reading, Word

_VERB_ENDINGS = ("ed", "ing")
_ARTICLES = ("a", "an", "the")


@dataclass(frozen=True)
class Term:
    word: Word

    def hold(self, line: Reading) -> Hold:
        ours = lexicon.forms(self.word.bare)
        found = (at for bare, places in line.places.items() if ours & lexicon.forms(bare) for at in places)
        return max((self._hold_at(line, at) for at in found), default=Hold.ABSENT)

    def _hold_at(self, line: Reading, at: int) -> Hold:
        ours, theirs = self.word, line.words[at]
        may_be_name = lexicon.is_given_name(ours.bare)
        if names.is_joined(line, at) and not {ours.before, ours.after} & {"-", "_"}:
            return Hold.ABSENT if may_be_name else Hold.DOUBTFUL
        if ours.bare.isdigit():
            is_cut = _is_part_of_number(line, at) and not {ours.before, ours.after} & {".", ","}
            return Hold.ABSENT if is_cut else Hold.CERTAIN
        if ours.is_acronym and not theirs.written.startswith(ours.written):  # "AIDS", "hearing aids"
            if ours.bare in words.STOP_WORDS or ours.bare != theirs.bare:
                return Hold.ABSENT
            return Hold.DOUBTFUL if lexicon.is_common(ours.bare) or len(ours.bare) < 3 else Hold.CERTAIN
        if ours.bare == theirs.bare:
            return Hold.CERTAIN
        if may_be_name and theirs.is_capitalised and not theirs.opens_sentence:
            return Hold.ABSENT  # "Roberts" is not the plural of "robert".
        # A verb and the noun that it shares a root with can be far apart: "was fired", "a fire".
        is_verb = ours.bare.endswith(_VERB_ENDINGS) and not theirs.bare.endswith((*_VERB_ENDINGS, "s"))
        return Hold.DOUBTFUL if is_verb and line.bare_at(at - 1) in _ARTICLES else Hold.CERTAIN


@dataclass(frozen=True)
class Run:
    """Text in a script without spaces, where any stretch may be a word."""

    folded: str

    def hold(self, line: Reading) -> Hold:
        if self.folded not in line.folded:
            romanised = regex.findall("[A-Z][a-z]+", anyascii(self.folded))
            spelt = rf"(?i)\b{' ?'.join(romanised)}\b"
            is_romanised = len(romanised) > 1 and patterns.compiled(spelt).search(line.text)
            return Hold.DOUBTFUL if is_romanised else Hold.ABSENT
        # Where the script itself shows that the word goes on, as in トム and トムソン, it may be another.
        kana = r"[\p{Katakana}ー]"
        whole = rf"(?<!\p{{Hangul}}|{kana}(?={kana})){self.folded}(?!(?<={kana}){kana})"
        return Hold.CERTAIN if patterns.compiled(whole).search(line.folded) else Hold.DOUBTFUL


def _is_part_of_number(line: Reading, at: int) -> bool:
    """As 12 is of 12.5 and of 12,000."""
    word = line.words[at]
    sides = ((word.before, at - 1), (word.after, at + 1))
    return any(gap in (".", ",") and line.bare_at(other).isdigit() for gap, other in sides)
