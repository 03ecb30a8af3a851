from datetime import timedelta

import pytest
from django.utils import timezone

from compliance.erasure import plans
from compliance.models.requests import Request
from ledger.errors import Unavailable
from tests.support.erasures import NEXT_YEAR, Case, stored

KNEE = "Had a knee operation."
FORM = {
    "subject": "ana",
    "received_on": "2026-03-05",
    "regime": "gdpr",
    "scope": "concept",
    "concept": "knee",
}


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"concept": " "}, "concept"),
        ({"scope": "whole"}, "concept"),
        ({"concept": "everything"}, "concept"),
        ({"subject": "  "}, "subject"),
        ({"received_on": str(timezone.now().date() + timedelta(days=2))}, "received_on"),
    ],
)
def test_the_record_form_names_the_field_at_fault(acme, change, field):
    assert list(acme.pages().post("/requests/new", FORM | change).context["form"].errors) == [field]
    assert not Request.objects.exists()


def test_an_id_is_suggested_and_a_pasted_one_is_found(acme, outsider):
    acme.retain("Renée-4", KNEE)
    outsider.retain("renee-9", KNEE)
    pages = acme.pages()
    assert pages.post("/requests/people", {"subject": "renee"}).context["names"] == ["Renée-4"]
    pages.post("/requests/new", FORM | {"subject": " Renée-4\t"})
    assert Request.objects.get().subject


def test_an_unknown_id_is_pointed_out(acme):
    assert "Nobody has this id" in acme.pages().post("/requests/new", FORM, follow=True).text


def test_a_long_list_is_paged_and_a_choice_can_cover_a_whole_group(acme):
    lines = acme.retain("ana", *[f"Ordered parcel {number}." for number in range(230)])
    case, pages = Case(acme.api, "ana"), acme.pages()
    url, seen = f"{case.page}/items", []
    while True:
        section = pages.get(url).context["sections"][0]
        seen += [row.item.record for row, _ in section["rows"]]
        if not section["next"]:
            break
        url = pages.post(url, {"see": f"certain:{section['next']}"}).url
    assert seen == lines

    pages.post(url, {"all": "certain:keep", "ground": "archiving", "review_on": NEXT_YEAR})
    assert {case.items()[line]["choice"] for line in lines[:1] + lines[-1:]} == {"keep"}


def test_keeping_without_a_ground_loses_no_choice(acme):
    [line] = acme.retain("ana", KNEE)
    case, pages = Case(acme.api, "ana", "knee"), acme.pages()
    case.plan()
    answer = pages.post(f"{case.page}/items", {f"choice-{line}": "keep", f"shown-{line}": "erase"})
    assert list(answer.context["form"].errors) == ["ground"]
    assert 'value="keep" checked' in answer.text


def test_a_stale_form_does_not_undo_a_colleagues_choice(acme):
    [line] = acme.retain("ana", KNEE)
    case = Case(acme.api, "ana", "knee")
    case.plan()
    case.keep(line)
    acme.pages().post(f"{case.page}/items", {f"choice-{line}": "erase", f"shown-{line}": "erase"})
    assert case.items()[line]["choice"] == "keep"


def test_a_line_that_the_search_missed_can_be_added_and_taken_off_again(acme):
    _, missed = acme.retain("ana", KNEE, "Was off work for all of May.")
    case, pages = Case(acme.api, "ana", "knee"), acme.pages()
    assert "Was off work" in pages.get(f"{case.page}/items?group=other").text

    pages.post(f"{case.page}/items?group=other", {f"choice-{missed}": "erase"})
    assert case.items()[missed]["choice"] == "erase"
    pages.post(f"{case.page}/items", {f"choice-{missed}": "unrelated", f"shown-{missed}": "erase"})
    assert (case.approve()["outcome"], stored(acme, "ana")) == ("erased", ["Was off work for all of May."])


def test_a_statement_that_would_still_seem_true_is_pointed_out(acme):
    _, twin = acme.retain(
        "ana", "Owns a red Volvo, plate XK-41.", "Owns a red Volvo with the plate that she chose."
    )
    case, pages = Case(acme.api, "ana", "XK-41"), acme.pages()
    [plain] = acme.retain("ana", "Owns a red car.")
    case.plan()
    case.call("decide", items=[plain], choice="erase")

    check = pages.get(f"{case.page}/check").text

    assert "Still seems true" in check and f"item={twin}" in check
    case.approve()
    assert "Still seems true" in pages.get(f"{case.page}/report").text


def test_a_failed_search_can_be_tried_again(acme, monkeypatch):
    def fail(*_):
        raise Unavailable("The vault is away.")

    acme.retain("ana", KNEE)
    case, pages = Case(acme.api, "ana", "knee"), acme.pages()
    with monkeypatch.context() as broken:
        broken.setattr(plans, "refresh", fail)
        assert "The vault is away." in pages.get(f"{case.page}/items").text
    assert KNEE in pages.post(f"{case.page}/search", follow=True).text


def test_an_auditor_follows_a_request_without_its_text_and_starts_nothing(acme):
    acme.retain("anastasia", KNEE)
    case, auditor = Case(acme.api, "anastasia", "knee"), acme.pages(acme.auditor)
    assert "not ready" in auditor.get(f"{case.page}/items").text
    case.call("notes", text="Rang about her knee.")
    acme.pages().get(f"{case.page}/check")

    shown = [
        auditor.get(f"{case.page}{tail}") for tail in ("", "/items", "/items?group=other", "/check", "/notes")
    ]
    shown += [acme.key("auditor").get(f"/v1/{case.path}{tail}") for tail in ("", "/plan", "/preview")]

    assert {answer.status_code for answer in shown} == {200}
    assert not any(
        word in answer.text.lower() for answer in shown for word in ("knee", "anastasia", "approve and")
    )


def test_a_line_with_markup_stays_text(acme):
    acme.retain("<i>ana</i>", "<script>alert(1)</script> knee")
    case, pages = Case(acme.api, "<i>ana</i>", "knee"), acme.pages()
    for tail in ("/items", "/check"):
        text = pages.get(f"{case.page}{tail}").text
        assert "&lt;script&gt;" in text and "<script>alert" not in text and "<i>ana" not in text
