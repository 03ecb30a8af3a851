"""An erasure request over the API: its plan, and the run from approval to the sealed report."""

import time
from typing import Any

from benchmarks.harness import Bench, Client, Row, Rows, lines, seconds


def rows(bench: Bench) -> Rows:
    client = bench.client("erasure-requests")
    for subject in ("warm-up", "ana"):
        client.fill(subject, [*lines(bench.size(200)), "Has opted out of marketing mail."])
        client.wait_until_indexed(subject)
        planning, running = _erase(client, subject, "marketing mail")
    yield Row(f"Erasure request, one fact among {bench.size(200):,} lines: plan", f"{planning:.2f} s")
    yield Row("The same: approval to sealed report", f"{running:.2f} s")

    client.fill("bo", lines(bench.size(20_000)))
    planning, running = _erase(client, "bo", None)
    yield Row(f"Erasure request, a whole subject of {bench.size(20_000):,} lines: plan", f"{planning:.2f} s")
    yield Row("The same: approval to sealed report", f"{running:.2f} s")


def _erase(client: Client, subject: str, concept: str | None) -> tuple[float, float]:
    recorded = client.post(
        "erasures", subject=subject, concept=concept, received_on="2026-03-05", regime="gdpr"
    )
    path = f"erasures/{recorded['id']}"
    client.post(f"{path}/confirm_identity", method="Passport")
    plan: dict[str, Any] = {}

    def run() -> None:
        status = client.post(f"{path}/approve", digest=plan["digest"])
        while not status["outcome"]:
            if any(step["state"] == "failed" for step in status["steps"]):
                raise RuntimeError(f"The erasure failed: {status['steps']}")
            time.sleep(0.05)
            status = client.get(path)

    return seconds(lambda: plan.update(client.get(f"{path}/plan"))), seconds(run)
