"""Spreading a run's ranges over the workers.

The worker that leads a run takes ranges like any other, and in the end does those that another took and did
not finish. So a run never waits for a free worker, and outlives a dead one.
"""

import time
from collections.abc import Callable, Iterator

import msgspec
from django.conf import settings
from django.db import transaction

from ledger import jobs, links
from ledger.anchor_storage import Shelf
from ledger.errors import Unavailable
from ledger.findings import Finding, damaged_anchors, most_telling
from ledger.models.verification import Verification, VerificationRange
from ledger.proofs.errors import ProofError
from ledger.verification import anchored, stretches

SMALLEST_RANGE = 32 * links.BLOCK
MOST_RANGES = 256
LEAST_PATIENCE_SECONDS = 1.0
REPORT_SECONDS = 0.5

Progress = Callable[[int, int], None]


class Outcome(msgspec.Struct):
    findings: list[Finding]
    copies_skipped: bool = False


def check_all(run: Verification, report: Progress) -> list[Outcome]:
    size = max(SMALLEST_RANGE, -((run.start - run.stop) // MOST_RANGES))
    bounds = [(start, min(start + size, run.stop)) for start in range(run.start, run.stop, size)]
    if len(bounds) < 2:
        return [check(run, run.start, run.stop)]
    VerificationRange.objects.bulk_create(VerificationRange(run=run, start=a, stop=b) for a, b in bounds)
    # What beat starts each minute stays on one worker, to leave the others to the writes that it is checking.
    if run.mode == Verification.Mode.FULL:
        for _ in range(min(len(bounds), settings.VERIFICATION_WORKERS) - 1):
            jobs.send(help_with, run.id)
    unfinished, total = run.ranges.filter(outcome__isnull=True), run.stop - run.start
    patience, reported = LEAST_PATIENCE_SECONDS, time.monotonic()
    for seconds in _work_through(run):
        patience = max(patience, 3 * seconds)
        if time.monotonic() - reported >= REPORT_SECONDS:
            report(max(total - unfinished.count() * size, 0), total)
            reported = time.monotonic()
    deadline = time.monotonic() + patience
    while share := unfinished.first():
        if time.monotonic() > deadline:
            _record(share, check(run, share.start, share.stop))
        time.sleep(0.005)
    outcomes = [msgspec.convert(outcome, Outcome) for outcome in run.ranges.values_list("outcome", flat=True)]
    run.ranges.all().delete()
    return outcomes


@jobs.task("jobs")
def help_with(run_id: str) -> None:
    for run in Verification.objects.filter(id=run_id, finished=None):
        list(_work_through(run))


def check(run: Verification, start: int, stop: int) -> Outcome:
    if not run.records:
        return Outcome(list(stretches.check_links(run.tenant_id, start, stop, vouched=run.anchored)))
    outcome = Outcome(most_telling(stretches.check_everything(run.tenant_id, start, stop)))
    if run.checkpoint:
        shelf = Shelf(run.tenant)
        try:
            anchored.check_copies(shelf.tree(shelf.open(run.checkpoint.encode())), start, stop)
        except ProofError as error:
            outcome.findings.append(damaged_anchors(error))
        except Unavailable:
            outcome.copies_skipped = True
    return outcome


def _work_through(run: Verification) -> Iterator[float]:
    """Checks ranges until none is free, and gives the seconds that each took."""
    share = _take(run)
    while share:
        began = time.monotonic()
        outcome = check(run, share.start, share.stop)
        with transaction.atomic():  # one commit, so one wait for the disk
            _record(share, outcome)
            share = _take(run)
        yield time.monotonic() - began


def _take(run: Verification) -> VerificationRange | None:
    free = run.ranges.filter(taken=False)
    while (share := free.order_by("start").first()) and not free.filter(id=share.pk).update(taken=True):
        pass  # another worker was quicker
    return share


def _record(share: VerificationRange, outcome: Outcome) -> None:
    VerificationRange.objects.filter(id=share.pk).update(outcome=msgspec.to_builtins(outcome))
