from datetime import timedelta

import pytest
from django.utils import timezone

from compliance.models.erasures import PlanItem
from compliance.models.requests import Request
from compliance.requests import closing, texts
from ledger import tenants
from ledger.models.entries import Tombstone
from memory import holds
from tests.compliance.erasure.conftest import KNEE
from tests.support.erasures import NEXT_YEAR, Case, stored


def refusal(response):
    return response.status_code, response.json()["detail"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"subject": " "}, "subject"),
        ({"concept": ""}, "concept"),
        ({"concept": "all of the data"}, "concept"),
        ({"regime": "lgpd"}, "regime"),
        ({"received_on": "0026-03-05"}, "received_on"),
        ({"concepts": "knee"}, "concepts"),
    ],
)
def test_a_bad_request_is_refused_by_field_and_not_recorded(acme, change, field):
    response = acme.api.post(
        "/v1/erasures", {"subject": "ana", "received_on": "2026-03-05", "regime": "gdpr"} | change
    )
    assert (response.status_code, response.json()["field"], Request.objects.count()) == (400, field, 0)


def test_under_the_uk_gdpr_the_month_runs_from_the_proof(acme):
    id = acme.api.call("erasures", subject="ana", received_on="2026-03-05", regime="uk_gdpr")["id"]
    assert acme.api.call(f"erasures/{id}/ask_identity", asked_on="2026-03-06")["due_on"] == "2026-04-06"
    confirmed = acme.api.call(f"erasures/{id}/confirm_identity", method="Passport", arrived_on="2026-03-13")
    assert confirmed["due_on"] == "2026-04-13"


def test_nothing_is_approved_before_the_identity_is_confirmed(acme, line):
    case = Case(acme.api, "ana", "knee", identified=False)
    status, detail = refusal(case.post("approve", digest=case.plan()["digest"]))
    assert status == 409 and "identity" in detail and KNEE in stored(acme, "ana")


def test_a_plan_that_changed_is_refused_and_shows_the_change(acme, case):
    shown = case.plan()["digest"]
    [new] = acme.retain("ana", "The knee operation went well.")

    assert case.post("approve", digest=shown).status_code == 409
    assert len(stored(acme, "ana")) == 3
    assert [id for id, item in case.items().items() if item["change"] == "added"] == [new]
    assert case.approve()["outcome"] == "erased"


def test_a_colleagues_choice_or_a_hold_changes_the_plan_too(acme, case, line):
    first = case.plan()["digest"]
    holds.place("legal", line, "A claim is pending", actor=acme.officer.actor)
    assert case.post("approve", digest=first).status_code == 409
    second = case.plan()["digest"]
    case.keep(line)
    assert case.post("approve", digest=second).status_code == 409


def test_an_unrelated_write_does_not_change_the_plan(acme, case):
    shown = case.plan()["digest"]
    acme.retain("ana", "Prefers a window seat.")
    acme.retain("bo", KNEE)
    assert case.call("approve", digest=shown)["outcome"] == "erased"


def test_repeating_any_call_succeeds_and_erases_nothing_more(acme, case):
    shown = case.plan()["digest"]
    case.call("approve", digest=shown)
    acme.retain("ana", KNEE)
    tombstones = Tombstone.objects.count()

    assert case.call("approve", digest=shown)["outcome"] == "erased"
    assert (
        case.call("confirm_identity", method="Again")["outcome"] == case.call("resume")["outcome"] == "erased"
    )
    assert (Tombstone.objects.count(), KNEE in stored(acme, "ana")) == (tombstones, True)


def test_keeping_needs_a_ground_and_a_review_date(case, line):
    shown = case.plan()["digest"]
    attempts = {
        "ground": case.post("decide", items=[line], choice="keep", review_on=NEXT_YEAR),
        "review_on": case.post("decide", items=[line], choice="keep", ground="legal_claims"),
        "keep": case.post("approve", digest=shown, keep=[line]),
    }
    assert {field: response.json()["field"] for field, response in attempts.items()} == {
        f: f for f in attempts
    }
    assert case.plan()["digest"] == shown


