import pytest
from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.test import Client
from django.urls import path
from django.utils import timezone

from compliance.pages.guards import Page, form_errors
from ledger import tenants
from ledger.actors import ADMINS, REVIEWERS
from ledger.errors import Conflict, Forbidden, NotFound, Refused
from mnemosyne import urls

HTMX = {"HX-Request": "true", "HX-Current-URL": "http://testserver/requests?state=open"}


def zone(request, actor):
    return HttpResponse(f"{actor.id} {timezone.get_current_timezone_name()}")


def missing(request, actor):
    raise NotFound("There is no such <thing>.")


urlpatterns = [
    path("zone", Page(zone, REVIEWERS, ("GET", "POST"), False)),
    path("find", Page(zone, REVIEWERS, ("POST",), True)),
    path("admins", Page(zone, ADMINS, ("GET",), False)),
    path("missing", Page(missing, REVIEWERS, ("GET",), False)),
    path("away", Page(lambda request, actor: redirect("/zone"), REVIEWERS, ("GET",), False)),
    *urls.urlpatterns,
]


@pytest.fixture(autouse=True)
def these_urls(settings):
    settings.ROOT_URLCONF = type("Urls", (), {"urlpatterns": urlpatterns})


def test_a_page_gets_the_actor_in_the_tenants_time_zone_and_is_never_stored(acme):
    tenants.change_settings(actor=acme.system, time_zone="Asia/Tokyo")
    response = acme.pages().get("/zone")
    assert response.text == f"{acme.officer.ref} Asia/Tokyo"
    assert "no-store" in response["Cache-Control"]
    assert "default-src 'none'" in response["Content-Security-Policy"]
    assert timezone.get_current_timezone_name() == "UTC"


def test_an_auditor_may_look_and_search_but_not_post(acme):
    auditor = acme.pages(acme.auditor)
    answers = [auditor.get("/zone"), auditor.post("/find"), auditor.post("/zone"), auditor.get("/admins")]
    assert [answer.status_code for answer in answers] == [200, 200, 403, 403]


def test_a_deactivated_user_is_signed_out_at_once(acme):
    client = acme.pages()
    tenants.change_user(acme.officer.ref, actor=acme.system, is_active=False)
    assert client.get("/zone").url == "/login?next=/zone"


def test_a_refusal_becomes_a_page_with_its_words(acme):
    response = acme.pages().get("/missing")
    assert response.status_code == 404
    assert "There is no such &lt;thing&gt;." in response.text


def test_another_method_is_refused_with_the_allowed_ones(acme):
    response = acme.pages().get("/find")
    assert (response.status_code, response["Allow"]) == (405, "POST")


def test_signing_in_leads_back_to_the_page_shown_and_not_to_a_fragment_or_a_post(db):
    back = "/login?next=/requests%3Fstate%3Dopen"
    assert Client().get("/zone", headers=HTMX)["HX-Redirect"] == back
    assert Client().post("/find", headers={"Referer": HTMX["HX-Current-URL"]}).url == back


def test_a_redirect_answers_htmx_with_a_full_page_load(acme):
    assert acme.pages().get("/away", headers=HTMX)["HX-Redirect"] == "/zone"


class Reason(forms.Form):
    reason = forms.CharField()


@pytest.mark.parametrize(
    ("refusal", "place"),
    [(Refused("No.", field="reason"), "reason"), (Conflict("No.", field="other"), "__all__")],
)
def test_a_refusal_lands_on_its_field_or_on_top_of_the_form(refusal, place):
    form = Reason({"reason": "x"})
    with form_errors(form):
        raise refusal
    assert form.errors == {place: ["No."]}
    assert "There is a problem" in str(form)


def test_a_form_does_not_swallow_a_refusal_of_the_role():
    with pytest.raises(Forbidden), form_errors(Reason({})):
        raise Forbidden("No.")
