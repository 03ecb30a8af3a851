"""Weigh questions against a state and some lines, with the frozen models.

Each line is read alone and beside the state, and the strongest evidence counts: read all together,
lines drown one another. The constants are rounded from trials; docs/decisions.md has the results.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory.decisions.phrasing import as_statement, opposite
from memory.decisions.shapes import Question
from memory.language import encoder, entailment
from memory.language.entailment import CONTRADICTION, ENTAILMENT
from memory.language.network import Floats

EXCERPT_CHARACTERS = 240  # Of a longer state or line, the parts nearest the question are read.
RELATED = 0.2  # The cosine from which a line touches the state or a question.
SAME_TOPIC = 0.5  # The cosine from which one line can take back another.
FLOOR = 1e-4


@dataclass(frozen=True)
class Reading:
    """What the frozen models make of one question."""

    logits: Floats  # One for each option; for a statement, those of true and false.
    evidence: Floats  # How strongly the lines alone speak for each of these, from 0 to 1.


def probabilities(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


class Reader:
    """Reads for one state. It remembers the models' outputs, so a comparison repeats no work."""

    def __init__(self, state: str) -> None:
        self.state = state.strip()
        self._vectors: dict[str, Floats] = {}
        self._judged: dict[tuple[str, str], Floats] = {}

    def vector(self, text: str) -> Floats:
        if text not in self._vectors:
            self._vectors[text] = encoder.embed([text])[0]
        return self._vectors[text]

    def touches(self, line: str, question: Question) -> bool:
        """Whether the line is close to the state or the question, or says something about the answer."""
        about = [text for text in (self.state, question.text, *question.options) if text]
        return max(self.cosine(line, text) for text in about) >= RELATED or bool(
            self.read(question, [line]).evidence.max() > 0.25
        )

    def read(self, question: Question, lines: Sequence[str]) -> Reading:
        """`lines` come oldest first."""
        lines = [self._excerpt(line, question.text) for line in lines]
        answers = [option.casefold() for option in question.options]
        if not answers:
            return self._read_statement(as_statement(question.text), lines)
        for pair in (["yes", "no"], ["true", "false"]):
            if sorted(answers, reverse=True) == pair:
                reading, order = self.read(Question(question.text), lines), [pair.index(a) for a in answers]
                return Reading(reading.logits[order], reading.evidence[order])
        return self._read_choice(question, lines)

    def _read_statement(self, statement: str, lines: Sequence[str]) -> Reading:
        from_state, from_lines = self._support(statement, lines)
        support = max(from_state, from_lines)
        if reverse := opposite(statement):
            # A proposal starts at even odds. Little evidence against it is needed, as the models give
            # unrelated text next to none, and acting wrongly usually costs more than holding back.
            state_objects, lines_object = self._support(reverse, lines)
            against = max(state_objects - 0.01, lines_object - 0.01, 0)
            chance = (1 + support) / 2 * (1 - against / (against + 0.05))
        else:
            # A fact needs evidence. The model is shy of it: it gives true paraphrases 0.3 and up,
            # and all else under 0.05.
            lines_object = 0
            odds = 3.5 * (support / (1 - support + FLOOR)) ** 1.15
            chance = min(odds / (1 + odds), 0.99)
        logits = np.log(np.array([chance, 1 - chance], np.float32) + FLOOR)
        return Reading(logits, np.array([from_lines, lines_object], np.float32))

    def _read_choice(self, question: Question, lines: Sequence[str]) -> Reading:
        context = self._excerpt(self.state, question.text)
        premises = [text for text in (context, *lines) if text]
        premises += [f"{line} {context}" for line in lines if context]
        logits, evidence = np.zeros((2, len(question.options)), np.float32)
        for number, option in enumerate(question.options if premises else ()):
            claim = f"{question.text} {option}."
            judged = np.log(self._judge(premises, claim) + FLOOR)
            closeness = max(self.cosine(text, option) for text in (context, *lines) if text)
            # The premise that tells options apart is the one that entails or contradicts the most.
            odds = judged[:, ENTAILMENT] - judged[:, CONTRADICTION]
            logits[number] = 0.25 * odds.mean() + 0.5 * judged[:, ENTAILMENT].max() + 3 * closeness
            evidence[number] = self._support(claim, lines)[1]
            if opposite(question.text):
                logits[number] -= 6 * max(self._support(f"We should avoid {option}.", lines))
        return Reading(logits, evidence)

    def _support(self, statement: str, lines: Sequence[str]) -> tuple[float, float]:
        """How strongly the state entails the statement, and how strongly the best line does."""
        context = self._excerpt(self.state, statement)
        from_state = float(self._judge([context], statement)[0, ENTAILMENT]) if context else 0.0
        support = self._judge(lines, statement)[:, ENTAILMENT]
        if context:
            for template in ("{line} {context}", "{context} {line}"):
                joined = [template.format(line=line, context=context) for line in lines]
                # A line is credited only with what it adds to the state.
                gain = self._judge(joined, statement)[:, ENTAILMENT] - from_state
                support = np.maximum(support, gain)
        for number in np.flatnonzero(support > 0.05).tolist():
            support[number] *= 1 - self._taken_back(lines[number], lines[number + 1 :], statement)
        return from_state, float(support.max(initial=0))

    def _taken_back(self, line: str, newer: Sequence[str], statement: str) -> float:
        """How surely a newer line on the same topic contradicts both this line and the statement."""
        rivals = [rival for rival in newer if self.cosine(rival, line) >= SAME_TOPIC]
        both = np.minimum(self._judge(rivals, line), self._judge(rivals, statement))[:, CONTRADICTION]
        return float(both[both > 0.9].max(initial=0))

    def _excerpt(self, text: str, question: str) -> str:
        """A short text whole. Of a long one, the sentences nearest the question, in their own order."""
        if len(text) <= EXCERPT_CHARACTERS:
            return text
        sentences = entailment.SENTENCE_END.split(text)
        parts = list(
            dict.fromkeys(part for each in sentences for part in textwrap.wrap(each, EXCERPT_CHARACTERS))
        )
        new = [part for part in parts if part not in self._vectors]
        self._vectors.update(zip(new, encoder.embed(new), strict=True))
        chosen, room = set(), EXCERPT_CHARACTERS
        for part in sorted(parts, key=lambda part: -self.cosine(part, question)):
            if len(part) <= room:
                chosen.add(part)
                room -= len(part) + 1
        return " ".join(part for part in parts if part in chosen)

    def cosine(self, one: str, other: str) -> float:
        return float(self.vector(one) @ self.vector(other))

    def _judge(self, premises: Sequence[str], hypothesis: str) -> Floats:
        pairs = [(premise, hypothesis) for premise in premises]
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._judged]:
            self._judged.update(zip(new, entailment.judge(new), strict=True))
        return np.array([self._judged[pair] for pair in pairs], np.float32).reshape(-1, 3)
