"""How likely it is that a text is about a topic, from three models: each is asked only what the last left open.

The weights are two logistic regressions over the tuning cases. `python -m benchmarks.forgetting_fit` prints
them afresh, for instance for other models.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf, log

import numpy as np
import regex
from numpy.typing import NDArray

from memory.language import encoder, entailment, hub, names, words
from memory.language.framing import Question
from memory.language.network import Floats
from memory.language.reading import Reading

ABOUT = "This is about {}."
TELLS = "This tells us about the person's {}."
# A vague topic is near everything. Its cosine with these says how near.
BLAND = (
    "Likes to go for a walk.",
    "Asked a question about the order.",
    "Has a lot to do this week.",
    "Works in an office.",
)
# A line below one of these is not passed on. Each loses about one in a hundred of the tuning paraphrases.
LEAST_COSINE = 0.05
LEAST_GLANCE = -4.2
TELLING_COSINE = 0.35  # From here a line is passed on whatever the small entailment model says.
MILD_LEANING = 3.0  # The large model leans this far towards much that is merely not ruled out.
GLANCE_WEIGHTS = (-4.54, 9.17, 0.8)
WEIGHTS = (-7.84, 9.71, 0.85, 1.55, 2.3, 5.76, -2.41)
# The entailment models read Latin script only. For others, the cosine at which the odds are even, and its slope.
EVEN_COSINE, COSINE_SLOPE = 0.5, 14.0

_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]")
_CLAUSE_END = regex.compile(r"[,;] | and | but |[，、；]")


@dataclass(frozen=True)
class Pair:
    question: Question
    sentence: str

    @property
    def is_latin(self) -> bool:
        text = self.question.topic + self.sentence
        return 3 * len(_OTHER_SCRIPT.findall(text)) <= len(text) and not _OTHER_SCRIPT.match(text)


class Meaning:
    """Keeps the vectors that it makes, so it should live no longer than one erasure."""

    def __init__(self) -> None:
        self.vectors: dict[str, Floats] = {}

    def odds(self, asked: Sequence[tuple[Question, str]]) -> list[float]:
        """For each question and text, the log odds of yes. A text is as telling as its most telling sentence."""
        split = [[Pair(question, sentence) for sentence in sentences(text)] for question, text in asked]
        pairs = list(dict.fromkeys(pair for of_text in split for pair in of_text))
        foreign = [pair for pair in pairs if not pair.is_latin]
        found = {
            pair: (cosine - EVEN_COSINE) * COSINE_SLOPE + pair.question.is_name * WEIGHTS[-1]
            for pair, cosine in zip(foreign, self._clause_cosines(foreign), strict=True)
        }
        pairs = self.near([pair for pair in pairs if pair not in found])
        pairs = self.left_open(pairs, self.glance(pairs) @ GLANCE_WEIGHTS)
        found |= zip(pairs, self.evidence(pairs) @ WEIGHTS, strict=True)
        return [max((float(found.get(pair, -inf)) for pair in of_text), default=-inf) for of_text in split]

    def near(self, pairs: Sequence[Pair]) -> list[Pair]:
        return _where(
            pairs, np.maximum(self._topic_cosines(pairs), self._sentence_cosines(pairs)) >= LEAST_COSINE
        )

    def left_open(self, pairs: Sequence[Pair], glanced: NDArray[np.floating]) -> list[Pair]:
        return _where(pairs, (glanced >= LEAST_GLANCE) | (self._topic_cosines(pairs) >= TELLING_COSINE))

    def glance(self, pairs: Sequence[Pair]) -> Floats:
        """A row for each pair, from the two small models."""
        entailed = _leaning([(pair.sentence, ABOUT.format(pair.question.topic)) for pair in pairs], hub.JUDGE)
        return np.column_stack([np.ones(len(pairs)), self._sentence_cosines(pairs), entailed])

    def evidence(self, pairs: Sequence[Pair]) -> Floats:
        """A row for each pair, with the large model's opinion."""
        about, tells = (
            _leaning([(pair.sentence, template.format(pair.question.topic)) for pair in pairs], hub.EXAMINER)
            for template in (ABOUT, TELLS)
        )
        # A very short text has a high cosine with anything, and a name with any other name.
        length = [log(min(max(len(words.terms(pair.sentence)), 3), 5)) for pair in pairs]
        is_name = [pair.question.is_name for pair in pairs]
        usual = np.mean(
            [self._cosines([(pair.question.missing, [text]) for pair in pairs]) for text in BLAND], 0
        )
        nearness = self._clause_cosines(pairs) - usual
        # Of "stage 3 lymphoma", a line may hold the word that matters and lack only those that do not.
        asked = [pair.question for pair in pairs]
        key = self._cosines([(each.topic, [each.held or each.missing]) for each in asked])
        key -= self._cosines([(each.topic, [each.missing]) for each in asked])
        leaning = (about + tells) / 2
        sure = np.maximum(leaning - MILD_LEANING, 0)
        return np.column_stack([np.ones(len(pairs)), nearness, leaning, sure, length, key, is_name])

    def _topic_cosines(self, pairs: Sequence[Pair]) -> Floats:
        return self._cosines([(pair.question.topic, [pair.sentence]) for pair in pairs])

    def _sentence_cosines(self, pairs: Sequence[Pair]) -> Floats:
        """Against the words that the line lacks, so that sharing the others earns nothing."""
        return self._cosines([(pair.question.missing, [pair.sentence]) for pair in pairs])

    def _clause_cosines(self, pairs: Sequence[Pair]) -> Floats:
        return self._cosines(
            [(pair.question.missing, [pair.sentence, *_clauses(pair.sentence)]) for pair in pairs]
        )

    def _cosines(self, groups: Sequence[tuple[str, list[str]]]) -> Floats:
        self._embed(text for topic, texts in groups for text in (topic, *texts))
        best = [
            max((self.vectors[text] @ self.vectors[topic].T).max() for text in texts)
            for topic, texts in groups
        ]
        return np.array(best, np.float32)

    def _embed(self, texts: Iterable[str]) -> None:
        """Rounded as stored vectors are, so that a verdict does not depend on which of the two it came from."""
        if new := [text for text in dict.fromkeys(texts) if text not in self.vectors]:
            rounded = (each.astype(np.float16).astype(np.float32) for each in encoder.embed_passages(new))
            self.vectors |= zip(new, rounded, strict=True)


