"""Prints the weights for memory/language/meaning.py, fitted to the tuning half of the labelled cases."""

import numpy as np
from numpy.typing import NDArray

from benchmarks import forgetting_cases
from memory.language import concepts, framing, meaning
from memory.language.network import Floats
from memory.language.reading import Reading

RIDGE = 0.02


def labelled_pairs() -> dict[meaning.Pair, bool]:
    """The one-sentence lines that words do not settle."""
    found = {}
    for case in forgetting_cases.load("tuning"):
        concept = concepts.parse(case.concept, case.aliases)
        for text in case.lines:
            question = framing.frame(concept, Reading(text))
            if isinstance(question, framing.Question) and meaning.sentences(text) == [text]:
                found[meaning.Pair(question, text)] = text in case.facts
    return {pair: label for pair, label in found.items() if pair.is_latin}


def fit(rows: Floats, labels: list[bool]) -> NDArray[np.float64]:
    """Logistic regression by Newton's method."""
    weights = np.zeros(rows.shape[1])
    for _ in range(25):
        chance = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chance * (1 - chance)) @ rows + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, rows.T @ (chance - np.array(labels)) + RIDGE * weights)
    return weights.round(2)


def main() -> None:
    labels, models = labelled_pairs(), meaning.Meaning()
    pairs = models.near(list(labels))
    rows = models.glance(pairs)
    glance = fit(rows, [labels[pair] for pair in pairs])
    print(f"GLANCE_WEIGHTS = {tuple(glance.tolist())}")
    pairs = models.left_open(pairs, rows @ glance)
    print(f"WEIGHTS = {tuple(fit(models.evidence(pairs), [labels[pair] for pair in pairs]).tolist())}")


if __name__ == "__main__":
    main()
