"""How good the labelled decisions were, question by question."""

from collections import defaultdict
from statistics import fmean

import msgspec

from ledger.actors import Actor
from memory.decisions import history
from memory.decisions.models.records import Decision
from memory.decisions.shapes import Answer

LATEST = 10_000
BANDS = 5


class Band(msgspec.Struct):
    """Answers given with about the same confidence. In a calibrated model the two figures agree."""

    labelled: int
    confidence: float
    accuracy: float


class QuestionQuality(msgspec.Struct):
    question: str
    question_hash: str
    model: str | None
    labelled: int
    accuracy: float
    calibration_error: float
    calibration: list[Band]


class Quality(msgspec.Struct):
    questions: list[QuestionQuality]


def report(*, actor: Actor) -> Quality:
    """Over the latest labelled decisions. A reworded question, or another model, gets a row of its own."""
    actor.require_text()
    rows = Decision.objects.filter(tenant_id=actor.tenant_id, labelled=True).order_by("-id")[:LATEST]
    marks = defaultdict(list)
    for result in history.opened(list(rows)).values():
        for id, right in result.labels.items():
            marks[id, result.question_hashes[id], result.model or ""].append(_mark(result.answers[id], right))
    return Quality([_summarise(*key, marks[key]) for key in sorted(marks)])


def _mark(answer: Answer, right: bool | str) -> tuple[float, bool]:
    """The confidence in the answer given, and whether it was right."""
    if answer.probabilities:
        return max(answer.probabilities.values()), answer.choice == right
    chance = answer.probability or 0
    return max(chance, 1 - chance), (chance >= 0.5) == right


def _summarise(id: str, hash: str, model: str, marks: list[tuple[float, bool]]) -> QuestionQuality:
    groups = defaultdict(list)
    for mark in sorted(marks):
        groups[min(int(mark[0] * BANDS), BANDS - 1)].append(mark)
    bands = [
        Band(len(group), *(round(fmean(column), 4) for column in zip(*group, strict=True)))
        for group in groups.values()
    ]
    error = sum(band.labelled * abs(band.confidence - band.accuracy) for band in bands) / len(marks)
    accuracy = fmean(right for _, right in marks)
    return QuestionQuality(id, hash, model or None, len(marks), round(accuracy, 4), round(error, 4), bands)