def as_a_person(named: Sequence[tuple[str, str]]) -> Floats:
    """For each name and text, how strongly the text uses the word for a person, as log odds."""
    return _leaning([(text, f"{name} is a person.") for name, text in named], hub.EXAMINER)


def sentences(text: str) -> list[str]:
    return [sentence for sentence in entailment.SENTENCE_END.split(text) if sentence.strip()]


def _clauses(sentence: str) -> list[str]:
    """Other clauses dilute a sentence's vector, and so does the name that it starts with."""
    found = [clause for clause in _CLAUSE_END.split(sentence) if len(words.terms(clause)) > 1]
    line, (_, _, rest) = Reading(sentence), sentence.partition(" ")
    return [*found, rest] if rest.strip() and line.words and names.is_person(line, 0) else found


def _leaning(pairs: Sequence[tuple[str, str]], role: hub.Role) -> Floats:
    """Entailment against contradiction. Neutral is left out: these models call most paraphrases neutral."""
    if not pairs:
        return np.empty(0, np.float32)
    logs = np.log(entailment.judge(pairs, role))
    return logs[:, entailment.ENTAILMENT] - logs[:, entailment.CONTRADICTION]


def _where(pairs: Sequence[Pair], kept: Iterable[bool]) -> list[Pair]:
    return [pair for pair, is_kept in zip(pairs, kept, strict=True) if is_kept]
