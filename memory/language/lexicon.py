"""What a dictionary knows of an English word: its base forms, and whether it is a given name."""

from functools import cache

from memory.idle import word_cache
from memory.language import words


def is_common(word: str) -> bool:
    """Whether the dictionary has this bare word in lower case."""
    return lemma(word, "").islower()


def lemma(word: str, otherwise: str) -> str:
    return str(_dictionary().get(word, otherwise))


def forms(word: str) -> frozenset[str]:
    """A bare word and what it may be an inflection of. Two forms of one word have one of these in common.

    Stems would not do: "Renee" and "René" share one, and so do "organ" and "organic".
    """
    return frozenset([word]) if words.is_unspaced(word) else _forms(word)  # Such a run can be a sentence.


@word_cache(50_000)
def _forms(word: str) -> frozenset[str]:
    found = {word, lemma(word, word).lower()}
    for ending, replacements in (("ing", ("", "e")), ("ed", ("", "e")), ("ves", ("f", "fe"))):
        root = word.removesuffix(ending)
        if root != word:
            bases = [root + replacement for replacement in replacements] + [root[:-1]]
            found |= {
                b for b in bases if is_common(b) and (words.stem(b) == words.stem(word) or "f" in b[-2:])
            }
    if word.endswith("s") and len(word) > 4 and not is_known(word) and not is_given_name(word):
        found.add(word[:-1])
    return frozenset(found)


def is_known(word: str) -> bool:
    return bool(lemma(word, ""))


def is_given_name(word: str) -> bool:
    return word in _given_names()


def is_usual_name(word: str) -> bool:
    """Whether a word that starts a phrase is more likely a given name than anything else."""
    return word in _usual_names() or (is_given_name(word) and not is_common(word))


def may_follow_a_given_name(word: str) -> bool:
    """True of "Baker" and "Okafor", but not of "Muslim"."""
    from faker.providers.person.en_US import Provider

    return word.title() in Provider.last_names or is_given_name(word) or len(word) == 1 or not is_known(word)


@cache
def _dictionary() -> dict[str, str]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")  # type: ignore[return-value]


@cache
def _given_names() -> frozenset[str]:
    from faker.providers.person.en import Provider

    return frozenset(map(words.fold, Provider.first_names))


@cache
def _usual_names() -> frozenset[str]:
    from faker.providers.person.en_US import Provider

    return frozenset(map(words.fold, Provider.first_names))
