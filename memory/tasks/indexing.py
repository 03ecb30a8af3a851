"""The indexer: short turns on its own low-priority queue, so that a subject being asked about can cut in."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import psutil

from ledger import jobs, tombstones
from ledger.models.sealed import Sealed
from memory.search import cache, vectors

TURN_SECONDS = 1.0
BUSY_PAUSE_SECONDS = 5.0


@dataclass
class Agenda:
    """Kept by each worker process. If it is lost, lines are only indexed in another order."""

    asked_about: dict[str, None] = field(default_factory=dict)  # The latest is last.
    reached: str = ""  # The other subjects take turns, so that a large one does not hold up the rest.
    worked: float = field(default_factory=time.monotonic)


agenda = Agenda()


@jobs.task("index")
def index_first(subject: str) -> None:
    agenda.asked_about.pop(subject, None)
    agenda.asked_about[subject] = None
    if vectors.catch_up(subject, TURN_SECONDS / 4):
        agenda.asked_about.pop(subject, None)


@jobs.periodic(TURN_SECONDS, queue="index")
def index_when_there_is_room() -> None:
    """On a busy machine, lines that nobody has asked about get one turn in five."""
    if not _machine_is_busy() or agenda.asked_about or time.monotonic() > agenda.worked + BUSY_PAUSE_SECONDS:
        agenda.worked = time.monotonic()
        index_waiting_lines()


def index_waiting_lines() -> None:
    deadline = time.monotonic() + TURN_SECONDS
    while (seconds := deadline - time.monotonic()) > 0:
        if subject := next(reversed(agenda.asked_about), None):
            if vectors.catch_up(subject, seconds):
                agenda.asked_about.pop(subject, None)
        else:
            from_start, agenda.reached = not agenda.reached, vectors.take_turn(agenda.reached)
            if from_start and not agenda.reached:
                return


def _machine_is_busy() -> bool:
    """Since the last call. Low priority alone does not stop us from slowing the other thread of a core."""
    shares = psutil.cpu_times_percent()
    return (os.cpu_count() or 1) * (1 - (shares.user + shares.system) / 100) < 1.7


def _drop_indexes(tenant_id: int, model: type[Sealed], rows: Sequence[tombstones.Doomed]) -> None:
    """Erased text leaves this process at once. Others drop it at their next use, or once it is idle."""
    for subject in {row.subject for row in rows}:
        cache.drop(subject)


tombstones.before_erasing.append(_drop_indexes)
