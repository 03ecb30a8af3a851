from functools import partial

from ledger import jobs
from ledger.actors import Actor
from ledger.models.calls import Job
from memory.transfer import claiming, importing, replay, uploads


@jobs.kind(importing.JOB)
def run_import(job: Job, actor: Actor, import_id: str) -> importing.ImportResult:
    return importing.run(import_id, actor=actor, progress=partial(jobs.report_progress, job))


@jobs.kind(claiming.JOB)
def run_claim(job: Job, actor: Actor, import_id: str, moved: int, others: int) -> claiming.Claimed:
    return claiming.Claimed(moved, others, run_import(job, actor, import_id))


@jobs.periodic(60)
def expire_uploads() -> None:
    uploads.expire()


@jobs.periodic(3600)
def expire_fingerprints() -> None:
    replay.expire()
