"""Whether each of some texts states a concept: by its words first, then by meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from memory.language import encoder
from memory.language.concepts import Concept
from memory.language.reading import Hold, Reading


class Match(IntEnum):
    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    CERTAIN = 3


@dataclass(frozen=True)
class Verdict:
    match: Match
    why: str = ""


class Matcher:
    """Remembers its verdicts, so that looking again at a subject costs only its new lines."""

    def __init__(self, concept: Concept) -> None:
        self.concept = concept
        self.known: dict[str, Verdict] = {}

    def is_named_in(self, text: str) -> bool:
        """By words alone."""
        return self.concept.hold(Reading(text)) >= Hold.INFLECTED

    def verdicts(self, texts: Sequence[str]) -> list[Verdict]:
        if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
            topic, *vectors = encoder.embed([self.concept.topic, *new])
            for text, vector in zip(new, vectors, strict=True):
                hold = self.concept.hold(Reading(text))
                if hold >= Hold.INFLECTED:
                    self.known[text] = Verdict(Match.CERTAIN, "Holds all the words of the concept.")
                elif hold or topic @ vector > 0.4:
                    self.known[text] = Verdict(Match.LIKELY, "Seems to say the same in other words.")
                else:
                    self.known[text] = Verdict(Match.NONE)
        return [self.known[text] for text in texts]
