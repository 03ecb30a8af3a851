"""The search for a name or phrase across a tenant."""

from itertools import groupby

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from compliance.models.searches import Search
from compliance.pages.asking import bound
from compliance.pages.guards import BOTH, form_errors, page
from compliance.people import forms, searching
from ledger import jobs, records
from ledger.actors import OFFICERS, Actor
from ledger.models.calls import Job


@page("search", name="search", roles=OFFICERS, methods=BOTH)
def search(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = bound(forms.SearchForm, request)
    if form.is_valid():
        with form_errors(form):
            return redirect("search_result", searching.start(form.cleaned_data["phrase"], actor=actor).id)
    return render(request, "people/search.html", {"form": form})


@page("search/<id:id>", name="search_result", roles=OFFICERS)
def search_result(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    form = forms.SearchForm(initial={"phrase": searching.phrase_of(id, actor=actor)})
    job = records.get(Job, records.get(Search, id, actor=actor).job, actor=actor)
    context = {"form": form, "job": job}
    if job.finished:
        result = jobs.answer(job, actor=actor)
        people = [list(hits) for _, hits in groupby(result.hits, lambda hit: hit.subject_ref)]
        context |= {"result": result, "people": people}
    return render(request, "people/search.html", context)
