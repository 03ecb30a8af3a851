"""The list of incident reviews, and the first step of a new one."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from compliance.models.reviews import Review
from compliance.pages.asking import bound
from compliance.pages.cursors import cursor, number
from compliance.pages.guards import BOTH, form_errors, page
from compliance.pages.people import find_subject
from compliance.pages.review_steps import STEPS
from compliance.people import browsing
from compliance.provenance import wording
from compliance.reports import routes
from compliance.reviews import concluding, forms, recalls, report, reviewing
from ledger import access, notes, records, tenants
from ledger.actors import OFFICERS, Actor
from ledger.errors import Refused
from ledger.models.sealed import Note
from memory.models.memories import Memory


@page("reviews", name="reviews")
def reviews(request: HttpRequest, actor: Actor) -> HttpResponse:
    found = Review.objects.filter(tenant_id=actor.tenant_id, number__lt=cursor(request)).order_by("-number")
    shown = list(found[: browsing.PAGE])
    about = Note.objects.filter(about__in=[row.id for row in shown], kind=reviewing.SUMMARY)
    summaries = dict(about.values_list("about", "id"))
    texts = notes.texts(summaries.values(), actor=actor)
    if texts:
        access.record("list", "", list(texts), actor=actor)
    names = tenants.actor_names({row.opened_by for row in shown})
    listed = [
        (row, row.id in summaries, texts.get(summaries.get(row.id, "")), names[row.opened_by])
        for row in shown
    ]
    older = shown[-1].number if shown and shown[-1].number > 1 else None
    return render(request, "reviews/list.html", {"reviews": listed, "older": older})


@page("reviews/new", name="review_new", roles=OFFICERS, methods=BOTH)
def new_review(request: HttpRequest, actor: Actor) -> HttpResponse:
    again = forms.ReproduceForm(request.POST if "query" in request.POST else None)
    past = forms.PastRecallForm(
        request.POST if "moment" in request.POST else None,
        auto_id="past_%s",
        initial={"moment": timezone.now()},
    )
    found = None
    if again.is_valid():
        with form_errors(again):
            subject = find_subject(again.cleaned_data["subject"], actor)
            read = recalls.reproduce(subject, again.cleaned_data["query"], actor=actor)
            return redirect(f"{reverse('review_choose')}?read={read.pk}")
    if past.is_valid():
        with form_errors(past):
            name = past.cleaned_data["subject"]
            found = recalls.near(
                past.cleaned_data["moment"], find_subject(name, actor) if name else None, actor=actor
            )
    context = {"again": again, "past": past, "found": found, "steps": STEPS}
    return render(request, "reviews/new.html", context)


@page("reviews/choose", name="review_choose", roles=OFFICERS, methods=BOTH)
def choose_memories(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Offers the lines that the recall `?read=` returned, or the one line `?memory=`."""
    read_id, memory_id = number(request, "read"), request.GET.get("memory", "")
    read = None if read_id is None else reviewing.find_read(read_id, actor=actor)
    if not read and not memory_id.isprintable():
        raise Refused("The address is damaged.")
    if not (read or memory_id):
        return redirect("review_new")
    returned = read.record_ids if read else [records.get(Memory, memory_id, actor=actor).id]
    returned = [id for id in returned if id.startswith(Memory.PREFIX)]
    rows = Memory.objects.defer("vector").in_bulk(returned)
    form = bound(forms.OpeningForm, request, offered=[id for id in returned if id in rows])
    if form.is_valid():
        with form_errors(form):
            review = concluding.open_and_verify(**form.cleaned_data, read=read_id, actor=actor)
            return redirect("review_step", review.id, 2)
    lines = browsing.shown_lines([rows[id] for id in returned if id in rows], actor=actor)
    context = {
        "form": form,
        "read": read,
        "caller": read and tenants.actor_names([read.actor])[read.actor],
        "lines": wording.labelled(lines),
        "erased": len(returned) - len(lines),
        "steps": STEPS,
    }
    return render(request, "reviews/choose.html", context)


routes.serve_pages(report.KIND)
