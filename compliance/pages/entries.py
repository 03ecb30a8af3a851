"""Browsing the ledger's entries."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone

from compliance.pages import cursors
from compliance.pages.guards import page
from ledger import browsing, ids, links, tenants
from ledger.actions import Action
from ledger.actors import Actor
from ledger.api import evidence
from ledger.errors import NotFound

SECTIONS = {
    "mem": "memories",
    "sub": "people",
    "req": "requests",
    "rev": "reviews",
    "alm": "ledger/alarms",
    "hld": "holds",
    "rcp": "recipients",
}


class Day(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")

    def validate(self, value: date | None) -> None:
        if value and not 1970 <= value.year < 9999:
            raise forms.ValidationError("Enter a date with a four-digit year, from 1970 on.")


class EntryFilter(forms.Form):
    actor = forms.ChoiceField(label="Who", required=False)
    action = forms.ChoiceField(
        label="What", required=False, choices=[("", "Anything"), *sorted(Action.choices, key=lambda c: c[1])]
    )
    since = Day(label="From", required=False)
    until = Day(label="To", required=False)
    target = forms.CharField(required=False, max_length=ids.LENGTH, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, actor: Actor) -> None:
        super().__init__(request.GET)
        who: Any = self.fields["actor"]
        who.choices = [("", "Anyone"), *tenants.actors_of(actor.tenant_id).items()]


def page_of(id: str) -> str:
    """The address of a record's own page, or "" if its kind has none."""
    section = SECTIONS.get(id.partition("_")[0])
    return f"/{section}/{id}" if section else ""


def _start_of(day: date | None, days_later: int = 0) -> datetime | None:
    if day is None:
        return None
    return datetime.combine(day + timedelta(days_later), time.min, timezone.get_current_timezone())


@page("ledger/entries", name="ledger_entries")
def entries(request: HttpRequest, actor: Actor) -> HttpResponse:
    filters = EntryFilter(request, actor)
    context: dict[str, object] = {"filters": filters}
    if filters.is_valid():
        chosen = filters.cleaned_data
        context["entries"], context["older"] = browsing.search(
            actor.tenant_id,
            columns={name: chosen[name] for name in ("actor", "action", "target") if chosen[name]},
            since=_start_of(chosen["since"]),
            until=_start_of(chosen["until"], 1),
            before=cursors.number(request, "before"),
        )
    return render(request, "ledger/entries.html", context)


@page("ledger/entries/<int:position>", name="ledger_entry")
def entry(request: HttpRequest, actor: Actor, position: int) -> HttpResponse:
    scene = browsing.scene(actor.tenant_id, min(position, links.BEYOND))
    if scene.entry is None:
        raise NotFound("The ledger has no entry with that number.")
    context = {"scene": scene, "entry": scene.entry, "target_page": page_of(scene.entry.target)}
    return render(request, "ledger/entry.html", context)


@page("ledger/export", name="ledger_export")
def export(request: HttpRequest, actor: Actor) -> StreamingHttpResponse:
    return evidence.export(actor)
