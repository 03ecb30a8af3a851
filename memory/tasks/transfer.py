from functools import partial
from typing import Any

from ledger import chain, jobs
from ledger.actors import Actor
from ledger.models.calls import Job
from memory.transfer import claiming, importing, replay, uploads


@jobs.kind(importing.JOB, present=lambda actor, done: importing.result(done["import_id"], actor=actor))
def run_import(job: Job, actor: Actor, import_id: str) -> dict[str, str]:
    importing.run(import_id, actor=actor, progress=partial(jobs.report_progress, job))
    return {"import_id": import_id}


def _claimed(actor: Actor, done: dict[str, Any]) -> claiming.Claimed:
    return claiming.Claimed(done["moved"], done["others"], importing.result(done["import_id"], actor=actor))


@jobs.kind(claiming.JOB, present=_claimed)
def run_claim(job: Job, actor: Actor, import_id: str, **claim: Any) -> dict[str, Any]:
    counts = claiming.move_for_import(job, import_id, **claim, actor=actor) if "source" in claim else claim
    return run_import(job, actor, import_id) | counts


@jobs.kind(claiming.MOVE_JOB)
def run_move(job: Job, actor: Actor, source: str, target: str) -> claiming.Claimed:
    with chain.writing(actor.tenant_id):
        return claiming.move(source, target, actor=actor)


@jobs.periodic(60)
def expire_uploads() -> None:
    uploads.expire()


@jobs.periodic(3600)
def expire_fingerprints() -> None:
    replay.expire()
