"""Whether the ledger is intact: its checks, its anchors and its alarms."""

import re

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import dateformat, timezone

from compliance.fields import paragraph
from compliance.pages.asking import bound
from compliance.pages.entries import page_of
from compliance.pages.guards import BOTH, form_errors, page
from ledger import alarms, anchors, browsing, ids, jobs, notes, records, tenants
from ledger.actors import Actor
from ledger.api import evidence
from ledger.errors import NotFound
from ledger.models.calls import Job
from ledger.models.verification import Alarm, Verification
from ledger.verification import runs

CHARTED_RUNS = 14
LISTED = 50
LATE_AFTER_SECONDS = 60


class Explanation(forms.Form):
    explanation = paragraph(
        "What happened?",
        help_text="The cause, who looked into it, and what was done. Leave out customers’ personal data.",
    )


@page("ledger", name="ledger")
def overview(request: HttpRequest, actor: Actor) -> HttpResponse:
    history = runs.history(actor.tenant_id)
    full = list(history.filter(mode=Verification.Mode.FULL)[:CHARTED_RUNS])
    status = anchors.status(actor.tenant_id)
    context = {
        "last": history.first(),
        "last_full": full[0] if full else None,
        "anchors": status,
        "waiting": max(status.entries - status.anchored, 0),
        "late": status.lag_seconds > LATE_AFTER_SECONDS,
        "lag_minutes": int(status.lag_seconds // 60),
        "reach": anchors.reach(),
        "alarms": alarms.open_alarms(actor.tenant_id)[:LISTED],
        "explained": Alarm.objects.filter(tenant_id=actor.tenant_id)
        .exclude(explained=None)
        .order_by("-id")[:10],
        "entries": browsing.search(actor.tenant_id, columns={})[0][:6],
        "labels": [dateformat.format(timezone.localtime(run.finished), "j M H:i") for run in reversed(full)],
        "series": {
            name: [run.total if run.valid == valid else None for run in reversed(full)]
            for name, valid in (("Intact", True), ("Fault found", False))
            if any(run.valid == valid for run in full)
        },
    }
    return render(request, "ledger/overview.html", context)


@page("ledger/verify", name="ledger_verify", methods=("POST",), reads_only=True)
def verify(request: HttpRequest, actor: Actor) -> HttpResponse:
    return redirect("ledger_verifying", runs.start(Verification.Mode.FULL, actor=actor).id)


@page("ledger/verify/<id:id>", name="ledger_verifying")
def verifying(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    job = records.get(Job, id, actor=actor)
    if job.kind != runs.JOB:
        raise NotFound("There is no such check.")
    if job.finished:
        return redirect("ledger_check", jobs.answer(job, actor=actor)["id"])
    return render(request, "ledger/verifying.html", {"job": job})


@page("ledger/checks", name="ledger_checks")
def checks(request: HttpRequest, actor: Actor) -> HttpResponse:
    history = runs.history(actor.tenant_id)
    if not request.GET.get("routine"):
        history = history.filter(mode=Verification.Mode.FULL)
    if re.fullmatch(ids.PATTERN, before := request.GET.get("before", "")):
        last_shown = records.get(Verification, before, actor=actor)
        history = history.filter(finished__lt=last_shown.finished or last_shown.started)
    found = list(history[: LISTED + 1])
    names = tenants.actor_names(run.actor for run in found)
    context = {
        "runs": [(run, names[run.actor]) for run in found[:LISTED]],
        "older": found[LISTED - 1].id if len(found) > LISTED else None,
    }
    return render(request, "ledger/checks.html", context)


@page("ledger/checks/<id:id>", name="ledger_check")
def check(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    run = records.get(Verification, id, actor=actor)
    if run.finished is None:
        raise NotFound("This check has not finished.")
    context = {"run": run, "who": tenants.actor_names([run.actor])[run.actor]}
    return render(request, "ledger/check.html", context | _scene(actor, run.first_broken_at))


@page("ledger/alarms/<id:id>", name="ledger_alarm", methods=BOTH)
def alarm(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    found = records.get(Alarm, id, actor=actor)
    form = bound(Explanation, request)
    if form.is_valid():
        with form_errors(form):
            alarms.explain(id, form.cleaned_data["explanation"], actor=actor)
            messages.success(request, "Your explanation is in the ledger, and the alarm is closed.")
            return redirect("ledger_alarm", id)
    context = {
        "alarm": found,
        "form": form,
        "record_page": page_of(found.record),
        "explanation": notes.texts([found.note], actor=actor).get(found.note),
        "who": tenants.actor_names([found.explained_by])[found.explained_by],
    }
    return render(request, "ledger/alarm.html", context | _scene(actor, found.position))


@page("ledger/checkpoint", name="ledger_checkpoint", methods=BOTH)
def checkpoint(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        evidence.checkpoint(actor)
        return redirect("ledger_checkpoint")
    return render(request, "ledger/checkpoint.html", {"anchors": anchors.status(actor.tenant_id)})


def _scene(actor: Actor, position: int | None) -> dict[str, object]:
    return {} if position is None else {"scene": browsing.scene(actor.tenant_id, position)}