def test_somebody_elses_line_cannot_be_put_on_the_plan(acme, case):
    [other] = acme.retain("bo", KNEE)
    assert case.post("approve", digest=case.plan()["digest"], also=[other]).status_code == 400
    assert stored(acme, "bo") == [KNEE]


def test_the_second_approver_cannot_be_the_first(acme, case):
    tenants.change_settings(second_approver=True, actor=acme.system)
    assert case.approve()["state"] == "second_approval"
    assert case.post("approve", digest=case.plan()["digest"]).status_code == 409
    assert KNEE in stored(acme, "ana")

    first, case.api = case.api, acme.key("officer")
    assert case.approve()["outcome"] == "erased"
    approvers = [act["actor"] for act in case.report()["acts"] if act["what"] == "request.approved"]
    assert approvers == [first.actor.id, case.api.actor.id]


def test_a_first_approval_does_not_carry_over_to_a_changed_list(acme, case):
    tenants.change_settings(second_approver=True, actor=acme.system)
    case.approve()
    acme.retain("ana", "The knee operation went well.")
    case.api = acme.key("officer")
    assert case.approve()["state"] == "second_approval"


def test_the_preview_shows_the_opt_out_that_would_be_lost(acme):
    acme.retain("ana", *[f"Ordered parcel {number} on Monday." for number in range(20)])
    acme.retain("ana", "Asked us never to send her marketing mail.", "Lives in Cork.")
    case = Case(acme.api, "ana")
    case.call("probes", question="Should we send her the marketing mail?", state="A product launch.")

    own, *built = acme.api.read(f"{case.path}/preview")["probes"]

    assert own["reading"]["before"] < 0.2 < 0.4 < own["reading"]["after"]
    assert "Asked us never to send her marketing mail." in [probe["question"] for probe in built]
    assert len(stored(acme, "ana")) == 22


def test_a_refusal_needs_a_ground_and_erases_only_the_concept(acme, case):
    assert case.post("refuse", ground="", reason="No.").json()["field"] == "ground"

    for _ in range(2):
        assert (
            case.call("refuse", ground="legal_claims", reason="A claim is pending.")["outcome"] == "refused"
        )

    assert KNEE in stored(acme, "ana") and case.report()["ground"] == "legal_claims"
    assert not texts.rows(Request.objects.get(), texts.Kind.CONCEPT).exists()
    assert case.post("approve", digest="any").status_code == 409


def test_a_request_can_be_withdrawn_until_it_is_approved(acme, case):
    assert case.call("withdraw", reason="By phone.")["outcome"] == "withdrawn"
    second = Case(acme.api, "ana", "knee")
    second.approve()
    assert second.post("withdraw", reason="By phone.").status_code == 409


def test_an_approval_long_after_the_deadline_runs_and_says_so(acme, case):
    assert case.approve()["outcome"] == "erased"
    assert "days late" in acme.pages().get(f"{case.page}/report").text


def test_a_new_concept_starts_the_review_afresh(acme, case, line):
    case.plan()
    case.keep(line)
    case.call("concept", concept="invoices")
    assert not PlanItem.objects.exists()
    assert (case.approve()["outcome"], stored(acme, "ana")) == ("erased", [KNEE])


def test_who_asked_is_erased_after_the_record_keeping_period(acme, case):
    case.approve()
    request = Request.objects.get()
    closing.expire_records()
    assert texts.latest(request, texts.Kind.REQUESTER, actor=acme.system) == "ana"

    Request.objects.update(record_kept_until=timezone.now().date() - timedelta(days=1))
    closing.expire_records()
    assert not texts.rows(request).exists()
    assert (
        acme.pages().get(case.page).status_code == acme.pages().get(f"{case.page}/report").status_code == 200
    )
