"""Weigh questions against a state and some lines, with the frozen models.

Each line is read alone and beside the state, and the strongest evidence counts: read all together,
lines drown one another. The constants are rounded from trials; docs/decisions.md has the results.
"""

import math
import textwrap
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memory.decisions.phrasing import answered, as_statement, opposite, predicate
from memory.decisions.shapes import Question
from memory.language import encoder, entailment, hub, words
from memory.language.entailment import CONTRADICTION, ENTAILMENT
from memory.language.network import Floats

EXCERPT_CHARACTERS = 240  # Of a longer state or line, the parts nearest the question are read.
RELATED = 0.2  # The cosine from which a line touches the state or a question.
SAME_TOPIC = 0.5  # The cosine from which one line can take back another.
SHYNESS = {hub.JUDGE: 1.75, hub.EXAMINER: 0.75}  # Log odds by which each underrates a true paraphrase.
DOUBT = 0.08, 0.97
SECOND_OPINIONS = 2  # For each statement.
WARNING = 0.8  # The examiner's probability of contradiction from which a line warns against an option.
FLOOR = 1e-3
SUREST = 0.995
SILENT = -5.0  # The judge's log odds for a text that says nothing of the matter.


class OutOfTime(Exception):
    """A reader has passed its deadline."""


@dataclass(frozen=True)
class Reading:
    """What the frozen models make of one question."""

    logits: Floats  # One for each option; for a statement, those of true and false.
    evidence: Floats  # How strongly the lines alone speak for each of these, from 0 to 1.


