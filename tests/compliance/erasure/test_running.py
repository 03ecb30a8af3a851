from datetime import timedelta

import pytest
from django.utils import timezone

from compliance.erasure import progress, running
from compliance.models.erasures import FinishedStep, PlanItem
from compliance.models.recipients import Notice
from compliance.models.requests import Request
from compliance.recipients import register, telling
from ledger import alarms, anchors, tenants
from ledger.actions import Action
from ledger.anchor_storage import Shelf
from ledger.errors import Unavailable
from ledger.findings import Finding, FindingKind
from ledger.models.calls import Job
from ledger.models.entries import Entry, Tombstone
from memory import holds
from memory.decisions.models.tuning import GoldenCase, TunedModel
from memory.models.memories import Memory, Subject
from tests.compliance.erasure.conftest import INVOICES, KNEE
from tests.support.erasures import Case, stored


def fail(*_):
    raise Unavailable("The storage is away.")


def step_states(status):
    return {step["name"]: step["state"] for step in status["steps"]}


def add_golden_case(acme):
    question = {"q": {"text": "Has had surgery on a knee."}}
    acme.api.call("golden", subject="ana", state="A claim.", questions=question, expected={"q": True})


@pytest.mark.parametrize("step", progress.STEPS)
def test_a_run_that_fails_at_any_step_is_taken_up_again_by_itself(acme, case, line, before_step, step):
    add_golden_case(acme)
    before_step(step, fail)
    status = case.approve()
    assert (status["outcome"], step_states(status)[step]) == (None, "failed")
    assert "Try again now" in acme.pages().get(f"{case.page}/progress").text

    Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=2))
    progress.resume_stalled()

    status = case.status()
    assert (status["outcome"], status["results"]["compare"], GoldenCase.objects.count()) == (
        "erased",
        "passed",
        0,
    )
    steps = [
        entry.data["step"] for entry in Entry.objects.filter(action=Action.REQUEST_STEP).order_by("position")
    ]
    assert steps == list(progress.STEPS)
    assert Entry.objects.filter(action=Action.MEMORY_ERASED, target=line).count() == 1


@pytest.mark.parametrize("step", ["control", "forget", "golden", "residue"])
def test_copies_made_while_it_runs_are_caught(acme, case, before_step, step):
    def copy():
        [again] = acme.retain("ana", "The knee operation was in May.")
        acme.retain("ana", "Is recovering.", layer=2, derived_from=[again])
        add_golden_case(acme)
        acme.api.call("finetune", name="claims")

    before_step(step, copy)
    status = case.approve()

    assert (status["outcome"], status["results"]["late"], stored(acme, "ana")) == ("erased", 4, [INVOICES])
    assert not GoldenCase.objects.exists() and not TunedModel.objects.exists()


def test_a_person_recorded_again_during_the_last_check_is_erased_again(acme, line, monkeypatch):
    check = running.forgetting.check

    def write_then_check(*arguments, **options):
        monkeypatch.setattr(running.forgetting, "check", check)
        acme.retain("ana", KNEE)
        return check(*arguments, **options)

    monkeypatch.setattr(running.forgetting, "check", write_then_check)
    assert Case(acme.api, "ana").approve()["outcome"] == "erased"
    assert not Subject.objects.exists()


def test_a_long_list_is_erased_in_portions_and_keeps_what_was_kept(acme, monkeypatch):
    monkeypatch.setattr(running, "PORTION", 4)
    lines = acme.retain("ana", *[f"Ordered parcel {number}." for number in range(15)])
    case = Case(acme.api, "ana")
    case.plan()
    case.keep(lines[12])
    assert len(case.approve()["results"]["erased"]["memories"]) == 14
    assert [memory.id for memory in Memory.objects.all()] == [lines[12]]


@pytest.mark.parametrize("after_approval", [False, True])
@pytest.mark.parametrize("concept", ["knee operation", None])
def test_a_hold_is_obeyed_whenever_it_is_placed(acme, line, before_step, after_approval, concept):
    def hold():
        holds.place("legal", line, "A claim is pending", actor=acme.officer.actor)

    acme.retain("ana", "The knee operation was in May.")
    before_step("control", hold) if after_approval else hold()

    status = Case(acme.api, "ana", concept).approve()

    assert (status["outcome"], status["causes"], status["leaks"]) == ("partly_erased", ["held"], [])
    assert line in [item["id"] for item in status["results"]["held"]]
    assert stored(acme, "ana") == ([KNEE, INVOICES] if concept else [KNEE])


