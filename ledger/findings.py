"""What a check found wrong."""

from collections.abc import Iterable
from enum import StrEnum

import msgspec

MAX_FINDINGS = 20


class FindingKind(StrEnum):
    CHAIN = "chain"  # an entry is not what this server wrote
    ANCHORS = "anchors"  # the anchor storage itself is damaged
    RECORD = "record"  # a stored row is not what the chain says
    NO_KEY = "no_key"  # a record that was not erased has no key
    OLD_KEY = "old_key"  # an erased record has its key again


class Finding(msgspec.Struct, frozen=True):
    kind: FindingKind
    position: int | None
    reason: str
    record: str = ""


def broken_entry(position: int, how: str) -> Finding:
    return Finding(FindingKind.CHAIN, position, f"Entry {position} {how}.")


def damaged_anchors(how: object) -> Finding:
    return Finding(FindingKind.ANCHORS, None, f"The anchor storage is damaged: {how}.")


def most_telling(findings: Iterable[Finding]) -> list[Finding]:
    """The chain's first break, then the others by position.

    A broken entry makes its neighbours and its record look wrong too, so it must be the one that is named.
    """
    kept: list[Finding] = []
    for finding in findings:  # never holds more than it returns, however many there are
        ordered = sorted(
            dict.fromkeys([*kept, finding]), key=lambda found: (found.position is None, found.position)
        )
        breaks = [found for found in ordered if found.kind == FindingKind.CHAIN]
        kept = [*breaks[:1], *(found for found in ordered if found.kind != FindingKind.CHAIN)][:MAX_FINDINGS]
    return kept
