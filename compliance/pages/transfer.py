"""Bringing memories in from a file, and taking them out."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from compliance.fields import line
from compliance.pages.asking import bound
from compliance.pages.guards import BOTH, form_errors, page
from ledger import limits, notes, records, tenants
from ledger.actors import OFFICERS, Actor
from ledger.errors import NotFound, Refused
from ledger.models.calls import Job
from memory import subjects
from memory.models.transfer import Import
from memory.transfer import exporting, importing, rows
from memory.transfer.reading import Options

LISTED = 15
PREVIEWED = 10
UPLOAD_MIB = limits.UPLOAD_BYTES // 2**20


class ImportForm(forms.Form):
    file = forms.FileField(
        help_text=f"CSV, JSON Lines, or a mnemosyne-os export as a zip or its memories.jsonl. Up to {UPLOAD_MIB} MiB.",
        error_messages={"required": f"Choose a file of up to {UPLOAD_MIB} MiB."},
    )
    subject = line(
        "Person’s id",
        help_text="Only for rows that do not say whom they are about, as in a mnemosyne-os export.",
        required=False,
    )
    subject_column = line(
        "Column with the person’s id", help_text="Only if it is not called “subject”.", required=False
    )


class ExportForm(forms.Form):
    scope = forms.ChoiceField(
        label="Whose memories?",
        choices=[("subject", "One person’s"), ("tenant", "Everyone’s")],
        initial="subject",
        widget=forms.RadioSelect,
    )
    subject = line("Person’s id", required=False)
    destination = line(
        "Where is this copy going?",
        help_text="An organisation or a system. Leave out the person’s name: this is kept after an erasure.",
    )
    format = forms.ChoiceField(
        choices=[("csv", "CSV, for a spreadsheet"), ("jsonl", "JSON Lines, for another system")],
        initial="csv",
        widget=forms.RadioSelect,
    )
    masked_text = forms.BooleanField(label="Include the text of masked memories", required=False)


@page("transfer", name="transfer")
def overview(request: HttpRequest, actor: Actor) -> HttpResponse:
    imports, exports = importing.latest(LISTED, actor=actor), exporting.latest(LISTED, actor=actor)
    who = tenants.actor_names([each.actor for each in imports] + [each.actor for each in exports])
    destinations = notes.texts([each.destination for each in exports], actor=actor)
    context = {
        "imports": [(each, who[each.actor]) for each in imports],
        "exports": [(each, who[each.actor], destinations.get(each.destination)) for each in exports],
    }
    return render(request, "transfer/overview.html", context)


@page("transfer/import", name="transfer_import", roles=OFFICERS, methods=BOTH)
def upload(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    mistakes = []
    if form.is_valid():
        given = form.cleaned_data
        with form_errors(form):
            try:
                options = Options(given["subject"], given["subject_column"])
                planned = importing.plan_of(given["file"].read(), options, actor=actor)
            except rows.BadFile as bad:
                mistakes = bad.errors
                raise Refused(
                    "Mend the rows listed below, then choose the file again.", field="file"
                ) from None
            return redirect("transfer_upload", importing.stage(planned, actor=actor).id)
    context = {"form": form, "mistakes": mistakes, "more": len(mistakes) == rows.MAX_MISTAKES}
    return render(request, "transfer/import.html", context)


@page("transfer/import/<id:id>", name="transfer_upload", methods=BOTH)
def uploaded(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    """The preview, then the progress, then the result."""
    started = records.get(Import, id, actor=actor)
    if request.method == "POST" and "discard" in request.POST:
        importing.discard(id, actor=actor)
        messages.success(request, "The upload is erased. Nothing was imported.")
        return redirect("transfer")
    if request.method == "POST":
        importing.start(id, actor=actor)
        return redirect("transfer_upload", id)
    job = Job.objects.filter(id=started.job).first()
    failure = job.result["detail"] if job and job.state == Job.State.FAILED else ""
    if "HX-Request" in request.headers and (started.has_ended or failure):
        return redirect("transfer_upload", id)
    context = {"started": started, "result": importing.result(id, actor=actor), "failure": failure}
    if started.state == Import.State.PENDING:
        context["rows"] = importing.preview(id, PREVIEWED, actor=actor)
    return render(request, "transfer/upload.html", context)


@page("transfer/export", name="transfer_export", roles=OFFICERS, methods=BOTH)
def export(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = bound(ExportForm, request)
    if form.is_valid():
        given = form.cleaned_data
        with form_errors(form):
            return exporting.export(
                _chosen(given["scope"], given["subject"], actor),
                format=given["format"],
                destination=given["destination"],
                masked_text=given["masked_text"],
                actor=actor,
            )
    return render(request, "transfer/export.html", {"form": form})


def _chosen(scope: str, name: str, actor: Actor) -> str | None:
    if scope == "tenant":
        if name:
            raise Refused(
                "Clear this to export everyone’s memories, or choose one person’s.", field="subject"
            )
        return None
    if not (name and subjects.find(name, tenant_id=actor.tenant_id)):
        raise NotFound("Give the id of a person, spelt exactly as your agents send it.", field="subject")
    return name
