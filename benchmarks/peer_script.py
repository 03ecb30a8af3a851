"""Times mnemosyne-os in its own environment: reads one task as JSON, and prints one result as JSON."""

import importlib
import json
import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

BUDGET_SECONDS = 20


def timed(work: Callable[[Any], object], inputs: list[Any]) -> list[float]:
    """Each call's time, for as many of the inputs as fit the budget."""
    times: list[float] = []
    for each in inputs:
        started = time.perf_counter()
        work(each)
        times.append(time.perf_counter() - started)
        if sum(times) > BUDGET_SECONDS:
            break
    return times


def measure(
    folder: str, work: str, lines: list[str], fastest: bool, queries: list[str], entries: int
) -> float:
    if fastest:
        os.environ["MNEMOSYNE_WRITE_DEDUPE"] = "0"
    features = dict.fromkeys(["enable_embeddings", "enable_graph", "enable_stats"], not fastest)
    brain = importlib.import_module("mnemosyne").MemoryBrain(folder, **features)
    if work == "retain":
        return 1 / statistics.mean(timed(lambda line: brain.retain(line, fast=fastest), lines))
    if work == "verify":
        for number in range(entries):
            brain.ledger.append(
                "retain", f"{number:016x}", {"content_preview": lines[number % len(lines)][:50]}
            )
        return statistics.median(timed(lambda _: _valid(brain.verify_integrity(), entries), [None] * 3))
    batches: list[Any] = [
        [(line, "semantic", {}) for line in lines[at : at + 200]] for at in range(0, len(lines), 200)
    ]
    if work == "retain_batch":
        return 200 / statistics.mean(timed(lambda batch: brain.retain_batch(batch, fast=fastest), batches))
    for batch in batches:
        brain.retain_batch(batch, fast=fastest)
    brain.recall("warm up", k=10)
    return 1000 * statistics.median(timed(lambda query: brain.recall(query, k=10), queries))


def _valid(result: dict[str, Any], entries: int) -> None:
    if not (result["valid"] and result["total"] == entries):
        raise RuntimeError(f"The peer did not verify its {entries} entries: {result}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        figure = measure(scratch, **json.load(sys.stdin))
    print(json.dumps([figure, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
