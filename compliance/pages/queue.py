from datetime import date
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from compliance import deadlines
from compliance.deadlines import Regime
from compliance.desk import agenda, handling, queue
from compliance.desk.queue import Filters, Party, View
from compliance.models.requests import Request
from compliance.pages.asking import bound
from compliance.pages.guards import BOTH, page
from compliance.reports import pdf
from ledger import ids, limits
from ledger.actors import Actor
from ledger.errors import Refused
from ledger.models.tenants import Tenant
from memory.transfer import spreadsheet

PAGE = 50
ANY = [("", "Any")]


class FilterForm(forms.Form):
    view = forms.ChoiceField(choices=View, required=False, widget=forms.HiddenInput)
    kind = forms.ChoiceField(choices=[*ANY, *Request.Kind.choices], required=False)
    regime = forms.ChoiceField(label="Law", choices=[*ANY, *Regime.choices], required=False)
    waiting = forms.ChoiceField(label="Waiting on", choices=[*ANY, *Party.choices], required=False)
    assignee = forms.RegexField(f"^(nobody|{ids.PATTERN})$", label="Assigned to", required=False)
    after = forms.IntegerField(min_value=1, max_value=2**31 - 1, required=False)


class SearchForm(forms.Form):
    words = forms.CharField(max_length=limits.LABEL)


@page("requests", name="requests", methods=BOTH, reads_only=True)
def request_queue(request: HttpRequest, actor: Actor) -> HttpResponse:
    """A search is a POST, since its words can be a person's id."""
    form, filters, after, today = _asked(request, actor)
    if searched := (search := bound(SearchForm, request)).is_valid():
        found = list(queue.search(search.cleaned_data["words"], PAGE + 1, actor=actor))
    else:
        found = list(queue.filtered(filters, today, after=after, actor=actor)[: PAGE + 1])
    counts = agenda.counts(today, actor=actor)
    staff = [(user.ref, str(user)) for user in handling.assignable(actor.tenant_id)]
    form.fields["assignee"].widget = forms.Select(choices=[("", "Anybody"), ("nobody", "Nobody"), *staff])
    context = {
        "form": form,
        "search": search,
        "searched": searched,
        "view": filters.view,
        "views": [(view, counts[view]) for view in View],
        "lines": queue.lines(found[:PAGE], today, actor=actor),
        "last": found[PAGE - 1].number if len(found) > PAGE else None,
        "any": counts[View.ALL],
    }
    return render(request, "desk/queue.html", context)


@page("requests/export.csv", name="requests-csv")
def export(request: HttpRequest, actor: Actor) -> HttpResponse:
    _, filters, _, today = _asked(request, actor)
    content = spreadsheet.write(queue.COLUMNS, queue.rows(queue.filtered(filters, today, actor=actor)))
    return pdf.attachment(b"".join(content), f"requests-{today}.csv", spreadsheet.MEDIA_TYPE)


def _asked(request: HttpRequest, actor: Actor) -> tuple[FilterForm, Filters, int | None, date]:
    if not (form := FilterForm(request.GET)).is_valid():
        raise Refused(f"The address has a filter that is not known: {', '.join(form.errors)}.")
    values: dict[str, Any] = {name: value for name, value in form.cleaned_data.items() if value}
    after = values.pop("after", None)
    return form, Filters(**values), after, deadlines.today(Tenant.objects.get(pk=actor.tenant_id))
