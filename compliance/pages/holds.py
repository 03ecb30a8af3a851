from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from compliance.fields import line, paragraph
from compliance.pages.asking import ask, bound
from compliance.pages.guards import BOTH, page
from compliance.requests import people
from ledger import limits, notes, records, tenants
from ledger.actors import OFFICERS, Actor
from ledger.http import bodies
from memory import holds, subjects
from memory.api.holds import HoldQuery
from memory.models.holds import Hold
from memory.models.memories import Memory, Subject

PAGE = 50
KINDS = {
    Hold.Kind.LEGAL: "Legal hold: nothing can be erased, and agents go on using the memories",
    Hold.Kind.RESTRICTION: "Restriction (Art. 18): nothing can be erased, and agents can no longer use the memories",
}


class HoldForm(forms.Form):
    subject = line("The person's id", help_text="Exactly as your agents send it.", strip=False)
    kind = forms.ChoiceField(choices=KINDS, widget=forms.RadioSelect, initial=Hold.Kind.LEGAL)
    reason = paragraph("Reason", help_text="For example the matter and its reference.")


class ReleaseForm(forms.Form):
    reason = paragraph("Why does it end?")


@page("holds", name="holds")
def hold_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    query = bodies.convert(request.GET.dict(), HoldQuery)
    found = holds.listed(released=query.released, before=query.cursor, actor=actor)[: PAGE + 1]
    rows = _described(list(found), actor)
    last = rows[PAGE - 1]["hold"].id if len(rows) > PAGE else ""
    return render(request, "holds/list.html", {"rows": rows[:PAGE], "released": query.released, "last": last})


@page("holds/new", name="hold-new", roles=OFFICERS, methods=BOTH)
def place(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Another page can name what to hold, as `?subject=` a reference or `?memory=` an id."""
    form, target = bound(HoldForm, request), request.GET.get("memory") or request.GET.get("subject")
    lead = "Until it is released, no request, API call or retention rule can erase what it covers."
    if target:
        limits.check_text(target, field="id", limit=limits.LABEL)
        row = records.get(Memory if "memory" in request.GET else Subject, target, actor=actor)
        person = subjects.names([row.subject], actor=actor).get(row.subject, row.subject)
        lead = f"It covers {'one memory' if isinstance(row, Memory) else 'all data'} of {person}. {lead}"
        for field in ("subject", "kind") if isinstance(row, Memory) else ("subject",):
            del form.fields[field]

    def act(reason: str, kind: str = Hold.Kind.LEGAL, subject: str = "") -> None:
        named = target or holds.subject_named(people.as_typed(subject, actor=actor), actor=actor)
        holds.place(kind, named, reason, actor=actor)

    words = {"title": "Place a hold", "lead": lead, "button": "Place the hold"}
    return ask(request, form, act, back="/holds", done="The hold is in force.", **words)


@page("holds/<id:hold_id>", name="hold", methods=BOTH)
def hold(request: HttpRequest, actor: Actor, hold_id: str) -> HttpResponse:
    (row,) = _described([records.get(Hold, hold_id, actor=actor)], actor)
    return ask(
        request,
        bound(ReleaseForm, request),
        partial(holds.release, hold_id, actor=actor),
        back="/holds",
        done="The hold is released.",
        template="holds/hold.html",
        **row,
    )


def _described(found: list[Hold], actor: Actor) -> list[dict[str, Any]]:
    names = subjects.names([hold.subject for hold in found], actor=actor)
    reasons = notes.texts([id for hold in found for id in (hold.note, hold.release_note)], actor=actor)
    actors = tenants.actor_names(id for hold in found for id in (hold.placed_by, hold.released_by))
    missing = "Erased" if actor.reads_text else "Withheld from your role"
    return [
        {
            "hold": hold,
            "person": names.get(hold.subject),
            "reason": reasons.get(hold.note),
            "release_reason": reasons.get(hold.release_note),
            "placed_by": actors[hold.placed_by],
            "released_by": actors[hold.released_by],
            "missing": missing,
        }
        for hold in found
    ]
