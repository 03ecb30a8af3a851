"""Pointing out the items of a copy that may be about somebody else. It is a prompt for a person, not a filter."""

from collections.abc import Iterable

import regex

from memory.language import lexicon, words
from memory.language.reading import Reading, Word

CONTACT = regex.compile(r"[^\s@]@[^\s@]+\.\p{L}|(?:\d[ ().-]{0,2}){9}")
TITLES = frozenset(["mr", "mrs", "ms", "miss", "dr", "prof"])
RELATION = regex.compile(
    r"(wife|husband|spouse|partner|ex|(girl|boy)?friend|fiancee?|(grand)?(mother|father|parent|son|daughter)"
    r"|mum|mom|dad|child(ren)?|kid|baby|brother|sister|sibling|aunt|uncle|cousin|niece|nephew|neighbou?r"
    r"|colleague|coworker|boss|manager|(flat|room)mate)s?"
)


def own_words(ids: Iterable[str]) -> frozenset[str]:
    """The words of the person's own id and contact, so that their own name raises no doubt."""
    return frozenset(words.bare(word) for text in ids for word in regex.findall(r"\p{L}+", text))


def doubt(text: str, own: frozenset[str]) -> str:
    """Why an officer should look at this text before it goes out, or nothing."""
    for word in Reading(text).words:
        if word.bare in own:
            continue
        if word.bare in TITLES or _may_be_a_name(word):
            return "May name somebody else."
        if RELATION.fullmatch(word.bare):
            return "May be about a relative or somebody else."
    return "Holds an address or a number that may be somebody else's." if CONTACT.search(text) else ""


def _may_be_a_name(word: Word) -> bool:
    """The dictionary knows places and months, and few surnames."""
    if not word.is_capitalised or word.is_acronym or len(word.bare) < 2:
        return False
    is_given = lexicon.is_usual_name if word.opens_sentence else lexicon.is_given_name
    return is_given(word.bare) or not (lexicon.is_known(word.bare) or lexicon.is_known(word.bare.title()))
