"""Text as words: folding, splitting, stop words and stems. Imports nothing from Django."""

import threading
import unicodedata
from itertools import pairwise

import regex
import Stemmer

from memory.idle import word_cache

# The closed word classes of English: determiners, pronouns, prepositions, conjunctions and auxiliaries.
STOP_WORDS = frozenset(
    regex.findall(
        r"\w+",
        """
        a an the this that these those each every either neither some any all both such no not nor
        i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
        she her hers herself it its itself they them their theirs themselves who whom whose which what
        when where why how there here anything everything something
        about above after against among as at before below between by down during for from in into of off
        on onto out over per since than through to under until up upon via with within without
        and or but if because so while whether though although then also too very just
        am is are was were be been being have has had having do does did doing
        will would shall should can could may might must
        """,
    )
)

DETERMINERS = frozenset(["a", "an", "the", "my", "your", "his", "her", "its", "our", "their", "this", "no"])

# Scripts that put no space between words. Korean does, but joins its particles to them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
WORD = regex.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:['’ʼ](?i:s|t|d|m|re|ve|ll)(?!{_LETTER}))?", regex.V1)
_ANY_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_CLITIC = regex.compile(r"n['’ʼ]t$|['’ʼ](?:s|t|d|m|re|ve|ll)$")
_INVISIBLE = regex.compile(r"[\p{Cf}--\u200b]", regex.V1)
# Accents of Latin, Greek and Cyrillic, and the optional vowel marks of Hebrew and Arabic.
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0655\u0640]")
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_CONTRACTED = {"can't": "can", "won't": "will", "shan't": "shall"}

_stemmers = threading.local()  # A Stemmer must not be shared between threads.


def normal(text: str) -> str:
    """The text with one spelling for each character, and without invisible ones. Case and accents stay."""
    return text if text.isascii() else unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))


def fold(text: str) -> str:
    """The text without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", normal(text).casefold()))
    return unicodedata.normalize("NFC", bare.translate(_UNDECOMPOSED))


def bare(word: str) -> str:
    """A folded word without its possessive or contraction: "RENÉE's" gives "renee"."""
    folded = fold(word).replace("’", "'")
    return _CONTRACTED.get(folded) or _CLITIC.sub("", folded) or folded


def is_unspaced(word: str) -> bool:
    """Whether this is a run of a script such as Chinese, which may hold several words."""
    return not word.isascii() and _ANY_UNSPACED.match(word) is not None


def stem(word: str) -> str:
    """The Snowball stem of a bare word, which "adopts", "adopted" and "adoption" share."""
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(word))


def terms(text: str, *, cached: bool = True) -> list[str]:
    """What a search index holds for a text, in order and with repeats: the stems of its content words.

    A run of an unspaced script gives each character and each pair of neighbours. Such a run can be a whole
    sentence, so it is never cached.
    """
    if not cached or (not text.isascii() and _ANY_UNSPACED.search(text)):
        return [term for piece in text.split() for term in _terms_of(piece)]
    return [term for piece in text.split() for term in _cached_terms(piece)]


def _terms_of(piece: str) -> tuple[str, ...]:
    found: list[str] = []
    for word in map(bare, WORD.findall(normal(piece))):
        if is_unspaced(word):
            found += [*word, *map("".join, pairwise(word))]
        elif word not in STOP_WORDS:
            found.append(stem(word))
    return tuple(found)


_cached_terms = word_cache(200_000)(_terms_of)
