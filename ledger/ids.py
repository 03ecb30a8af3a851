"""Opaque ids and the ledger's spelling of time."""

import secrets
import time
from datetime import UTC, datetime

PATTERN = r"[a-z]{3}_[0-9a-f]{26}"
LENGTH = 30


def new_ids(prefix: str, count: int) -> list[str]:
    """Ids that start with the time, so that they sort as they were made and indexes grow at their end."""
    microseconds = time.time_ns() // 1000
    first = (microseconds << 60) // 1000 + secrets.randbits(49)  # less than half of a microsecond's step
    return [f"{prefix}_{number:026x}" for number in range(first, first + count)]


def new_id(prefix: str) -> str:
    return new_ids(prefix, 1)[0]


def timestamp(moment: datetime) -> str:
    """RFC 3339 in UTC with six fraction digits, which sorts as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
