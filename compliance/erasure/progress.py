"""Where an erasure stands, and keeping it moving. The work itself is in `running`."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from django.utils import timezone

from compliance.erasure import plans
from compliance.models.erasures import FinishedStep
from compliance.models.requests import Request
from compliance.recipients import telling
from compliance.reports.documents import counted
from ledger import anchors, chain, jobs
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor, Role
from ledger.models.calls import Job
from ledger.models.entries import Entry

STEPS = {
    "control": "Ask the probes before erasing",
    "forget": "Forget",
    "golden": "Delete golden cases",
    "models": "Delete or retrain models",
    "compare": "Compare check",
    "residue": "Residue check",
    "recipients": "Tell recipients",
    "anchored": "Anchor the tombstones",
    "report": "Seal the report",
}
RETRY_AFTER = timedelta(minutes=1)
# The `field` of a run's failure that trying again cannot cure.
TAMPERED = "plan"


@dataclass(frozen=True)
class ErasureStep:
    """`position` is that of the ledger entry which records the finished step."""

    name: str
    label: str
    state: Literal["pending", "running", "waiting", "failed", "done"]
    detail: str = ""
    finished_at: datetime | None = None
    position: int | None = None


def approvals(request: Request) -> list[Entry]:
    """The genuine approvals of the plan as it stands, oldest first."""
    digest = plans.of(request).digest
    return [
        entry
        for entry in chain.genuine_about(request.tenant_id, request.id)
        if (entry.data["action"], entry.data.get("digest")) == (Action.REQUEST_APPROVED, digest)
    ]


def finished(request: Request) -> dict[str, FinishedStep]:
    return {step.name: step for step in FinishedStep.objects.filter(request=request)}


def steps(request: Request) -> list[ErasureStep]:
    """Empty for a request that was refused or withdrawn."""
    done, found = finished(request), []
    current = next((name for name in STEPS if name not in done), None)
    for name, label in STEPS.items() if done or request.is_open else ():
        if step := done.get(name):
            found.append(
                ErasureStep(name, label, "done", _told(name, step.result), step.finished_at, step.position)
            )
        elif name == current and not request.is_undecided:
            found.append(ErasureStep(name, label, *_standing(request)))
        else:
            found.append(ErasureStep(name, label, "pending"))
    return found


def last_job(request: Request) -> Job | None:
    """The search, preview or approval that was last started."""
    return Job.objects.filter(id=plans.of(request).job).first()


def last_run(request: Request) -> Job | None:
    return Job.objects.filter(id=plans.of(request).run).first()


def start_job(request: Request, kind: str, *, actor: Actor, **arguments: Any) -> Job:
    """The same job is not started while it still waits for a worker."""
    wanted = f"erasure.{kind}", {"request": request.id, **arguments}
    with chain.writing(actor.tenant_id):
        job = last_job(request)
        if not (job and job.state == Job.State.WAITING and job.actor["id"] == actor.id) or wanted != (
            job.kind,
            job.arguments,
        ):
            job = jobs.start(wanted[0], actor=actor, **wanted[1])
            plans.note(request, job=job.id)
    return job


def resume(request: Request, *, actor: Actor) -> None:
    """Start the run of an approved request, unless it is going. It acts in the name of the last approver."""
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        run = last_run(request)
        if request.state in Request.UNDER_WAY and (run is None or run.finished):
            approver = next((entry.data["actor"] for entry in reversed(approvals(request))), actor.id)
            job = jobs.start(
                "erasure.run", actor=Actor(approver, actor.tenant_id, Role.OFFICER), request=request.id
            )
            plans.note(request, run=job.id)


def resume_by_id(id: str, actor: Actor) -> None:
    resume(Request.objects.get(id=id), actor=actor)


def resume_stalled() -> None:
    """Take up runs that failed a while ago, and those whose wait is over. A dead worker's job revives itself."""
    for request in Request.objects.filter(state__in=Request.UNDER_WAY):
        run = last_run(request)
        if run and run.state == Job.State.FAILED:
            is_due = not _is_stopped(run) and run.heartbeat < timezone.now() - RETRY_AFTER
        elif request.state == Request.State.WAITING:
            is_due = telling.all_closed(request)
        else:
            is_due = request.state == Request.State.RUNNING or is_anchored(request)
        if is_due and (run is None or run.finished):
            resume(request, actor=Actor.system(request.tenant_id))


def is_anchored(request: Request) -> bool:
    """Every tombstone of a run comes before the entry of its last finished step."""
    last = max((step.position for step in finished(request).values()), default=0)
    return anchors.covers(request.tenant_id, last)


def _is_stopped(run: Job) -> bool:
    return run.state == Job.State.FAILED and run.result["field"] == TAMPERED


def _standing(request: Request) -> tuple[Literal["running", "waiting", "failed"], str]:
    run = last_run(request)
    if run and _is_stopped(run):
        advice = "The run has stopped. Try again once an administrator has undone the change."
        return "failed", f"{run.result['detail']} {advice}"
    if run and run.state == Job.State.FAILED:
        return "failed", f"{run.result['detail']} It is tried again each minute."
    if run and not run.finished:
        return "running", ""
    if request.state == Request.State.WAITING:
        return "waiting", "A recipient has not answered yet."
    trouble = anchors.status(request.tenant_id).trouble
    return (
        "waiting",
        f"The keys are destroyed. The request closes as soon as anchoring works. {trouble}".strip(),
    )


def _told(name: str, result: dict[str, Any]) -> str:
    if name in ("forget", "golden", "models"):
        parts = [f"{counted(result['erased'], 'record')} erased"] if result["erased"] else []
        parts += (
            [f"{counted(len(result['retrained']), 'model')} retrained"] if result.get("retrained") else []
        )
        return ", ".join(parts) or "None to erase"
    if name == "control":
        return counted(len(result["probes"]), "probe")
    if name == "compare":
        return str(result["finding"]).replace("_", " ").capitalize()
    if name == "residue":
        return f"{counted(len(result['left']), 'record')} left" if result["left"] else "Nothing left"
    if name == "recipients":
        return counted(result["recipients"], "recipient") if result["recipients"] else "None to tell"
    return ""
