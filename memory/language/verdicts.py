from dataclasses import dataclass
from enum import IntEnum


class Match(IntEnum):
    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    CERTAIN = 3


@dataclass(frozen=True)
class Verdict:
    """`why` is shown to people and may be stored, so it quotes nothing."""

    match: Match
    why: str = ""


UNRELATED = Verdict(Match.NONE)
