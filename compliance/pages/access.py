import msgspec
from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from compliance.access import copy, review
from compliance.fields import paragraph
from compliance.pages.asking import bound
from compliance.pages.guards import BOTH, form_errors, page
from compliance.pages.request_steps import file_of
from compliance.reports import pdf
from ledger.actors import OFFICERS, Actor

PAGE = 100


class ProvideForm(forms.Form):
    purposes = paragraph(
        "Why do you hold this data?",
        help_text="The purposes, in words for the person. It goes into the letter.",
    )


@page("requests/<id:request_id>/access", name="access")
def overview(request: HttpRequest, actor: Actor, request_id: str) -> HttpResponse:
    return render(request, "access/case.html", file_of(review.get(request_id, actor=actor), actor))


@page("requests/<id:request_id>/access/items", name="access-items", roles=OFFICERS, methods=BOTH)
def items(request: HttpRequest, actor: Actor, request_id: str) -> HttpResponse:
    case = review.get(request_id, actor=actor)
    if case.state != case.State.REVIEW:
        return redirect(case)
    if request.method == "POST":
        choices = {
            id: word == "withhold" for id, word in request.POST.items() if word in ("withhold", "include")
        }
        if rest := request.POST.get("rest"):
            choices = dict.fromkeys(request.POST.getlist("unjudged"), rest != "in") | choices
        review.choose(case, choices, actor=actor)
        following = request.POST.get("following", "")
        return (
            redirect(f"{request.path}?page={following}")
            if following.isdigit()
            else redirect("access-provide", case.id)
        )
    found = review.of(case, actor=actor)
    shown = Paginator(found.candidates, PAGE).get_page(request.GET.get("page"))
    return render(
        request,
        "access/items.html",
        {"case": case, "shown": shown, "unjudged": [each.id for each in shown if each.withheld is None]},
    )


@page("requests/<id:request_id>/access/provide", name="access-provide", roles=OFFICERS, methods=BOTH)
def provide(request: HttpRequest, actor: Actor, request_id: str) -> HttpResponse:
    case = review.get(request_id, actor=actor)
    if case.state != case.State.REVIEW:
        return redirect(case)
    found, form = review.of(case, actor=actor), bound(ProvideForm, request)
    form.fields["purposes"].required = bool(found.candidates)
    if form.is_valid():
        with form_errors(form):
            review.provide(case, request.POST.get("digest", ""), form.cleaned_data["purposes"], actor=actor)
            return redirect("request-letter", case.id, "reply")
    unjudged = [at for at, each in enumerate(found.candidates) if each.withheld is None]
    context = {
        "case": case,
        "review": found,
        "form": form,
        "page": unjudged[0] // PAGE + 1 if unjudged else 1,
    }
    return render(request, "access/provide.html", context)


@page("requests/<id:request_id>/access/copy.json", name="access-copy", roles=OFFICERS)
def copy_as_json(request: HttpRequest, actor: Actor, request_id: str) -> HttpResponse:
    case = review.get(request_id, actor=actor)
    content = msgspec.json.format(msgspec.json.encode(copy.download(case, actor=actor)))
    return pdf.attachment(content, f"{case.reference}-copy.json", "application/json")