def test_with_the_anchors_down_the_keys_go_and_the_request_waits(acme, case, line, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(Shelf, "write", fail)
        status = case.approve()
        progress.resume_stalled()
    assert (status["state"], step_states(status)["anchored"]) == ("anchoring", "waiting")
    assert Tombstone.objects.get(id=line).key_destroyed and case.status()["outcome"] is None
    assert "The storage is away." in acme.pages().get(f"{case.page}/progress").text

    anchors.catch_up()
    progress.resume_stalled()
    assert case.status()["outcome"] == "erased"


def test_an_open_alarm_does_not_stop_an_erasure(acme, case):
    alarms.sound(acme.tenant.pk, [Finding(FindingKind.RECORD, None, "A record was changed.", "mem_x")])
    assert (case.approve()["outcome"], case.report()["open_alarms"]) == ("erased", 1)


def test_a_silent_recipient_keeps_the_request_open_until_the_officer_gives_up(acme, case):
    register.save(None, name="Mail house", always=True, actor=acme.officer.actor)
    status = case.approve()
    progress.resume_stalled()
    assert (status["state"], case.status()["outcome"], stored(acme, "ana")) == ("waiting", None, [INVOICES])

    telling.abandon(Notice.objects.get().id, "Wrote three times.", actor=acme.officer.actor)

    assert case.status()["outcome"] == "erased"
    assert "Whatever Mail house holds" in acme.pages().get(f"{case.page}/report").text


def test_a_plan_edited_in_the_database_after_approval_erases_nothing_and_is_not_retried(
    acme, case, line, before_step
):
    before_step("control", fail)
    case.approve()
    PlanItem.objects.update(record=Memory.objects.latest("written").id)

    assert step_states(case.call("resume"))["control"] == "failed"
    assert stored(acme, "ana") == [KNEE, INVOICES]

    tried = Job.objects.update(heartbeat=timezone.now() - timedelta(minutes=2))
    progress.resume_stalled()
    assert Job.objects.count() == tried
    assert alarms.open_alarms(acme.tenant.pk).get().record == case.id
    page = acme.pages().get(f"{case.page}/progress").text
    assert "was changed in the database" in page and "each minute" not in page and "by itself" not in page

    PlanItem.objects.update(record=line)
    case.call("resume")
    assert (case.status()["outcome"], stored(acme, "ana")) == ("erased", [INVOICES])


def test_a_state_edited_in_the_database_does_not_stand_in_for_the_second_approver(acme, case):
    tenants.change_settings(second_approver=True, actor=acme.admin.actor)
    assert case.approve()["state"] == "second_approval"
    Request.objects.update(state="running")

    progress.resume_stalled()
    assert (step_states(case.status())["control"], stored(acme, "ana")) == ("failed", [KNEE, INVOICES])


@pytest.mark.parametrize(
    "forge",
    [
        lambda: Notice.objects.update(state="confirmed"),
        lambda: FinishedStep.objects.filter(name="compare").update(
            result={"finding": "passed", "probes": []}
        ),
        lambda: FinishedStep.objects.create(
            request=Request.objects.get(), name="recipients", result={"recipients": 1}, position=0
        ),
    ],
    ids=["confirmation", "result", "step"],
)
def test_progress_forged_in_the_database_is_not_sealed_into_a_report(acme, case, forge):
    register.save(None, name="Mail house", always=True, actor=acme.officer.actor)
    case.approve()
    forge()

    case.call("resume")
    assert "failed" in step_states(case.status()).values()
    assert not Entry.objects.filter(action=Action.REPORT_SEALED).exists()


def test_another_requests_concept_is_a_copy_and_that_request_still_ends(acme, case):
    twin = Case(acme.api, "ana", "her knee operation")
    assert case.approve()["results"]["erased"]["requests"] == [Request.objects.get(id=twin.id).concept]
    assert twin.plan()["concept_erased"]
    assert twin.approve()["outcome"] == "nothing_held"


def test_a_request_without_its_concept_never_claims_that_nothing_is_held(acme, case):
    twin, third = Case(acme.api, "ana", "knee operation"), Case(acme.api, "ana", "knee operation")
    case.approve()
    acme.retain("ana", KNEE)

    assert (twin.approve()["causes"], stored(acme, "ana")) == (["not_searched"], [INVOICES, KNEE])
    third.call("concept", concept="knee operation")
    assert (third.approve()["outcome"], stored(acme, "ana")) == ("erased", [INVOICES])
