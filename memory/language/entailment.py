"""Natural language inference: does a premise say that a hypothesis is true, false, or neither?"""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from memory.language import hub, network
from memory.language.network import Floats, Network, Tokens

LABELS = ("entailment", "neutral", "contradiction")
ENTAILMENT, NEUTRAL, CONTRADICTION = range(3)
# Such models are trained on a sentence or two, and overlook a fact in a much longer premise.
PASSAGE_TOKENS = 64
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")


def judge(pairs: Sequence[tuple[str, str]], role: hub.Role = hub.JUDGE) -> Floats:
    """A row of probabilities for each (premise, hypothesis), in columns ENTAILMENT, NEUTRAL, CONTRADICTION.

    Nothing is cut off. Long text is judged passage by passage, and the row is that of the passage which
    most entails the hypothesis or, if none does, the one which has most to say about it.
    """
    model = network.load(role)
    if not model.head or set(model.card.labels) != set(LABELS):
        raise hub.ModelError(f"{role.variable}: {role.name} lacks the labels {', '.join(LABELS)}.")
    rows: list[Tokens] = []
    types: list[Tokens] = []
    spans = []
    between = [model.end] if model.card.is_bert else [model.end, model.end]
    for text, claim in pairs:
        first = len(types)
        for premise, hypothesis in product(_passages(model, text), _passages(model, claim)):
            opening = [model.start, *premise, *between]
            rows.append([*opening, *hypothesis, model.end])
            types.append([0] * len(opening) + [int(model.card.is_bert)] * (len(hypothesis) + 1))
        spans.append(slice(first, len(types)))

    hidden_weight, hidden_bias, output_weight, output_bias = model.head
    logits = np.empty((len(rows), len(LABELS)), np.float32)
    for row, states in model.states(rows, types):
        logits[row] = output_weight @ np.tanh(hidden_weight @ states[0] + hidden_bias) + output_bias
    odds = np.exp(logits[:, [model.card.labels.index(label) for label in LABELS]])
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    return np.array([_most_telling(probabilities[span]) for span in spans], np.float32).reshape(
        -1, len(LABELS)
    )


def _passages(model: Network, text: str) -> list[Tokens]:
    """A short text whole. A long one in overlapping runs, and also sentence by sentence."""
    runs = network.windows(model.tokenize(text), PASSAGE_TOKENS)
    if len(runs) > 1:
        sentences = map(model.tokenize, dict.fromkeys(SENTENCE_END.split(text)))
        runs += [tokens for tokens in sentences if 2 < len(tokens) <= PASSAGE_TOKENS]
    return runs


def _most_telling(passages: Floats) -> Floats:
    entails = passages[:, ENTAILMENT]
    best: Floats = passages[entails.argmax() if entails.max() > 0.5 else passages[:, NEUTRAL].argmin()]
    return best
