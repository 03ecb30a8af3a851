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
    return (_run_once if work == "verify" else _run)(bench.peer_python, json.dumps(task))


def _run(python: Path, task: str) -> Figure:
    done = subprocess.run([python, "-I", SCRIPT], input=task, stdout=subprocess.PIPE, text=True, check=True)
    return Figure(*json.loads(done.stdout.splitlines()[-1]))


_run_once = cache(_run)  # building its long chain takes minutes


def time_row(work: str, ours: float, unit: str, theirs: Figure | None, target: str) -> Row:
    if not theirs:
        return Row(work, f"{ours:.3g} {unit}")
    return Row(work, f"{ours:.3g} {unit}", f"peer {theirs.value:.3g} {unit}", theirs.value / ours, target)
