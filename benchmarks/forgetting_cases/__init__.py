"""Model-labelled cases for forget: one half to tune on, and one half only to report.

A case is "kind: concept", then its lines: "+" states the concept, "-" does not, "=" is a group of aliases.
Each subject also gets lines from `everyday.txt`, which state no concept: ten, or for every tenth case all 100.
"""

import random
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Case:
    kind: str
    concept: str
    aliases: list[list[str]]
    facts: list[str]
    near_misses: list[str]
    everyday: list[str]

    @property
    def lines(self) -> list[str]:
        return self.facts + self.near_misses + self.everyday


def load(half: str) -> list[Case]:
    """`half` is "tuning" or "held_out"."""
    everyday = (FOLDER / "everyday.txt").read_text("utf-8").splitlines()
    cases = []
    for number, block in enumerate((FOLDER / f"{half}.txt").read_text("utf-8").split("\n\n")):
        head, *rows = block.splitlines()
        kind, concept = head.split(": ", 1)
        groups, facts, near_misses = ([row[2:] for row in rows if row[0] == mark] for mark in "=+-")
        padding = random.Random(number).sample(everyday, 10 if number % 10 else len(everyday))
        cases.append(
            Case(kind, concept, [group.split(", ") for group in groups], facts, near_misses, padding)
        )
    return cases
