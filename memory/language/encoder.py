"""Sentence vectors. The dot product of two is their cosine, in any of the model's languages."""

from collections.abc import Sequence

import numpy as np

from memory.language import hub, network
from memory.language.network import Floats

# A vector of much more text than this no longer shows any single fact in it.
PASSAGE_TOKENS = 128


def embed(texts: Sequence[str]) -> Floats:
    """One unit vector for each text. That of a long text is the mean of its passages'."""
    vectors = np.empty((len(texts), width()), np.float32)
    for row, passages in enumerate(embed_passages(texts)):
        vectors[row] = passages.mean(axis=0)
    return _unit(vectors)


def embed_passages(texts: Sequence[str]) -> list[Floats]:
    """For each text, a unit vector for each of its overlapping passages. A sentence or two is one passage.

    Nothing is cut off. To find a fact wherever it stands in a long text, take the best of these.
    """
    model = network.load(hub.ENCODER)
    size = min(PASSAGE_TOKENS, model.card.max_tokens) - 2
    passages = [network.windows(model.tokenize(text), size) for text in texts]
    rows = [[model.start, *passage, model.end] for of_text in passages for passage in of_text]
    vectors = np.empty((len(rows), model.card.width), np.float32)
    for row, states in model.states(rows):
        vectors[row] = states[0] if model.card.pools_first_token else states.mean(axis=0)
    return np.split(_unit(vectors), np.cumsum([len(of_text) for of_text in passages], dtype=int))[:-1]


def width() -> int:
    return network.load(hub.ENCODER).card.width


def _unit(vectors: Floats) -> Floats:
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
