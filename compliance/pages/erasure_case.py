"""An erasure request's own page, and the page of its run."""

from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from compliance.erasure import groups, plans, progress, report, results
from compliance.models.requests import Request
from compliance.pages.guards import BOTH, page
from compliance.pages.request_steps import file_of
from compliance.reports import routes
from compliance.reports.documents import Notice, counted
from compliance.requests import recording
from ledger.actors import OFFICERS, Actor
from ledger.models.calls import Job

routes.serve_pages(report.KIND)

State = Request.State
STEP_LOOKS = {
    "pending": ("To do", "neutral"),
    "running": ("Running", "info"),
    "waiting": ("Waiting", "warn"),
    "failed": ("Failed", "bad"),
    "done": ("Done", "good"),
}
NEXT_TASK = {State.RECORDED: 1, State.REVIEW: 2, State.SECOND_APPROVAL: 3, State.CLOSED: 5}


@dataclass
class Task:
    title: str
    href: str
    hint: str = ""
    status: str = "Not yet"
    tone: str = "neutral"


@page("requests/<id:id>", name="erasure")
def overview(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    case = recording.get(id, actor=actor)
    if case.kind != Request.Kind.ERASURE:
        return redirect(case)
    tasks = _tasks(case, may_change=actor.role in OFFICERS)
    context = {
        "tasks": tasks,
        "onward": next((task.href for task in tasks if task.tone == "info"), ""),
        "verdict": _verdict(case),
    }
    return render(request, "erasure/case.html", context | file_of(case, actor))


@page("requests/<id:id>/progress", name="erasure_progress", methods=BOTH)
def run(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    """Live while the erasure runs, and the confirmation once it has ended. A POST tries again at once."""
    if request.method == "POST":
        progress.resume(recording.get_erasure(id, actor=actor), actor=actor)
        return redirect(request.path)
    # The job is read before the request, so that an approval which ends in between is not missed.
    job = progress.last_job(recording.get_erasure(id, actor=actor))
    case = recording.get_erasure(id, actor=actor)
    approving = job if job and job.kind == "erasure.approval" else None
    if case.is_undecided and (approving is None or approving.finished):
        if approving and approving.state == Job.State.FAILED:
            messages.warning(request, approving.result["detail"])
        return redirect("erasure_check", id)

    steps = progress.steps(case)
    stuck = next((step for step in steps if step.state in ("failed", "waiting")), None)
    phase = "closed" if not case.is_open else f"{stuck.state}-{stuck.name}" if stuck else "running"
    if "HX-Request" in request.headers and request.GET.get("phase") != phase:
        return redirect(request.path)
    context: dict[str, object] = {
        "case": case,
        "steps": [(step, *STEP_LOOKS[step.state]) for step in steps],
        "done": sum(step.state == "done" for step in steps),
        "stuck": stuck,
        "is_going": case.is_open and stuck is None,
        "poll": f"{request.path}?phase={phase}",
        "job": progress.last_run(case),
        "verdict": _verdict(case),
    }
    if not case.is_open and results.is_known(case):
        found = results.of(case)
        context |= {
            "found": found,
            "compare": report.FINDINGS[found.compare],
            "blocks": [*report.compare_blocks(found)],
        }
    return render(request, "erasure/progress.html", context)


def _verdict(case: Request) -> Notice | None:
    if case.is_open:
        return None
    return report.verdict(case.outcome, results.of(case) if results.is_known(case) else None, case.ground)


def _tasks(case: Request, *, may_change: bool) -> list[Task]:
    base, plan = f"/requests/{case.id}", plans.of(case)
    asked = "You asked for proof" if case.identity_asked_on and not case.identified_at else ""
    tasks = [
        Task("Record the request", ""),
        Task(
            "Confirm identity",
            f"{base}/identity" if may_change and case.state == State.RECORDED else "",
            asked,
        ),
        Task(
            "Review what is held", f"{base}/items", _found(case) if plan.digest and case.is_undecided else ""
        ),
        Task("Check and approve", f"{base}/check" if case.is_undecided else ""),
        Task("Erase, check and tell recipients", f"{base}/progress"),
        Task("Read the report and reply", f"{base}/report"),
    ]
    current = NEXT_TASK.get(State(case.state), 4)
    if case.state == State.REVIEW and plan.digest and plan.preview_digest == plan.digest:
        current = 3
    for number, task in enumerate(tasks):
        if number < current:
            task.status, task.tone = "Done", "good"
        elif number == current:
            task.status, task.tone = (
                "Next" if current in (1, 2, 5) or case.state == State.REVIEW else case.get_state_display(),
                "info",
            )
        elif number != 3 or not plan.digest or not case.identified_at:
            task.href = ""
    if case.outcome in (Request.Outcome.REFUSED, Request.Outcome.WITHDRAWN):
        return [tasks[0], Task(f"Close it as {case.outcome}", "", status="Done", tone="good"), tasks[-1]]
    return tasks


def _found(case: Request) -> str:
    tally = groups.tally(case)
    counts = {"kept": tally.kept, "on hold": tally.held, "not judged": tally.unjudged}
    return ", ".join(
        [f"{counted(tally.total, 'record')} to erase", *(f"{n:,} {what}" for what, n in counts.items() if n)]
    )
