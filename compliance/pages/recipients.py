from functools import partial
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from compliance.desk import agenda
from compliance.fields import line, paragraph
from compliance.models.recipients import Notice, Recipient
from compliance.pages.asking import ask, bound
from compliance.pages.guards import BOTH, form_errors, page
from compliance.recipients import register, telling
from compliance.requests import recording
from ledger import records
from ledger.actors import ADMINS, OFFICERS, Actor
from ledger.models.tenants import ApiKey

RECENT = 25


class RecipientForm(forms.Form):
    name = forms.CharField(
        max_length=register.NAME_LIMIT, help_text="A system or an organisation. Replies to people name it."
    )
    keys = forms.MultipleChoiceField(
        label="Its API keys",
        help_text="When one of these has read or exported a person's memories, this recipient is told.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    always = forms.BooleanField(
        label="Tell it of every erasure", help_text="For one that gets data in other ways.", required=False
    )
    instructions = paragraph(
        "How to tell it by hand", help_text="Whom to write to, or which form to use.", required=False
    )
    active = forms.BooleanField(label="In use", required=False, initial=True)


class AddressForm(forms.Form):
    address = line(
        "Webhook address",
        help_text="For example https://crm.example.com/erasures. Leave it blank to tell this recipient by hand.",
        required=False,
    )


class ChoiceForm(forms.Form):
    recipient = forms.RegexField(r"^rcp_[0-9a-f]+$")


class LeaveOutForm(forms.Form):
    reason = paragraph(
        "Why need it not be told?", help_text="For example, it keeps nothing of what it reads."
    )


class CloseForm(forms.Form):
    result = forms.ChoiceField(
        label="What happened?",
        choices={
            "attest": "I told the recipient myself",
            "abandon": "It has not confirmed, and we stop waiting",
        },
        widget=forms.RadioSelect,
    )
    statement = paragraph(
        "Your statement",
        help_text="Whom you contacted, when and how, and what they answered. Do not repeat what was erased.",
    )


@page("recipients", name="recipients")
def recipient_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    found = list(register.listed(actor=actor))
    routes = register.routes(found)
    awaited = {id: count for id, _, count in agenda.awaited_recipients(actor=actor)}
    rows = [(each, _host(routes[each.id]), awaited.get(each.id, 0)) for each in found]
    return render(request, "recipients/list.html", {"rows": rows})


@page("recipients/<id:recipient_id>", name="recipient")
def recipient(request: HttpRequest, actor: Actor, recipient_id: str) -> HttpResponse:
    found = records.get(Recipient, recipient_id, actor=actor)
    route = register.route(found)
    notices = found.notices.filter(opened_at__isnull=False).select_related("request")
    waiting = notices.filter(state__in=Notice.OPEN).order_by("opened_at")[:RECENT]
    context = {
        "recipient": found,
        "host": _host(route),
        "instructions": route.instructions if actor.reads_text else "",
        "notices": [*waiting, *notices.exclude(state__in=Notice.OPEN).order_by("-id")[:RECENT]],
    }
    return render(request, "recipients/recipient.html", context)


@page("recipients/new", name="recipient-new", roles=OFFICERS, methods=BOTH)
@page("recipients/<id:recipient_id>/edit", name="recipient-edit", roles=OFFICERS, methods=BOTH)
def edit(request: HttpRequest, actor: Actor, recipient_id: str | None = None) -> HttpResponse:
    initial: dict[str, Any] = {}
    if found := records.get(Recipient, recipient_id, actor=actor) if recipient_id else None:
        initial = {name: getattr(found, name) for name in ("name", "always", "active")}
        initial["keys"] = [key.id for key in found.keys.all()]
        initial["instructions"] = register.route(found).instructions
    form = bound(RecipientForm, request, initial=initial)
    keys = ApiKey.objects.filter(tenant_id=actor.tenant_id).order_by("name")
    choices: Any = form.fields["keys"]
    choices.choices = [(key.id, key.name + " (revoked)" * bool(key.revoked_at)) for key in keys]
    if not keys:
        del form.fields["keys"]
    return ask(
        request,
        form,
        partial(register.save, recipient_id, actor=actor),
        back=found.get_absolute_url() if found else "/recipients",
        done="The register is up to date.",
        title="Change a recipient" if found else "Add a recipient",
        button="Save the recipient",
    )


@page("recipients/<id:recipient_id>/address", name="recipient-address", roles=ADMINS, methods=BOTH)
def address(request: HttpRequest, actor: Actor, recipient_id: str) -> HttpResponse:
    found = records.get(Recipient, recipient_id, actor=actor)
    form, secret = bound(AddressForm, request, initial={"address": register.route(found).address}), ""
    if form.is_valid():
        with form_errors(form):
            if not (secret := register.set_address(recipient_id, form.cleaned_data["address"], actor=actor)):
                messages.success(request, "This recipient is now told by hand.")
                return redirect(found)
    return render(request, "recipients/address.html", {"recipient": found, "form": form, "secret": secret})


@page("requests/<id:request_id>/recipients", name="request-recipients", methods=BOTH)
def of_request(request: HttpRequest, actor: Actor, request_id: str) -> HttpResponse:
    case = recording.get(request_id, actor=actor)
    if (form := bound(ChoiceForm, request)).is_valid():
        telling.include(case, form.cleaned_data["recipient"], actor=actor)
        return redirect(request.path)
    return render(request, "recipients/of_request.html", {"case": case})


@page("requests/<id:request_id>/recipients/<id:recipient_id>", name="leave-out", roles=OFFICERS, methods=BOTH)
def leave_out(request: HttpRequest, actor: Actor, request_id: str, recipient_id: str) -> HttpResponse:
    case = recording.get(request_id, actor=actor)
    return ask(
        request,
        bound(LeaveOutForm, request),
        partial(telling.leave_out, case, recipient_id, actor=actor),
        back=case.get_absolute_url(),
        done="The recipient will not be told.",
        title="Leave out a recipient",
        eyebrow=case.reference,
        lead=f"{records.get(Recipient, recipient_id, actor=actor)} will not be told. The report will say so.",
        button="Leave it out",
    )


@page("recipients/notices/<id:notice_id>", name="notice", roles=OFFICERS, methods=BOTH)
def close_notice(request: HttpRequest, actor: Actor, notice_id: str) -> HttpResponse:
    notice = records.get(Notice, notice_id, actor=actor)

    def act(result: str, statement: str) -> None:
        (telling.attest if result == "attest" else telling.abandon)(notice_id, statement, actor=actor)

    return ask(
        request,
        bound(CloseForm, request),
        act,
        back=notice.request.get_absolute_url(),
        done="Your statement is recorded.",
        template="recipients/notice.html",
        title="Close a recipient's task",
        eyebrow=notice.request.reference,
        lead="The report will give this as your word, not as something that the system checked.",
        button="Record my statement",
        notice=notice,
        message=telling.message(notice, actor=actor),
        instructions=register.route(notice.recipient).instructions,
    )


def _host(route: register.Route) -> str:
    """The rest of an address can hold a secret, so only admins see it."""
    return urlsplit(route.address).hostname or ""
