"""Someone with the main database edits the desk's rows, and leaves the chain alone."""

import os
import re
from datetime import date

import pytest
from django.core.management import call_command
from django.utils import timezone

from compliance.desk import handling
from compliance.models.desk import Reply
from compliance.models.recipients import Notice, Recipient
from compliance.models.requests import Request
from compliance.models.reviews import Review, ReviewedLine
from compliance.recipients import register
from compliance.requests import closing
from compliance.reviews import reviewing
from ledger.models.verification import Alarm
from ledger.recovery import mending
from ledger.verification import runs
from tests.support.desk import request
from tests.support.erasures import Case

Open, Refusal = Request.objects.filter(number=1), Request.objects.filter(number=2)

MENDED = {
    "due_on": lambda: Open.update(due_on=date(2040, 1, 1)),
    "outcome, state": lambda: Open.update(state="closed", outcome="erased"),
    "identified_at": lambda: Open.update(identified_at=timezone.now()),
    "ground": lambda: Refusal.update(ground="identity"),
    "replied_on": lambda: Reply.objects.update(sent_on=date(2020, 1, 1)),
    "state": lambda: Notice.objects.update(state="confirmed"),
    "always": lambda: Recipient.objects.update(always=False),
    "opened_by": lambda: Review.objects.update(opened_by="system"),
    "Request req_.* was deleted": lambda: Open.delete(),
    "Notice ntc_.* was deleted": lambda: Notice.objects.all().delete(),
}
NOT_MENDED = {
    "keys": lambda: Recipient.objects.get().keys.clear(),
    "memories": lambda: ReviewedLine.objects.all().delete(),
    "sealed": lambda: Review.objects.update(sealed_at=timezone.now()),
    "has no entry": lambda: Recipient.objects.create(id="rcp_0", tenant=Open.get().tenant, name="Added"),
}


@pytest.fixture
def desk(acme):
    """An open request, a refused one that was answered, an erasure that waits for a recipient, and a review."""
    officer = acme.officer.actor
    [line] = acme.retain("ana", "Had a knee operation.")
    request(acme)
    closing.refuse(refused := request(acme), "unfounded", "The tenth this week.", actor=officer)
    handling.record_reply(refused, actor=officer)
    recipient = register.save(None, name="Mail house", always=True, keys=[acme.agent.actor.id], actor=officer)
    reviewing.open_review([line], "It was wrong.", actor=officer)
    case = Case(acme.api, "nobody")
    case.call("recipients", recipient=recipient.id)
    assert case.approve()["state"] == "waiting"
    assert verified(acme).valid


def verified(cast):
    return runs.verify(runs.Mode.INCREMENTAL, actor=cast.system)


def assert_found(cast, what):
    [finding] = verified(cast).findings
    assert re.search(what, finding["reason"])


@pytest.mark.parametrize("what", MENDED)
def test_an_edit_is_found_and_a_repair_mends_it(acme, outsider, desk, what):
    MENDED[what]()
    assert_found(acme, what)
    assert verified(outsider).valid

    mending.repair(actor=acme.admin.actor)
    assert runs.verify(runs.Mode.FULL, actor=acme.system).valid


def test_a_repair_swaps_two_numbers_back(acme, desk):
    first = Open.get().id
    for old, new in ((1, 99), (2, 1), (99, 2)):
        Request.objects.filter(number=old).update(number=new)
    assert not verified(acme).valid
    mending.repair(actor=acme.admin.actor)
    assert (Open.get().id, runs.verify(runs.Mode.FULL, actor=acme.system).valid) == (first, True)


@pytest.mark.parametrize("what", NOT_MENDED)
def test_what_a_repair_cannot_mend_is_still_found_after_it(acme, desk, what):
    NOT_MENDED[what]()
    assert_found(acme, what)
    mending.repair(actor=acme.admin.actor)
    assert_found(acme, what)


@pytest.mark.skipif("TEST_POSTGRES_URL" in os.environ, reason="PostgreSQL is backed up with its own tools")
def test_progress_that_a_restore_lost_is_no_alarm_and_later_edits_still_are(acme, desk, tmp_path):
    call_command("backup", tmp_path / "backup")
    closing.withdraw(Open.get(), "She rang.", actor=acme.officer.actor)
    request(acme, "ben")

    assert "put back" not in str(verified(acme).not_covered)
    call_command("restore", tmp_path / "backup")
    assert "put back" in verified(acme).not_covered[-1]
    assert (Open.get().state, Request.objects.count(), verified(acme).valid) == ("recorded", 3, True)
    mending.repair(actor=acme.admin.actor)
    assert Open.get().state == "recorded"

    closing.withdraw(Open.get(), "She rang.", actor=acme.officer.actor)
    Open.update(outcome="erased")
    assert_found(acme, "outcome")


def test_an_edited_request_is_neither_approved_nor_sealed_into_a_report(acme):
    case = Case(acme.api, "ana", identified=False)
    Open.update(identified_at=timezone.now(), due_on=date(2040, 1, 1))

    approval, withdrawal = (
        case.post("approve", digest=case.plan()["digest"]),
        case.post("withdraw", reason="Rang."),
    )
    for refusal in (approval, withdrawal):
        assert refusal.status_code == 409 and "due_on, identified_at" in refusal.json()["detail"]
    assert Open.get().state == "recorded"


def test_the_alarm_leads_to_the_request_and_names_the_repair(acme, desk):
    MENDED["due_on"]()
    verified(acme)
    page = acme.pages().get(f"/ledger/alarms/{Alarm.objects.get().id}").text
    assert f'href="/requests/{Open.get().id}"' in page and "repair_ledger" in page
