"""Whether each of some texts states a concept: by its words first, then by meaning."""

from collections.abc import Callable, Sequence

from memory.language import framing, hub, meaning
from memory.language.concepts import Concept
from memory.language.framing import NameQuestion, Question
from memory.language.reading import Hold, Reading
from memory.language.verdicts import UNRELATED, Match, Verdict

# In log odds. A missed leak costs more than a line listed in vain, so listing starts well below even.
LIKELY_FROM, POSSIBLE_FROM = -0.1, -2.4
PERSON_FROM, PERHAPS_PERSON_FROM = 4.0, 2.0
PORTION = 250

Progress = Callable[[int, int], None]

LIKELY = Verdict(Match.LIKELY, "Seems to say the same in other words, or in another language.")
POSSIBLE = Verdict(Match.POSSIBLE, "Is close in meaning, and may give the fact away.")
UNSURE_WHOSE = Verdict(Match.POSSIBLE, "Seems to say the same, but perhaps of somebody or something else.")
UNEXAMINED = Verdict(
    Match.POSSIBLE, "Was not examined for meaning, because a language model could not be loaded."
)


class Matcher:
    """A verdict depends on the concept and that one text alone, so asking twice cannot talk a leak away.

    Verdicts are remembered, and looking again at a subject costs only its new lines.
    """

    def __init__(self, concept: Concept) -> None:
        self.concept = concept
        self.meaning = meaning.Meaning()
        self.known: dict[str, Verdict] = {}
        self.progress: Progress = lambda done, total: None
        self._has_models = True

    def is_named_in(self, text: str) -> bool:
        """By words alone."""
        return self.concept.hold(Reading(text)) == Hold.CERTAIN

    def verdicts(self, texts: Sequence[str]) -> list[Verdict]:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        for start in range(0, len(new), PORTION):
            self._judge(new[start : start + PORTION])
            self.progress(min(start + PORTION, len(new)), len(new))
        return [self.known[text] for text in texts]

    def _judge(self, texts: list[str]) -> None:
        framed = {text: framing.frame(self.concept, Reading(text)) for text in texts}
        self.known |= {
            text: each if isinstance(each, Verdict) else UNEXAMINED for text, each in framed.items()
        }
        if not self._has_models:
            return
        names = [(each, text) for text, each in framed.items() if isinstance(each, NameQuestion)]
        asked = [(each, text) for text, each in framed.items() if isinstance(each, Question)]
        try:
            as_people = meaning.as_a_person([(each.name, text) for each, text in names])
            self.known |= {
                text: _of_name(each, odds) for (each, text), odds in zip(names, as_people, strict=True)
            }
            found = self.meaning.odds(asked)
            self.known |= {
                text: _of_meaning(each, odds) for (each, text), odds in zip(asked, found, strict=True)
            }
        except hub.ModelError:
            self._has_models = False


def _of_name(question: NameQuestion, odds: float) -> Verdict:
    if odds >= PERSON_FROM:
        return framing.ALL_WORDS
    return (
        framing.NEAR_WORDS if question.is_capitalised and odds >= PERHAPS_PERSON_FROM else question.otherwise
    )


def _of_meaning(question: Question, odds: float) -> Verdict:
    if odds >= LIKELY_FROM:
        return LIKELY if question.cap == Match.LIKELY else UNSURE_WHOSE
    if question.floor != UNRELATED:
        return question.floor
    return POSSIBLE if odds >= POSSIBLE_FROM else UNRELATED
