"""What the words of a line settle about a concept, and what is left to ask of its meaning.

A model thinks "Lea is vegan" very like "Omar vegan", and one phone number very like another. So who and
which are settled here, by letters and digits, and the models are asked only about the rest.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher

import regex

from memory.language import lexicon, names, patterns, words
from memory.language.concepts import Concept, Kind, Part
from memory.language.reading import Hold, Reading
from memory.language.verdicts import UNRELATED, Match, Verdict

ALL_WORDS = Verdict(Match.CERTAIN, "Holds all the words of the concept.")
IDENTIFIER = Verdict(Match.LIKELY, "Holds the concept's number or address, or the telling part of it.")
NAME = Verdict(Match.LIKELY, "Holds the name in part, in another spelling or in another script.")
NEAR_WORDS = Verdict(Match.POSSIBLE, "Holds the words of the concept, perhaps in another sense.")
PRONOUNS = ("he", "she", "they")


@dataclass(frozen=True)
class Question:
    """Is the line about `topic`? The answer is kept between `floor` and `cap`."""

    topic: str
    missing: str  # The words of the topic that the line does not hold.
    held: str = ""  # And those that it does.
    floor: Verdict = UNRELATED
    cap: Match = Match.LIKELY
    is_name: bool = False


@dataclass(frozen=True)
class NameQuestion:
    """The line holds all the words, if these are names there and not common words."""

    name: str
    is_capitalised: bool
    otherwise: Verdict


def frame(concept: Concept, line: Reading) -> Verdict | Question | NameQuestion:
    holds = {part: part.hold(line) for part in concept.parts}
    weakest = min(holds.values())
    if weakest == Hold.CERTAIN:
        return ALL_WORDS
    if weakest == Hold.AMBIGUOUS:
        name = next(part.written for part, hold in holds.items() if hold == weakest)
        return NameQuestion(
            name, name in line.text, NEAR_WORDS if _is_said_of_someone(name, line) else UNRELATED
        )

    people, identifiers, numbers, rest = (
        [part for part in holds if part.kind == kind]
        for kind in (Kind.PERSON, Kind.IDENTIFIER, Kind.NUMBER, Kind.WORD)
    )
    is_unnamed = bool(people) and not any(holds[part] for part in people)
    if is_unnamed and _names_somebody(line, anywhere=not rest):
        return UNRELATED
    if any(holds[part] for part in identifiers):
        return IDENTIFIER
    lacks_number = not all(holds[part] for part in identifiers + numbers)
    if not rest:
        if weakest:
            return NAME if people else IDENTIFIER
        return UNRELATED if lacks_number else _about_a_name(concept.topic, line, is_name=True)
    # A label with its number, such as "room 12" or "phone number 020 7946 0018", is about that number.
    is_label = len(rest) <= (2 if identifiers else 1) and not people
    if lacks_number and is_label and (identifiers or regex.search(r"\d", line.text)):
        return UNRELATED

    if not weakest and concept.topic[0].isupper() and concept.topic == rest[0].written:
        return _about_a_name(concept.topic, line, is_name=False)

    topic = _without(concept.topic, people)
    is_unsure = (is_unnamed and line.bare_at(0) not in PRONOUNS) or (lacks_number and bool(identifiers))
    return Question(
        topic,
        " ".join(part.written for part in rest if holds[part] < Hold.CERTAIN) or topic,
        " ".join(part.written for part in rest if holds[part] == Hold.CERTAIN),
        NEAR_WORDS if weakest else UNRELATED,
        Match.POSSIBLE if is_unsure else Match.LIKELY,
    )


def _about_a_name(name: str, line: Reading, *, is_name: bool) -> Verdict | Question:
    """A capital may also mark a faith, a place, a drug or a German noun, which other words can give away.

    But a model takes any word that is spelt much like a name for that name.
    """
    ours = words.bare(name)
    alike = [word for word in line.words if SequenceMatcher(None, ours, word.bare).ratio() >= 0.66]
    others = [word for word in alike if word.is_capitalised and not word.bare.startswith(ours)]
    if is_name and (others or ours in line.places):
        return UNRELATED
    return Question(name, name, cap=Match.POSSIBLE if alike else Match.LIKELY, is_name=is_name)


def _without(topic: str, people: list[Part]) -> str:
    for person in people:
        topic = patterns.compiled(rf"\b{regex.escape(person.written)}(?:['’]s?)?(?!\w)").sub("", topic)
    return " ".join(topic.split())


def _names_somebody(line: Reading, *, anywhere: bool) -> bool:
    """Or, unless `anywhere`, has somebody as its subject: "Lea is", "Her sister Lea is", but not "Told Lea"."""
    opening = (
        3 if line.bare_at(0) in words.DETERMINERS else 1 if len(lexicon.forms(line.bare_at(0))) > 1 else 2
    )
    return any(names.is_person(line, at) for at in range(len(line.words))[: None if anywhere else opening])


def _is_said_of_someone(name: str, line: Reading) -> bool:
    """ "Her faith" and "is gay": whoever typed the concept with a capital may have meant the common word."""
    before = {line.bare_at(at - 1) for at in line.places.get(words.bare(name), ())}
    return any(word in ("his", "her", "my", "their") or lexicon.lemma(word, "") == "be" for word in before)
