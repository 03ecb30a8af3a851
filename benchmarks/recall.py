"""Evidence recall on LoCoMo, where that data is present, and recall's speed while lines are being written."""

import json
import statistics
from typing import Any

from benchmarks.harness import SHARED_DATA, Bench, Client, Row, Rows, lines, median_ms

LOCOMO = SHARED_DATA / "locomo"


def rows(bench: Bench) -> Rows:
    client = bench.client("recall")
    if LOCOMO.is_dir():
        yield _evidence_recall(client, bench.quick)
    size = bench.size(2_000)
    client.fill("busy", lines(size))
    client.wait_until_indexed("busy")
    extra = lines(100, seed=1)

    def write_then_recall(turn: int) -> None:
        written = client.post("memory/retain", subject="busy", text=extra[turn])["memory_id"]
        found = client.post("memory/recall", subject="busy", query=extra[turn], k=10)["lines"]
        if written not in [line["memory_id"] for line in found]:
            raise RuntimeError("A line that was just written was not recalled.")

    yield Row(
        f"Retain then recall, {size:,} lines, median", f"{median_ms(write_then_recall, len(extra)):.1f} ms"
    )


def _evidence_recall(client: Client, quick: bool) -> Row:
    def read(name: str) -> list[Any]:
        every = [json.loads(line) for line in (LOCOMO / name).read_bytes().splitlines()]
        return [row for row in every if not quick or row["subject"] == every[0]["subject"]]

    turns, questions = read("turns.jsonl"), read("questions.jsonl")
    ids = client.post("memory/retain_batch", memories=turns)["memory_ids"]
    messages = {id: turn["message_ids"] for id, turn in zip(ids, turns, strict=True)}
    for subject in {turn["subject"] for turn in turns}:
        client.wait_until_indexed(subject)
    shares = []
    for question in questions:
        answer = client.post("memory/recall", subject=question["subject"], query=question["query"], k=10)
        found = {message for line in answer["lines"] for message in messages[line["memory_id"]]}
        shares.append(statistics.fmean(message in found for message in question["evidence"]))
    work = f"Evidence recall at 10, LoCoMo, {len(questions)} questions"
    return Row(work, f"{statistics.fmean(shares):.3f}", target="0.72")
