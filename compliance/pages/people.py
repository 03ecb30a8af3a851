"""Finding a person, and what is held about them."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from compliance.models.requests import Request
from compliance.models.reviews import Review
from compliance.pages.asking import bound
from compliance.pages.cursors import cursor
from compliance.pages.guards import BOTH, form_errors, page
from compliance.people import browsing, forms
from compliance.provenance import wording
from ledger import records
from ledger.actors import Actor
from ledger.errors import NotFound
from memory import holds, recall, subjects
from memory.models.memories import Memory, Subject

LATEST = 10


@page("people", name="people", methods=BOTH, reads_only=True)
def people(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = bound(forms.FindForm, request)
    if form.is_valid():
        with form_errors(form):
            return redirect("person", find_subject(form.cleaned_data["subject"], actor).id)
    context = {"form": form, "search": forms.SearchForm(), "reads_text": actor.reads_text}
    return render(
        request, "people/people.html", context | {"people": browsing.people(cursor(request), actor=actor)}
    )


def find_subject(name: str, actor: Actor) -> Subject:
    actor.require_text()
    if subject := subjects.find(name, tenant_id=actor.tenant_id):
        return subject
    raise NotFound(
        "Nothing is held under this id. Check its spelling and case, or search for it.", field="subject"
    )


@page("people/<id:id>", name="person", methods=BOTH, reads_only=True)
def person(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    """A POST tries a recall."""
    subject = records.get(Subject, id, actor=actor)
    name, recalled = subjects.names([id], actor=actor).get(id), None
    form = bound(forms.QueryForm, request)
    if form.is_valid():
        with form_errors(form):
            recalled = recall.recall(name or id, form.cleaned_data["query"], actor=actor)
    context = {"subject": subject, "name": name, "form": form, "recalled": recalled}
    if request.method == "POST" and "HX-Request" in request.headers:
        return render(request, "people/recall.html", context)
    state = request.GET.get("state", "")
    state = state if state in Memory.State.values else ""
    lines = browsing.lines(subject, state, cursor(request), actor=actor)
    records_held = {
        "lines": wording.labelled(lines.items),
        "older": lines.older,
        "count": browsing.count_lines(id),
        "state": state,
        "states": [("", "All"), *((value, wording.state(value).text) for value in Memory.State.values)],
        "guidance": browsing.guidance(subject, actor=actor),
        "holds": holds.listed(actor=actor).filter(subject=id),
        "requests": Request.objects.filter(subject=id).order_by("-number")[:LATEST],
        "reviews": Review.objects.filter(lines__subject=id).distinct().order_by("-number")[:LATEST],
    }
    return render(request, "people/person.html", context | records_held)
