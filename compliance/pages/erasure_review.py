"""From what is held to approval."""

from collections import defaultdict
from functools import partial
from typing import Any
from urllib.parse import urlencode

import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from compliance.erasure import answers, approval, choices, groups, plans, probes, progress
from compliance.erasure.groups import GROUPS, UNMATCHED
from compliance.erasure.probes import ProbeResult
from compliance.models.erasures import PlanItem
from compliance.models.requests import Request
from compliance.pages import cursors
from compliance.pages.asking import ask, bound
from compliance.pages.guards import BOTH, form_errors, page
from compliance.pages.request_steps import about
from compliance.requests import forms, recording
from ledger import chain, jobs, tenants
from ledger.actors import OFFICERS, Actor
from ledger.errors import Conflict, NotFound, Refused
from ledger.models.calls import Job

Chosen = PlanItem.Choice
IN_OVERVIEW, ON_A_PAGE = 20, 100
PATIENCE_SECONDS = 1.0


@page("requests/<id:id>/items", name="erasure_items", methods=BOTH)
def items(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    case, form = recording.get_erasure(id, actor=actor), bound(forms.KeepForm, request)
    if not case.is_undecided and request.method == "POST":
        return redirect(case)
    if form.is_valid():
        with form_errors(form):
            _save_choices(request, case, form.cleaned_data, actor)
            return _onward(request, case, actor)
    if waiting := _searching(request, case, "search", actor):
        return waiting
    context = {
        "case": case,
        "plan": plans.of(case),
        "form": form,
        "sections": _sections(request, case, actor),
        "is_overview": not ("group" in request.GET or "item" in request.GET),
        "editable": case.is_undecided and actor.role in OFFICERS,
        "tally": groups.tally(case),
    }
    return render(request, "erasure/items.html", context | about(case, actor))


@page("requests/<id:id>/search", name="erasure_search", methods=("POST",))
def search(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    case = recording.get_erasure(id, actor=actor)
    if case.is_undecided:
        progress.start_job(case, "search", actor=actor)
    return redirect("erasure_items", id)


@page("requests/<id:id>/concept", name="erasure_concept", roles=OFFICERS, methods=BOTH)
def concept(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    case = recording.get_erasure(id, actor=actor)
    return ask(
        request,
        bound(forms.ConceptForm, request, initial=about(case, actor)["text"]),
        partial(choices.set_concept, case, actor=actor),
        back=case.get_absolute_url(),
        title="Change what is to be erased",
        eyebrow=case.reference,
        lead="The search starts afresh, and the choices made so far are dropped.",
        button="Save",
    )


@page("requests/<id:id>/check", name="erasure_check", methods=BOTH)
def check(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    """Check your answers. A POST here adds or removes a probe."""
    case = recording.get_erasure(id, actor=actor)
    if not case.is_undecided:
        return redirect("erasure_progress", id)
    if "remove" in request.POST:
        probes.remove(case, request.POST["remove"].replace("\0", ""), actor=actor)
        return redirect("erasure_check", id)
    form = bound(forms.ProbeForm, request)
    if form.is_valid():
        with form_errors(form):
            probes.add(case, **form.cleaned_data, actor=actor)
            return redirect("erasure_check", id)
    if waiting := _searching(request, case, "preview", actor):
        return waiting
    plan, first = plans.of(case), [entry.data["actor"] for entry in progress.approvals(case)]
    changed = case.items.exclude(change="").order_by("id")
    context = {
        "case": case,
        "plan": plan,
        "form": form,
        "tally": groups.tally(case),
        "changed": groups.rows(list(changed[:IN_OVERVIEW]), actor=actor),
        "changed_count": changed.count(),
        "first_approver": ", ".join(tenants.actor_names(first).values()),
        "is_first_approver": actor.id in first and case.tenant.second_approver,
        "needs_second": case.tenant.second_approver and not first,
    }
    return render(request, "erasure/check.html", context | about(case, actor) | _preview(case, actor))


@page("requests/<id:id>/approve", name="erasure_approve", methods=("POST",))
def approve(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    case = recording.get_erasure(id, actor=actor)
    try:
        job = approval.submit(case, request.POST.get("digest", "").replace("\0", "")[:100], actor=actor)
    except Conflict as refusal:
        messages.warning(request, refusal.detail)
        return redirect("erasure_check", id)
    if job:
        jobs.wait(job, PATIENCE_SECONDS)
    return redirect("erasure_progress", id)


def _searching(request: HttpRequest, case: Request, kind: str, actor: Actor) -> HttpResponse | None:
    """The page to show while a job makes the plan or its preview, or None once that is there."""
    is_polling = "HX-Request" in request.headers
    job = progress.last_job(case) if case.is_undecided else None
    job = job and jobs.wait(job, 0 if is_polling else PATIENCE_SECONDS)
    if (job is None or (job.finished and not _has_failed(job, kind))) and _is_missing(case, kind):
        if actor.role not in OFFICERS:
            return render(request, "erasure/searching.html", {"case": case})
        job = jobs.wait(progress.start_job(case, kind, actor=actor), PATIENCE_SECONDS)
    if job and (not job.finished or (_has_failed(job, kind) and not is_polling)):
        return render(request, "erasure/searching.html", {"case": case, "job": job, "kind": kind})
    case.refresh_from_db()
    return redirect(request.get_full_path()) if is_polling else None


def _has_failed(job: Job, kind: str) -> bool:
    return job.state == Job.State.FAILED and job.kind in ("erasure.search", f"erasure.{kind}")


def _is_missing(case: Request, kind: str) -> bool:
    plan = plans.of(case)
    lacks_preview = kind == "preview" and (plan.outdated or plan.preview_digest != plan.digest)
    return case.is_undecided and (not plan.digest or lacks_preview)


def _sections(request: HttpRequest, case: Request, actor: Actor) -> list[dict[str, Any]]:
    name, after = request.GET.get("group"), cursors.number(request, "after") or 0
    only = [id for id in request.GET.getlist("item")[:ON_A_PAGE] if id.isidentifier()]
    if name == UNMATCHED:
        found = groups.unmatched(case, only, after, ON_A_PAGE + 1)
        return [_section(request, found, ON_A_PAGE, actor, name=name)]
    if name and name not in GROUPS:
        raise NotFound("There is no such group of items.")
    sections = []
    for group in [GROUPS[name]] if name else GROUPS.values():
        listed, size = group.items(case), ON_A_PAGE if name else IN_OVERVIEW
        listed = listed.filter(record__in=only) if only else listed
        if count := listed.count():
            found = list(listed.filter(id__gt=after)[: size + 1])
            unjudged = listed.filter(choice=Chosen.OPEN).count()
            sections.append(
                _section(
                    request, found, size, actor, name=group.name, group=group, count=count, unjudged=unjudged
                )
            )
    return sections


def _section(
    request: HttpRequest, found: list[PlanItem], size: int, actor: Actor, **more: Any
) -> dict[str, Any]:
    """After a form with an error, each row shows what was chosen in it."""
    rows = [
        (row, request.POST.get(f"choice-{row.item.record}", row.item.choice))
        for row in groups.rows(found[:size], actor=actor)
    ]
    return {"rows": rows, "next": found[size - 1].pk if len(found) > size else None, **more}


def _save_choices(request: HttpRequest, case: Request, exception: dict[str, Any], actor: Actor) -> None:
    """Only what was changed in this form counts, so that it does not undo a colleague's choices."""
    chosen = defaultdict(list)
    for key, choice in request.POST.items():
        record = key.removeprefix("choice-")
        if record != key and record.isidentifier() and choice != request.POST.get(f"shown-{record}"):
            chosen[str(choice)].append(record)
    name, _, for_all = request.POST.get("all", "").partition(":")
    with chain.writing(actor.tenant_id):
        for choice, records in chosen.items():
            _decide(case, records, choice, exception, actor)
        if group := GROUPS.get(name):
            rest = group.items(case) if group.is_sure else group.items(case).filter(choice=Chosen.OPEN)
            _decide(case, [*plans.ids(rest)], for_all, exception, actor)


def _decide(case: Request, records: list[str], choice: str, exception: dict[str, Any], actor: Actor) -> None:
    if choice == Chosen.KEEP and not exception["ground"]:
        advice = "If a likely match is not about the fact at all, mark it “Unrelated” instead."
        raise Refused(f"Choose the ground on which you keep these items. {advice}", field="ground")
    choices.decide(case, records, choice, **exception if choice == Chosen.KEEP else {}, actor=actor)


def _onward(request: HttpRequest, case: Request, actor: Actor) -> HttpResponse:
    here = f"/requests/{case.id}/items"
    if "all" in request.POST:
        return redirect(request.get_full_path())
    if "see" not in request.POST:
        progress.start_job(case, "preview", actor=actor)
        return redirect("erasure_check", case.id)
    name, _, after = request.POST["see"].partition(":")
    return redirect(f"{here}?{urlencode({'group': name, 'after': after})}" if name else here)


def _preview(case: Request, actor: Actor) -> dict[str, Any]:
    shown, going = answers.preview(case, actor=actor).probes, probes.going(case)
    for each in shown:
        each.reading = msgspec.structs.replace(each.reading, finding=probes.judge(each.reading, going))
    readings = [each.reading for each in shown]
    series = probes.series(readings)
    return {
        "probes": [(each, [id for id in each.reading.used_before if id in going]) for each in shown],
        "questions": [each.question for each in shown],
        "series": {"Now": series["Before"], "After the erasure": series["After"]},
        "is_inconclusive": probes.overall(readings) == ProbeResult.INCONCLUSIVE,
    }
