from datetime import date

from django import forms
from django.http import HttpRequest, HttpResponse

from compliance.desk import handling
from compliance.fields import day
from compliance.letters import access, writing
from compliance.pages.asking import ask, bound
from compliance.pages.guards import BOTH, page
from compliance.requests import recording
from ledger.actors import Actor


class SentForm(forms.Form):
    sent_on = day("Sent on")


@page("requests/<id:request_id>/letters/<slug:kind>", name="request-letter", methods=BOTH)
def letter(request: HttpRequest, actor: Actor, request_id: str, kind: str) -> HttpResponse:
    case = recording.get(request_id, actor=actor)
    written = writing.write(case, kind, actor=actor)
    record = handling.record_reply if kind == writing.Kind.REPLY else handling.acknowledge

    def act(sent_on: date) -> None:
        if written.sent_on is None:
            record(case, sent_on=sent_on, actor=actor)

    return ask(
        request,
        bound(SentForm, request, initial={"sent_on": recording.latest_day(case)}),
        act,
        back=case.get_absolute_url(),
        done="The letter is recorded as sent.",
        template="desk/letter.html",
        case=case,
        kind=kind,
        letter=written,
        document=written.document,
        needs_file=written.enclosed and len(written.enclosed.items) > access.MOST_ITEMS,
    )


@page("requests/<id:request_id>/letters/<slug:kind>.pdf", name="request-letter-pdf")
def letter_pdf(request: HttpRequest, actor: Actor, request_id: str, kind: str) -> HttpResponse:
    return writing.download(recording.get(request_id, actor=actor), kind, actor=actor)
