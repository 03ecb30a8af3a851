from functools import partial

from compliance.erasure import answers, approval, plans, probes, progress, running
from compliance.recipients import telling
from compliance.requests import recording
from ledger import jobs
from ledger.actors import Actor
from ledger.models.calls import Job

telling.when_all_closed.append(progress.resume_by_id)


@jobs.kind(
    "erasure.search", present=lambda actor, id: answers.plan(recording.get(id, actor=actor), actor=actor)
)
def search(job: Job, actor: Actor, *, request: str) -> str:
    plans.refresh(recording.get(request, actor=actor), partial(jobs.report_progress, job, total=0))
    return request


@jobs.kind(
    "erasure.preview", present=lambda actor, id: answers.preview(recording.get(id, actor=actor), actor=actor)
)
def preview(job: Job, actor: Actor, *, request: str) -> str:
    search(job, actor, request=request)
    probes.preview(recording.get(request, actor=actor))
    return request


@jobs.kind("erasure.approval", present=lambda actor, id: answers.status(recording.get(id, actor=actor)))
def approve(job: Job, actor: Actor, *, request: str, digest: str, also: list[str], keep: list[str]) -> str:
    approval.approve(recording.get(request, actor=actor), digest, also=also, keep=keep, actor=actor)
    return request


@jobs.kind("erasure.run")
def run(job: Job, actor: Actor, *, request: str) -> None:
    running.Run(recording.get(request, actor=actor), partial(jobs.report_progress, job), actor=actor).go()


@jobs.periodic(3)
def resume_stalled_erasures() -> None:
    progress.resume_stalled()
