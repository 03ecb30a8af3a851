"""How often decisions are right on model-labelled cases, and how long they, batches and training take."""

import random
import time
from itertools import count
from typing import Any

from benchmarks.decision_cases import CHOICES, FACTS, OTHER_LINES, PROPOSALS
from benchmarks.harness import Bench, Client, Row, Rows, median_ms, seconds


def rows(bench: Bench) -> Rows:
    client = bench.client("decisions")
    yield from _quality(client, 2 if bench.quick else None)
    yield from _speed(client, bench)


def _quality(client: Client, limit: int | None) -> Rows:
    pick, names = random.Random(0), (f"case-{number}" for number in count())

    def ask(lines: list[str], state: Any, questions: list[dict[str, Any]]) -> list[Any]:
        subject = next(names)
        client.fill(subject, pick.sample(lines, len(lines)))
        asked = {str(number): question for number, question in enumerate(questions)}
        return list(
            client.post("decisions", subject=subject, state=state, questions=asked)["answers"].values()
        )

    known: list[bool] = []
    unknown: list[bool] = []
    for line, state, texts in FACTS[:limit]:
        others, questions = pick.sample(OTHER_LINES, 2), [{"text": text} for text in texts]
        known += [answer["probability"] > 0.6 for answer in ask([line, *others], state, questions)]
        unknown += [answer["probability"] < 0.2 for answer in ask(others, state, questions)]
    yield _share("Statements above 0.6 with their line among three", known)
    yield _share("The same statements below 0.2 without it", unknown)

    sides = [
        (ask([line, pick.choice(OTHER_LINES)], state, [{"text": text}])[0]["probability"] > 0.5) == wanted
        for line, state, text, wanted in PROPOSALS[:limit]
    ]
    yield _share("Proposals on the right side of 0.5", sides)
    chosen = [
        ask([line, pick.choice(OTHER_LINES)], state, [{"text": text, "options": sorted(options)}])[0][
            "choice"
        ]
        == options[0]
        for line, state, text, options in CHOICES[:limit]
    ]
    yield _share("Choices right", chosen)


def _share(work: str, right: list[bool]) -> Row:
    return Row(work, f"{sum(right)} of {len(right)}")


def _speed(client: Client, bench: Bench) -> Rows:
    line, state, texts = FACTS[0]
    client.fill("timed", [line, *OTHER_LINES])
    request = {"subject": "timed", "state": state, "questions": {"a": {"text": texts[0]}}}
    plain = median_ms(lambda _: client.post("decisions", **request), 9)
    yield Row("Decision, one statement, median", f"{plain:.0f} ms")
    compared = median_ms(lambda _: client.post("decisions", **request, compare=True, placebo=True), 9)
    yield Row("The same with `compare` and `placebo`", f"{compared:.0f} ms")

    size = bench.size(50)

    def batch() -> None:
        id = client.post("batches", requests=[request] * size)["id"]
        while client.get(f"batches/{id}")["state"] != "done":
            time.sleep(0.1)

    yield Row(f"Batch of {size} decisions", f"{size / seconds(batch):.1f}/s")
    for number in range(size):
        client.post(
            "golden", **request | {"state": f"{state} Order {number}."}, expected={"a": number % 2 == 0}
        )
    yield Row(
        f"Fine-tuning on {size} golden cases", f"{seconds(lambda: client.post('finetune', name='m')):.1f} s"
    )
