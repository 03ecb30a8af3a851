"""One page for each memory, and what an officer can do to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec
from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from compliance.models.reviews import Review
from compliance.pages.asking import bound
from compliance.pages.guards import BOTH, form_errors, page
from compliance.people import browsing, forms
from compliance.provenance import dossiers, wording
from compliance.provenance.dossiers import Dossier
from compliance.reports.kinds import Reader
from ledger import records
from ledger.actors import OFFICERS, Actor
from memory import deleting, lifecycle, listing, tracing
from memory.models.memories import Memory
from memory.statements import Statement

State = Memory.State


@dataclass(frozen=True)
class Change:
    """`service(memory_id, **form, actor=)`, offered for a memory in one of `states`."""

    label: str
    explanation: str
    done: str
    service: Callable[..., Any]
    states: tuple[str, ...]
    form: type[Form] = forms.ReasonForm
    final: bool = False


CURRENT = (State.ACTIVE, State.MASKED)
CHANGES = {
    "correct": Change(
        "Correct",
        "A new version takes its place. This one leaves recall and stays in the history.",
        "The memory is corrected.",
        lifecycle.correct,
        CURRENT,
        forms.CorrectionForm,
    ),
    "confidence": Change(
        "Change confidence",
        "Agents get the confidence with each line that they recall.",
        "The confidence is changed.",
        lifecycle.set_confidence,
        CURRENT,
        forms.ConfidenceForm,
    ),
    "mask": Change(
        "Mask",
        "It leaves recall, and a placeholder is shown for its text. Summaries made from it stay as they are. "
        "The text is kept, and you can unmask it.",
        "The memory is masked.",
        lifecycle.mask,
        (State.ACTIVE, State.SUPERSEDED, State.MERGED),
    ),
    "unmask": Change(
        "Unmask",
        "Its text is shown and used again.",
        "The memory is unmasked.",
        lifecycle.unmask,
        (State.MASKED,),
    ),
    "delete": Change(
        "Soft-delete",
        "It leaves recall and lists. The text is kept, and you can restore it.",
        "The memory is soft-deleted.",
        lifecycle.soft_delete,
        (*CURRENT, State.SUPERSEDED, State.MERGED),
    ),
    "restore": Change(
        "Restore",
        "It goes back to how it was.",
        "The memory is restored.",
        lifecycle.restore,
        (State.DELETED,),
    ),
    "erase": Change(
        "Erase for good",
        "This cannot be undone. Its old versions, the summaries made from it, and the reasons and review findings "
        "written about it go too. If the person asked for this, record a request instead, which gives a report.",
        "The memory is erased.",
        deleting.delete_line,
        tuple(State),
        Form,
        final=True,
    ),
}


def changes_for(dossier: Dossier) -> dict[str, Change]:
    offered = {name: change for name, change in CHANGES.items() if dossier.state in change.states}
    return {
        name: change for name, change in offered.items() if not (name == "correct" and dossier.replaced_by)
    }


@page("memories/<id:id>", name="memory")
def memory(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    dossier = dossiers.gather(id, actor=actor)
    reader = Reader(dossier.records(), actor=actor)
    reader.log("view")
    _hide_masked(reader)
    context = {
        "dossier": dossier,
        "state": wording.state(dossier.state),
        "line": wording.line(id, reader),
        "answers": wording.answers(dossier, reader),
        "standing": wording.standing(dossier, reader),
        "confidence": wording.confidence(dossier, reader),
        "trace": wording.trace(dossier, reader),
        "write_record": wording.write_record(dossier, reader),
        "audience": wording.audience(dossier, reader),
        "fingerprints": wording.fingerprints(dossier),
        "changes": changes_for(dossier),
        "reviews": Review.objects.filter(lines__memory=id).order_by("-number"),
        "check": forms.MessageForm(auto_id=f"{id}_%s") if id in reader.payloads else None,
    }
    return render(request, "people/memory.html", context)


def _hide_masked(reader: Reader) -> None:
    for id in listing.masked([row for row in reader.rows if isinstance(row, Memory)]):
        statement = msgspec.json.decode(reader.payloads[id], type=Statement)
        reader.payloads[id] = msgspec.json.encode(msgspec.structs.replace(statement, text=listing.MASK))


@page("memories/<id:id>/check", name="memory_check", methods=("POST",), reads_only=True)
def check_message(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    records.get(Memory, id, actor=actor)
    form, checked = forms.MessageForm(request.POST, auto_id=f"{id}_%s"), None
    if form.is_valid():
        with form_errors(form):
            checked = tracing.check_message(id, form.cleaned_data["message"], actor=actor)
    return render(request, "people/check.html", {"check": form, "checked": checked, "memory_id": id})


def _serve(name: str, change: Change) -> None:
    @page(f"memories/<id:id>/{name}", name=f"memory_{name}", roles=OFFICERS, methods=BOTH)
    def change_memory(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
        """With `?review=`, it leads back to that review's timeline."""
        row = records.get(Memory, id, actor=actor)
        review = Review.objects.filter(lines__memory=id).values_list("id", flat=True)
        came_from = request.GET.get("review")
        back = reverse("review_step", args=[came_from, 5]) if came_from in list(review) else ""
        form = bound(change.form, request)
        if form.is_valid():
            with form_errors(form):
                changed = change.service(id, **form.cleaned_data, actor=actor)
                messages.success(request, change.done)
                return redirect(
                    back or reverse("memory", args=[changed.id if isinstance(changed, Memory) else id])
                )
        lines = browsing.shown_lines([row], actor=actor)
        form.initial = {"confidence": 1 if name == "correct" else row.confidence}
        context = {
            "change": change,
            "form": form,
            "lines": lines,
            "back": back or reverse("memory", args=[id]),
        }
        return render(request, "people/change.html", context)


for _name, _change in CHANGES.items():
    _serve(_name, _change)
