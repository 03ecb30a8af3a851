"""Our figures beside those of mnemosyne-os."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.harness import Bench, Row

SCRIPT = Path(__file__).with_name("peer_script.py")


@dataclass(frozen=True)
class Figure:
    value: float
    peak_mb: float


def measure(
    bench: Bench,
    work: str,
    lines: list[str],
    *,
    fastest: bool = False,
    queries: Sequence[str] = (),
    entries: int = 0,
) -> Figure | None:
    """Call this while our product is idle."""
    if bench.peer_python is None:
        return None
    task = {"work": work, "lines": lines, "fastest": fastest, "queries": queries, "entries": entries}
    return _run(bench.peer_python, json.dumps(task))


@cache  # once in a run, however many of our databases it is set beside
def _run(python: Path, task: str) -> Figure:
    done = subprocess.run([python, "-I", SCRIPT], input=task, stdout=subprocess.PIPE, text=True, check=True)
    return Figure(*json.loads(done.stdout.splitlines()[-1]))


def rate_row(work: str, ours: float, theirs: Sequence[Figure | None], target: str) -> Row:
    default, fastest = theirs
    if not (default and fastest):
        return Row(work, f"{ours:,.0f}/s")
    beside = f"peer {default.value:,.0f}/s ({fastest.value:,.0f}/s with features off)"
    return Row(work, f"{ours:,.0f}/s", beside, ours / default.value, target)


def time_row(work: str, ours: float, unit: str, theirs: Figure | None, target: str) -> Row:
    if not theirs:
        return Row(work, f"{ours:.3g} {unit}")
    return Row(work, f"{ours:.3g} {unit}", f"peer {theirs.value:.3g} {unit}", theirs.value / ours, target)
