from ledger import jobs, tombstones
from ledger.http import idempotency


@jobs.periodic(5)
def revive_jobs() -> None:
    jobs.revive()


@jobs.periodic(10)
def finish_tombstones() -> None:
    tombstones.sweep()


@jobs.periodic(600)
def expire_repeatable_calls() -> None:
    idempotency.expire()
