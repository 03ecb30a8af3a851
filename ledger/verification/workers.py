"""Spreading a run's ranges over the workers.

The worker that leads a run takes ranges like any other, and in the end does those that another took and did
not finish. So a run never waits for a free worker, and outlives a dead one.
"""

import time
from collections.abc import Callable, Iterator

import msgspec
from django.conf import settings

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
    patience = LEAST_PATIENCE_SECONDS
    for share in _take(run):
        began = time.monotonic()
        _finish(run, share)
        patience = max(patience, 3 * (time.monotonic() - began))
        report(max(total - unfinished.count() * size, 0), total)
    deadline = time.monotonic() + patience
    while share_left := unfinished.first():
        if time.monotonic() > deadline:
            _finish(run, share_left)
        time.sleep(0.005)
    outcomes = [msgspec.convert(outcome, Outcome) for outcome in run.ranges.values_list("outcome", flat=True)]
    run.ranges.all().delete()
    return outcomes


@jobs.task("jobs")
def help_with(run_id: str) -> None:
    for run in Verification.objects.filter(id=run_id, finished=None):
        for share in _take(run):
            _finish(run, share)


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


def _take(run: Verification) -> Iterator[VerificationRange]:
    free = run.ranges.filter(taken=False)
    while share := free.order_by("start").first():
        if free.filter(id=share.pk).update(taken=True):
            yield share


def _finish(run: Verification, share: VerificationRange) -> None:
    outcome = check(run, share.start, share.stop)
    run.ranges.filter(id=share.pk).update(outcome=msgspec.to_builtins(outcome))