def probabilities(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def _log_odds(chances: Floats) -> Floats:
    odds: Floats = np.log((chances + FLOOR) / (1 - chances + FLOOR))
    return odds


class Reader:
    """Reads for one state. It remembers the models' outputs, so a comparison repeats no work."""

    def __init__(self, state: str, deadline: float = math.inf) -> None:
        self.state = state.strip()
        self._deadline = deadline  # By `time.monotonic`.
        self._vectors: dict[str, Floats] = {}
        self._judged: dict[hub.Role, dict[tuple[str, str], Floats]] = defaultdict(dict)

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
        state = self._excerpt(self.state, question.text)
        answers = [option.casefold() for option in question.options]
        for pair in (["yes", "no"], ["true", "false"]):
            if sorted(answers, reverse=True) == pair:
                reading, order = self.read(Question(question.text), lines), [pair.index(a) for a in answers]
                return Reading(reading.logits[order], reading.evidence[order])
        if answers:
            return self._read_choice(question, state, lines)
        statement = as_statement(question.text)
        if reverse := opposite(statement):
            chance, evidence = self._read_proposal(statement, reverse, state, lines)
        else:
            chance, evidence = self._read_fact(statement, state, lines)
        chance = min(max(chance, 1 - SUREST), SUREST)
        return Reading(np.log(np.array([chance, 1 - chance], np.float32)), np.array(evidence, np.float32))

    def _read_fact(self, statement: str, state: str, lines: Sequence[str]) -> tuple[float, list[float]]:
        """A fact needs evidence: with none, its probability is near 0.

        Where the judge is in doubt, the larger model reads the same text and its word stands.
        """
        from_state = float(self._entails([state], statement)[0]) if state else 0.0
        if DOUBT[0] < from_state < DOUBT[1]:
            from_state = float(self._entails([state], statement, hub.EXAMINER)[0])
        support = self._says(statement, state, lines, hub.JUDGE)
        doubtful = [
            n for n in np.argsort(-support)[:SECOND_OPINIONS].tolist() if DOUBT[0] < support[n] < DOUBT[1]
        ]
        if doubtful:
            support[doubtful] = self._says(statement, state, [lines[n] for n in doubtful], hub.EXAMINER)
        from_lines = self._strongest(support, lines, statement)
        return max(from_lines, from_state), [from_lines, 0]

    def _says(self, statement: str, state: str, lines: Sequence[str], role: hub.Role) -> Floats:
        """For each line, the probability that it states the fact."""
        claim = predicate(statement)  # Lines seldom name their subject: "Takes lithium."
        odds = 0.35 * _log_odds(self._entails(lines, claim, role))
        odds += 0.65 * _log_odds(self._beside(state, lines, statement, role))
        if state:  # A line gets no credit for what the state says anyway.
            odds -= 0.3 * np.maximum(_log_odds(self._entails([state], statement, role)) - SILENT, 0)
        claimed = set(words.terms(claim))
        for number, line in enumerate(lines):
            shared = len(claimed.intersection(words.terms(line))) / max(len(claimed), 1)
            # The judge sees "opted out" in "closed a ticket". A line must also be about the matter.
            closeness = max(self.cosine(line, text) for text in (claim, state) if text)
            odds[number] += SHYNESS[role] + shared - 3 * max(1 - 2 * closeness - shared, 0)
        chances: Floats = 1 / (1 + np.exp(-odds))
        return chances

    def _read_proposal(
        self, statement: str, reverse: str, state: str, lines: Sequence[str]
    ) -> tuple[float, list[float]]:
        """What "should" be done starts at even odds.

        Little evidence against it is needed: the judge gives unrelated text next to none, and acting
        wrongly usually costs more than holding back.
        """
        state_for, lines_for = self._support(statement, state, lines)
        state_against, lines_against = self._support(reverse, state, lines)
        against = max(state_against, lines_against, 0.01) - 0.01
        veto = against / (against + 0.05 + 0.25 * lines_for)
        return (1 + max(state_for, lines_for)) / 2 * (1 - veto), [lines_for, lines_against]

    def _read_choice(self, question: Question, state: str, lines: Sequence[str]) -> Reading:
        texts = [text for text in (state, *lines) if text]
        premises = texts + [f"{line} {state}" for line in lines if state]
        logits, evidence = np.zeros((2, len(question.options)), np.float32)
        for number, option in enumerate(question.options if texts else ()):
            claim = answered(question.text, option)
            for hypothesis in (claim, option):
                judged = np.log(self._judge(premises, hypothesis) + FLOOR)
                logits[number] += 0.1 * (judged[:, ENTAILMENT] - judged[:, CONTRADICTION]).mean()
                logits[number] += 0.25 * judged[:, ENTAILMENT].max()
            logits[number] += 2 * max(self.cosine(text, option) for text in texts)
            evidence[number] = self._entails(lines, claim).max(initial=0)
            if reverse := opposite(claim):
                logits[number] += 2 * math.log(self._read_proposal(claim, reverse, state, lines)[0] + FLOOR)
            logits[number] += 2 * math.log(1 - self._warning(option, claim, lines) + FLOOR)
        return Reading(logits, evidence)

    def _warning(self, option: str, claim: str, lines: Sequence[str]) -> float:
        """How surely a line that names the option speaks against it. The judge takes any mention for support."""
        named = set(words.terms(option))
        naming = [line for line in lines if named.intersection(words.terms(line))]
        against = self._judge(naming, claim, hub.EXAMINER)[:, CONTRADICTION]
        return float(against[against > WARNING].max(initial=0))

    def _support(self, statement: str, state: str, lines: Sequence[str]) -> tuple[float, float]:
        """How strongly the state entails the statement, and the best line, alone or by what it adds."""
        from_state = float(self._entails([state], statement)[0]) if state else 0.0
        support = np.maximum(
            self._entails(lines, statement), self._beside(state, lines, statement) - from_state
        )
        return from_state, self._strongest(support, lines, statement)

    def _beside(self, state: str, lines: Sequence[str], statement: str, role: hub.Role = hub.JUDGE) -> Floats:
        """How strongly each line entails the statement together with the state, over both orders."""
        first = self._entails([f"{line} {state}".strip() for line in lines], statement, role)
        last = self._entails([f"{state} {line}".strip() for line in lines], statement, role)
        return (first + last) / 2

    def _strongest(self, support: Floats, lines: Sequence[str], statement: str) -> float:
        """The most support that a line gives, among those that no newer line has taken back."""
        for number in np.argsort(-support).tolist():
            if support[number] < 0.05 or not self._taken_back(lines[number], lines[number + 1 :], statement):
                return float(support[number])
        return 0.0

    def _taken_back(self, line: str, newer: Sequence[str], statement: str) -> bool:
        return any(
            self.cosine(rival, line) >= SAME_TOPIC
            and self._judge([rival], line)[0, CONTRADICTION] > 0.9
            and self._judge([rival], statement)[0, CONTRADICTION] > 0.9
            for rival in newer
        )

    def _entails(self, premises: Sequence[str], hypothesis: str, role: hub.Role = hub.JUDGE) -> Floats:
        return self._judge(premises, hypothesis, role)[:, ENTAILMENT]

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
        chosen: set[str] = set()
        room = EXCERPT_CHARACTERS
        nearest = sorted(parts, key=lambda part: -self.cosine(part, question))
        for part in nearest:
            relevant = not chosen or self.cosine(part, question) > self.cosine(nearest[0], question) / 2
            if relevant and len(part) <= room:
                chosen.add(part)
                room -= len(part) + 1
        return " ".join(part for part in parts if part in chosen)

    def cosine(self, one: str, other: str) -> float:
        return float(self.vector(one) @ self.vector(other))

    def _judge(self, premises: Sequence[str], hypothesis: str, role: hub.Role = hub.JUDGE) -> Floats:
        pairs, judged = [(premise, hypothesis) for premise in premises], self._judged[role]
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in judged]:
            if time.monotonic() > self._deadline:
                raise OutOfTime
            judged.update(zip(new, entailment.judge(new, role), strict=True))
        return np.array([judged[pair] for pair in pairs], np.float32).reshape(-1, 3)
