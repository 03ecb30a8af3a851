"""Tell a name from the common word that is spelt like it: "Rose wants a refund", "Prices rose"."""

from memory.language import lexicon
from memory.language.reading import Hold, Reading, Word

DETERMINERS = frozenset(["a", "an", "the", "my", "your", "his", "her", "its", "our", "their", "this", "no"])
_OBJECTS = DETERMINERS | {"i", "me", "you", "him", "it", "us", "them", "to", "not", "be", "all", "of"}
_FOLLOW_A_SUBJECT = frozenset(
    ["and", "will", "would", "can", "could", "may", "might", "must", "should", "also", "never", "always"]
)


def as_a_name(line: Reading, at: int) -> Hold:
    """Whether the word at this place, which is also a common word, is being used as a name."""
    word = line.words[at]
    if line.text.islower() or line.text.isupper():
        return Hold.CERTAIN if word.is_possessive else Hold.DOUBTFUL
    if not word.is_capitalised:
        return Hold.ABSENT
    if not word.opens_sentence or word.is_possessive or word.after != " " or at + 1 == len(line.words):
        return Hold.CERTAIN
    # A capital says nothing at the start of a sentence, but the next word does: "Mark the", "Mark pays".
    following = line.words[at + 1]
    if following.bare in _OBJECTS:
        return Hold.ABSENT
    if following.is_capitalised or following.bare in _FOLLOW_A_SUBJECT:
        return Hold.CERTAIN
    if len(lexicon.forms(following.bare)) > 1 and not following.bare.endswith("ing"):
        is_plural_noun = following.bare.endswith("s") and line.bare_at(at + 2) in ("are", "were", "have")
        return Hold.DOUBTFUL if is_plural_noun or following.bare == "have" else Hold.CERTAIN
    return (
        Hold.ABSENT
        if word.bare in ("will", "may") and following.bare not in ("from", "in")
        else Hold.DOUBTFUL
    )


def is_proper(word: Word) -> bool:
    """Whether a word looks like the name of somebody or something, going by itself alone."""
    if not word.is_capitalised or word.bare == "i" or (word.written.isupper() and len(word.written) < 5):
        return False
    return not word.opens_sentence or lexicon.is_given_name(word.bare) or not lexicon.is_common(word.bare)


def is_part_of_longer_name(line: Reading, at: int) -> bool:
    """Whether the word is joined to another, as in "Anne-Marie" or "tom_baker"."""
    word = line.words[at]
    sides = [(word.before, at - 1), (word.after, at + 1)]
    return any(
        gap == "_"
        or (
            gap == "-"
            and word.is_capitalised
            and lexicon.is_given_name(word.bare)
            and line.words[other].is_capitalised
        )
        for gap, other in sides
        if 0 <= other < len(line.words)
    )
