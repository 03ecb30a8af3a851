"""The walk through an open review. It shows the same words that sealing it will."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from compliance.models.reviews import Review
from compliance.pages.guards import BOTH, form_errors, page
from compliance.pages.memories import changes_for
from compliance.people.forms import MessageForm
from compliance.provenance import wording
from compliance.provenance.dossiers import Dossier
from compliance.reports.documents import Block
from compliance.reports.kinds import Reader
from compliance.reviews import casefile, concluding, forms, report, reviewing
from ledger import records
from ledger.actors import Actor
from ledger.errors import NotFound
from ledger.verification import runs

STEPS = ["Reproduce", "Write record", "Confidence", "Trace", "Timeline"]
QUESTIONS = [
    "Which memories were involved?",
    "Who wrote it, and from which conversation?",
    "Who set its confidence, and was it lowered?",
    "Which messages does it come from?",
    "What happened, in order, and is the record intact?",
]
REPRODUCE, WRITE_RECORD, CONFIDENCE, TRACE, TIMELINE = range(1, 6)
REMEDIES = ("mask", "correct", "confidence")


@page("reviews/<id:id>", name="review", methods=BOTH)
def review(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    return review_step(request, actor, id, REPRODUCE)


@page("reviews/<id:id>/steps/<int:step>", name="review_step", methods=BOTH)
def review_step(request: HttpRequest, actor: Actor, id: str, step: int) -> HttpResponse:
    """A POST adds a finding, or withdraws one."""
    row = records.get(Review, id, actor=actor)
    if not REPRODUCE <= step <= TIMELINE:
        raise NotFound("A review has five steps.")
    form = forms.FindingForm(request.POST if "finding" in request.POST else None)
    if note := request.POST.get("withdraw"):
        reviewing.withdraw_finding(row, note.replace("\0", ""), actor=actor)
    elif form.is_valid():
        with form_errors(form):
            reviewing.add_finding(row, form.cleaned_data["finding"], actor=actor)
            form = forms.FindingForm()
    if request.method == "POST" and not form.errors and "HX-Request" not in request.headers:
        return redirect(request.path)

    found = casefile.gather(
        row, runs.history(actor.tenant_id).filter(mode=runs.Mode.FULL).first(), actor=actor
    )
    reader = Reader(found.records(), actor=actor)
    reader.log("view")
    addresses = [reverse("review_step", args=[id, number]) for number in range(REPRODUCE, TIMELINE + 1)]
    context = {
        "review": row,
        "step": step,
        "steps": list(zip(STEPS, addresses, strict=True)),
        "question": QUESTIONS[step - 1],
        "next": addresses[step] if step < TIMELINE else None,
        "incident": report.incident(found, reader),
        "memories": [_memory(dossier, step, reader) for dossier in found.memories],
        "timeline": wording.timeline(found.memories, found.recall, reader),
        "verification": report.verdict(found.verification, reader),
        "findings": [(each.id, report.remark(each, reader)) for each in found.findings],
        "form": form,
    }
    return render(request, "reviews/step.html", context)


def _memory(dossier: Dossier, step: int, reader: Reader) -> dict[str, object]:
    blocks: list[Block] = []
    if step == REPRODUCE:
        blocks += wording.standing(dossier, reader)
    elif step == WRITE_RECORD:
        blocks += [wording.authorship(dossier, reader), *wording.write_record(dossier, reader)]
    elif step == CONFIDENCE:
        blocks += [wording.trust(dossier, reader), *wording.confidence(dossier, reader)]
    elif step == TRACE:
        blocks += wording.trace(dossier, reader)
    checkable = step == TRACE and dossier.id in reader.payloads
    return {
        "id": dossier.id,
        "line": wording.line(dossier.id, reader),
        "state": wording.state(dossier.state),
        "blocks": blocks,
        "check": MessageForm(auto_id=f"{dossier.id}_%s") if checkable else None,
        "remedies": {name: change for name, change in changes_for(dossier).items() if name in REMEDIES},
    }


@page("reviews/<id:id>/seal", name="review_seal", methods=BOTH)
def seal(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    """A POST starts the sealing, and a GET follows it."""
    row = records.get(Review, id, actor=actor)
    if request.method == "POST":
        concluding.start(row, actor=actor)
        return redirect(request.path)
    job = concluding.job_of(row)
    if row.sealed_at and (job is None or job.finished):
        return redirect("review_report", id)
    if job is None:
        return redirect("review_step", id, TIMELINE)
    return render(request, "reviews/sealing.html", {"review": row, "job": job})
