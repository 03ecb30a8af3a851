"""Fine-tuning: a softmax regression for each question, which corrects the frozen models' answer.

It sees the state's vector and how strongly the lines spoke, never the lines themselves. It has no
random part and sorts its examples, so the same cases give the same weights in any order.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec
import numpy as np

from memory.decisions.engine import Reader, Reading, probabilities
from memory.decisions.shapes import Question
from memory.language import hub, words
from memory.language.network import Floats

STEPS = 1500
RIDGE = 0.02  # Weak enough for one golden case to overturn a confident answer.


@dataclass(frozen=True)
class Observation:
    question: str
    logits: Floats
    features: Floats


def observe(reader: Reader, question: Question, reading: Reading) -> Observation:
    key = msgspec.json.encode([words.fold(question.text).split(), question.options])
    chances = probabilities(reading.logits)
    features = np.concatenate([[1], chances, reading.evidence, 2 * reader.vector(reader.state)])
    return Observation(hashlib.sha256(key).hexdigest(), reading.logits, features.astype(np.float32))


def base_models() -> str:
    return " ".join(map(hub.fingerprint, hub.ROLES))


class Head(msgspec.Struct):
    """With no weights for a question, it leaves the answer as it is."""

    weights: dict[str, bytes] = {}
    base: str = msgspec.field(default_factory=base_models)

    def logits(self, seen: Observation) -> Floats:
        if seen.question not in self.weights:
            return seen.logits
        weights = np.frombuffer(self.weights[seen.question], "<f4").reshape(len(seen.features), -1)
        corrected: Floats = seen.logits + seen.features @ weights
        return corrected

    def accuracy(self, examples: list[tuple[Observation, int]]) -> float:
        return round(
            sum(int(self.logits(seen).argmax()) == right for seen, right in examples) / len(examples), 4
        )


def fit(examples: Iterable[tuple[Observation, int]]) -> Head:
    """Each example comes with the number of its right answer."""
    by_question = defaultdict(list)
    for seen, right in sorted(
        examples, key=lambda pair: (pair[0].question, pair[0].features.tobytes(), pair[1])
    ):
        by_question[seen.question].append((seen, right))
    return Head(
        {question: _regress(group).astype("<f4").tobytes() for question, group in by_question.items()}
    )


def _regress(examples: list[tuple[Observation, int]]) -> Floats:
    """Nesterov's accelerated descent, with a step that the loss's curvature makes safe."""
    features = np.array([seen.features for seen, _ in examples])
    offsets = np.array([seen.logits for seen, _ in examples])
    targets = np.eye(offsets.shape[1], dtype=np.float32)[[right for _, right in examples]]
    rate = 1 / (float(np.linalg.norm(features, 2)) ** 2 / 2 + RIDGE)
    weights = ahead = np.zeros((features.shape[1], offsets.shape[1]), np.float32)
    for step in range(STEPS):
        slope = features.T @ (probabilities(offsets + features @ ahead) - targets) + RIDGE * ahead
        previous, weights = weights, ahead - rate * slope
        ahead = weights + step / (step + 3) * (weights - previous)
    return weights
