import zoneinfo
from functools import cache, partial
from typing import Any

import msgspec
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from compliance.desk import handling
from compliance.pages.asking import ask, bound
from compliance.pages.guards import BOTH, form_errors, page
from ledger import jobs, records, tenants
from ledger.actors import ADMINS, Actor
from ledger.errors import Conflict, NotFound
from ledger.models.calls import Job
from ledger.models.tenants import Tenant
from memory import retention

PATIENCE_SECONDS = 1


@cache
def _zones() -> list[tuple[str, str]]:
    return [(zone, zone.replace("_", " ")) for zone in sorted(zoneinfo.available_timezones())]


def _days(label: str, hint: str, *, least: int = 0, required: bool = False) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, help_text=hint, required=required, min_value=least, max_value=retention.MOST_DAYS
    )


class SettingsForm(forms.Form):
    time_zone = forms.ChoiceField(choices=_zones, help_text="It decides what day it is, for every deadline.")
    holiday_calendar = forms.CharField(
        required=False,
        max_length=16,
        help_text="A country code, with a region if needed: IE, GB-ENG, DE-BY, US-CA. "
        "A deadline that ends on one of its public holidays moves on. Open requests are worked out again.",
    )
    conversation_days = _days(
        "Days for which you keep raw conversations", "A trace then says whether the messages still exist."
    )
    backup_days = _days(
        "Days for which you keep backups", "Reports and replies say when the last one expires."
    )
    second_approver = forms.BooleanField(label="Two people must approve each erasure", required=False)

    def clean_holiday_calendar(self) -> str:
        return self.cleaned_data["holiday_calendar"].upper()


class RuleForm(forms.Form):
    days = _days(
        "Erase after this many days", "Counted from when a line was written here.", least=1, required=True
    )
    layer = forms.TypedChoiceField(
        label="Which memories",
        choices={"": "Every layer", 1: "Facts (layer 1)", 2: "Summaries (layer 2)", 3: "Summaries (layer 3)"},
        coerce=int,
        empty_value=None,
        required=False,
        widget=forms.RadioSelect,
        initial="",
    )
    only_retired = forms.BooleanField(
        label="Only those that are soft-deleted, superseded or merged", required=False
    )


@page("settings", name="settings")
def overview(request: HttpRequest, actor: Actor) -> HttpResponse:
    rules = retention.rules(actor.tenant_id)
    names = tenants.actor_names(rule.added_by for rule in rules)
    rows = [(rule, names[rule.added_by], retention.last_applied(rule, actor.tenant_id)) for rule in rules]
    return render(request, "settings/overview.html", {"rules": rows})


@page("settings/edit", name="settings-edit", roles=ADMINS, methods=BOTH)
def edit(request: HttpRequest, actor: Actor) -> HttpResponse:
    initial: Any = Tenant.objects.values(*SettingsForm.base_fields).get(pk=actor.tenant_id)
    return ask(
        request,
        bound(SettingsForm, request, initial=initial),
        partial(handling.change_settings, actor=actor),
        back="/settings",
        done="The settings are saved.",
        title="Change the settings",
        button="Save the settings",
    )


@page("settings/retention/new", name="retention-new", roles=ADMINS, methods=BOTH)
def new_rule(request: HttpRequest, actor: Actor) -> HttpResponse:
    if (form := bound(RuleForm, request)).is_valid():
        with form_errors(form):
            job = retention.start_preview(retention.Terms(**form.cleaned_data), actor=actor)
            return redirect("retention-preview", jobs.wait(job, PATIENCE_SECONDS).id)
    words = {
        "title": "Add a retention rule",
        "lead": "You will see how much it would erase before it is saved.",
        "button": "Preview",
    }
    return render(request, "desk/ask.html", {"form": form, "back": "/settings", **words})


@page("settings/retention/preview/<id:job_id>", name="retention-preview", roles=ADMINS, methods=BOTH)
def preview(request: HttpRequest, actor: Actor, job_id: str) -> HttpResponse:
    job = records.get(Job, job_id, actor=actor)
    if job.kind != retention.PREVIEW:
        raise NotFound("There is no such preview.")
    terms = msgspec.convert(job.arguments, retention.Terms)
    expiry = jobs.answer(job, actor=actor) if job.finished else None
    if request.method == "POST":
        if expiry is None:
            raise Conflict("The preview has not finished yet.")
        retention.add(terms, actor=actor)
        messages.success(request, "The rule is saved. It runs within the hour, and every hour after.")
        return redirect("settings")
    return render(
        request,
        "settings/preview.html",
        {"job": job, "terms": terms, "expiry": expiry, "counting": expiry is None},
    )


@page("settings/retention/<id:rule_id>/remove", name="retention-remove", roles=ADMINS, methods=("POST",))
def remove_rule(request: HttpRequest, actor: Actor, rule_id: str) -> HttpResponse:
    retention.remove(rule_id, actor=actor)
    messages.success(request, "The rule is removed.")
    return redirect("settings")
