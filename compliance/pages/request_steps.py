"""The pages that erasure and access requests share: recording, identity, notes, refusal and withdrawal."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from compliance import deadlines
from compliance.models.requests import Request
from compliance.pages.asking import ask, bound
from compliance.pages.guards import BOTH, form_errors, page
from compliance.requests import closing, forms, people, recording, texts
from ledger import limits, notes, tenants
from ledger.actors import OFFICERS, Actor
from ledger.models.entries import Entry
from ledger.models.tenants import Tenant
from memory import subjects
from memory.models.memories import Subject


@page("requests/new", name="request_new", roles=OFFICERS, methods=BOTH)
def new(request: HttpRequest, actor: Actor) -> HttpResponse:
    tenant, is_access = Tenant.objects.get(id=actor.tenant_id), request.GET.get("kind") == Request.Kind.ACCESS
    known = subjects.names(
        [ref for ref in request.GET.getlist("subject")[:1] if ref.isidentifier()], actor=actor
    )
    initial = {"received_on": deadlines.today(tenant), "subject": next(iter(known.values()), "")}
    form = bound(forms.RecordForm if is_access else forms.ErasureForm, request, initial=initial)
    if form.is_valid():
        given = form.cleaned_data
        with form_errors(form):
            deadlines.check_not_future(given["received_on"], tenant)
            case = recording.record(
                people.as_typed(given["subject"], actor=actor),
                received_on=given["received_on"],
                regime=given["regime"],
                concept=given.get("concept") or None,
                contact=given["contact"],
                kind=Request.Kind.ACCESS if is_access else Request.Kind.ERASURE,
                actor=actor,
            )
            messages.success(
                request, f"{case} is recorded. The answer is due by {deadlines.spell(case.due_on)}."
            )
            return redirect(case)
    return render(request, "erasure/new.html", {"form": form, "is_access": is_access})


@page("requests/people", name="request_people", roles=OFFICERS, methods=("POST",))
def suggestions(request: HttpRequest, actor: Actor) -> HttpResponse:
    typed = request.POST.get("subject", "").replace("\0", "").strip()[: limits.LABEL]
    context = {
        "typed": bool(typed),
        "is_known": typed and subjects.find(typed, tenant_id=actor.tenant_id),
        "names": people.suggest(typed, actor=actor),
    }
    return render(request, "erasure/suggestions.html", context)


@page("requests/<id:id>/identity", name="request_identity", roles=OFFICERS, methods=BOTH)
def identity(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    case = recording.get(id, actor=actor)
    onward = f"/requests/{id}/items" if case.kind == Request.Kind.ERASURE else case.get_absolute_url()
    if case.identified_at or not case.is_open:
        return redirect(onward if request.method == "POST" else case)
    today, is_asking = recording.latest_day(case), "asked_on" in request.POST
    asking = forms.AskIdentityForm(request.POST if is_asking else None, initial={"asked_on": today})
    form = forms.IdentityForm(None if is_asking else request.POST or None, initial={"arrived_on": today})
    if not case.identity_asked_on:
        del form.fields["arrived_on"]
    if asking.is_valid():
        with form_errors(asking):
            recording.ask_for_identity(case, asking.cleaned_data["asked_on"], actor=actor)
            messages.success(request, "Noted. Confirm the identity when the proof arrives.")
            return redirect(case)
    if form.is_valid():
        with form_errors(form):
            recording.confirm_identity(case, **form.cleaned_data, actor=actor)
            return redirect(onward)
    context = {
        "case": case,
        "form": form,
        "asking": asking,
        "back": case.get_absolute_url(),
        "title": "Confirm identity",
        "eyebrow": case.reference,
        "lead": "Make sure that the request comes from the person, or from somebody who may act for them.",
        "button": "Confirm and continue",
    }
    return render(request, "erasure/identity.html", context | about(case, actor))


@page("requests/<id:id>/notes", name="request_notes", methods=BOTH)
def case_notes(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    case, form = recording.get(id, actor=actor), bound(forms.NoteForm, request)
    if form.is_valid():
        with form_errors(form):
            recording.add_note(case, form.cleaned_data["note"], actor=actor)
            return redirect(f"{case.get_absolute_url()}#notes")
    return render(request, "erasure/notes.html", {"case": case, "form": form, "notes": _notes(case, actor)})


@page("requests/<id:id>/refuse", name="request_refuse", roles=OFFICERS, methods=BOTH)
def refuse(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    case = recording.get(id, actor=actor)
    return ask(
        request,
        bound(forms.RefusalForm, request),
        partial(closing.refuse, case, actor=actor),
        back=case.get_absolute_url(),
        title="Refuse the request",
        eyebrow=case.reference,
        lead="This closes it for good. The person is still owed a reply by the deadline. "
        "To keep only some items, go on to the review instead.",
        button="Refuse and close",
        final=True,
    )


@page("requests/<id:id>/withdraw", name="request_withdraw", roles=OFFICERS, methods=BOTH)
def withdraw(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    case = recording.get(id, actor=actor)
    return ask(
        request,
        bound(forms.WithdrawalForm, request),
        partial(closing.withdraw, case, actor=actor),
        back=case.get_absolute_url(),
        title="Record a withdrawal",
        eyebrow=case.reference,
        lead="This closes the request for good, with nothing done.",
        button="Close as withdrawn",
        final=True,
    )


def file_of(case: Request, actor: Actor) -> dict[str, Any]:
    """What a request's own page shows, whichever its kind."""
    return about(case, actor) | {
        "case": case,
        "is_on_record": Subject.objects.filter(id=case.subject).exists(),
        "notes": _notes(case, actor),
        "note_form": forms.NoteForm(),
    }


def about(case: Request, actor: Actor) -> dict[str, Any]:
    """The request's text, as far as it still exists and this reader may see it."""
    kinds = (
        texts.Kind.REQUESTER,
        texts.Kind.CONTACT,
        texts.Kind.CONCEPT,
        texts.Kind.IDENTITY,
        texts.Kind.REASON,
    )
    absent = "Erased" if actor.reads_text else "Withheld from your role"
    return {"text": {kind.value: texts.latest(case, kind, actor=actor) for kind in kinds}, "absent": absent}


def _notes(case: Request, actor: Actor) -> list[dict[str, object]]:
    rows = list(texts.rows(case, texts.Kind.NOTE))
    entries = Entry.objects.filter(tenant_id=case.tenant_id, position__in=[row.written for row in rows])
    authors = dict(entries.values_list("target", "actor"))
    names, written = tenants.actor_names(authors.values()), notes.texts((row.id for row in rows), actor=actor)
    return [
        {"text": written.get(row.id), "author": names.get(authors.get(row.id, "")), "created": row.created}
        for row in rows
    ]
