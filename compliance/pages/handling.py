"""Assigning and extending a request, and reviewing what it kept."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from compliance import deadlines
from compliance.desk import handling, kept
from compliance.fields import day, paragraph
from compliance.models.requests import Exemption
from compliance.pages.asking import ask, bound
from compliance.pages.guards import BOTH, page
from compliance.requests import recording
from ledger.actors import OFFICERS, Actor


class ExtendForm(forms.Form):
    reason = paragraph("Why is more time needed?", help_text="The person will read this in the notice.")
    sent_on = day(
        "The day on which the notice goes out", help_text="Today, unless you have already told the person."
    )


class KeepForm(forms.Form):
    ground = forms.ChoiceField(label="Which items?", widget=forms.RadioSelect)
    reason = paragraph("Why does the exception still apply?")
    review_on = day("Next review")


@page("requests/<id:request_id>/assign", name="request-assign", methods=("POST",))
def assign(request: HttpRequest, actor: Actor, request_id: str) -> HttpResponse:
    case = recording.get(request_id, actor=actor)
    handling.assign(case, request.POST.get("assignee"), actor=actor)
    messages.success(request, f"{case} is {'assigned' if case.assignee else 'unassigned'}.")
    return redirect(case)


@page("requests/<id:request_id>/extend", name="request-extend", roles=OFFICERS, methods=BOTH)
def extend(request: HttpRequest, actor: Actor, request_id: str) -> HttpResponse:
    case = recording.get(request_id, actor=actor)
    if case.extended_on:
        return redirect("request-letter", case.id, "extension")
    form = bound(ExtendForm, request, initial={"sent_on": recording.latest_day(case)})
    extended = recording.deadline(case, if_extended=True)
    response = ask(
        request,
        form,
        partial(handling.extend, case, actor=actor),
        back=case.get_absolute_url(),
        done="The deadline is extended. Now send this notice to the person.",
        title="Extend the deadline",
        eyebrow=case.reference,
        lead=f"The answer would be due by {deadlines.spell(extended.due_on)}. "
        f"The person must be given notice, with reasons, by {deadlines.spell(extended.extend_by)}.",
        button="Extend and write the notice",
    )
    return redirect("request-letter", case.id, "extension") if case.extended_on else response


@page("requests/<id:request_id>/kept", name="request-kept", methods=BOTH)
def review_kept(request: HttpRequest, actor: Actor, request_id: str) -> HttpResponse:
    case = recording.get(request_id, actor=actor)
    items = kept.still_kept(actor.tenant_id).filter(request=case)
    groups = items.values_list("ground").annotate(Count("id"), first=Min("review_on")).order_by("first")
    form = bound(KeepForm, request, initial={"ground": groups[0][0] if groups else ""})
    grounds: Any = form.fields["ground"]
    grounds.choices = [(ground, Exemption(ground).label) for ground, *_ in groups]
    return ask(
        request,
        form,
        partial(kept.keep_longer, case, actor=actor),
        back=case.get_absolute_url(),
        done="The next review is set.",
        template="desk/kept.html",
        case=case,
        groups=[(Exemption(ground).label, count, first) for ground, count, first in groups],
    )
