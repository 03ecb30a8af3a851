from datetime import UTC, datetime
from unittest import mock

import pytest

from ledger import alarms, anchors, tenants
from ledger.findings import Finding, FindingKind
from ledger.models.entries import Entry
from ledger.verification import runs
from tests.support.insider import Insider


def positions(response):
    return [entry.position for entry in response.context["entries"]]


def tamper(acme, position, **columns):
    """As an insider would, after the entry was anchored. Without columns, the entry is deleted."""
    anchors.publish(acme.tenant.pk)
    Insider(acme.tenant)
    row = Entry.objects.filter(tenant=acme.tenant, position=position)
    row.update(**columns) if columns else row.delete()
    runs.verify("full", actor=acme.system)
    return alarms.open_alarms(acme.tenant.pk).first()


@pytest.fixture
def officer(acme):
    acme.retain("renee", "Takes lithium.", "Lives in Cork.", "Likes tea.")
    return acme.pages()


def test_pages_of_entries_follow_each_other_without_a_gap(acme, officer):
    acme.retain("tom", *(f"Line {n}." for n in range(70)))
    first = officer.get("/ledger/entries")
    second = officer.get("/ledger/entries", {"before": first.context["older"]})
    assert positions(first) + positions(second) == list(range(Entry.objects.count()))[::-1]
    assert second.context["older"] is None


def test_entries_filter_by_actor_action_and_target(acme, officer):
    by_agent = officer.get("/ledger/entries", {"actor": acme.agent.actor.id, "action": "memory.retained"})
    assert [entry.what for entry in by_agent.context["entries"]] == ["Memory written"] * 3
    assert "Integrator (API key)" in by_agent.text
    assert positions(officer.get("/ledger/entries", {"target": acme.tenant.ref})) == [0]


def test_a_day_in_the_filter_is_the_tenants_day(acme, officer):
    tenants.change_settings(actor=acme.system, time_zone="Asia/Tokyo")
    for hour in (14, 15):
        with mock.patch("django.utils.timezone.now", return_value=datetime(2040, 5, 1, hour, tzinfo=UTC)):
            acme.retain("renee", f"Written at {hour}.")
    last = Entry.objects.count() - 1
    for day, expected in [("2040-05-01", [last - 1]), ("2040-05-02", [last]), ("2040-05-03", [])]:
        assert positions(officer.get("/ledger/entries", {"since": day, "until": day})) == expected


@pytest.mark.parametrize(
    "query", ["until=9999-12-31", "since=0001-01-01", "since=x", "target=%00", "actor=x"]
)
def test_a_filter_that_makes_no_sense_is_named(officer, query):
    assert "There is a problem" in officer.get(f"/ledger/entries?{query}").text


def test_an_entry_that_is_not_there_is_not_found(officer):
    assert {officer.get(f"/ledger/entries/{n}").status_code for n in (999, 10**30)} == {404}


def test_verify_now_ends_on_a_plain_verdict_also_for_an_auditor(acme, officer):
    result = acme.pages(acme.auditor).post("/ledger/verify", follow=True)
    assert "The record is intact" in result.text
    assert f"{Entry.objects.count()} entries checked" in officer.get("/ledger").text
    assert "Audrey" in officer.get("/ledger/checks").text


def test_a_changed_entry_is_shown_with_its_neighbours_and_what_it_said(acme, officer):
    content = Entry.objects.get(position=3).content
    alarm = tamper(acme, 3, content=content.replace('"confidence":1.0', '"confidence":0.25'))
    page = officer.get(f"/ledger/alarms/{alarm.id}")
    assert list(page.context["scene"].neighbours) == [1, 2, 3, 4, 5]
    assert page.context["scene"].changes == [("confidence", 1.0, 0.25)]
    assert "The record is not intact" in officer.get("/ledger").text
    assert "Differs from its signed copy" in officer.get("/ledger/entries/3").text
    assert "Matches its signed copy" in officer.get("/ledger/entries/2").text


@pytest.mark.parametrize(
    "columns",
    [{}, {"content": "<b>"}, {"content": "[1]"}, {"ts": "soon"}, {"ts": "0001-01-01T00:00:00+14:00"}],
)
def test_no_damage_to_an_entry_breaks_the_pages_that_must_show_it(acme, officer, columns):
    alarm = tamper(acme, 3, **columns)
    run = runs.history(acme.tenant.pk).first()
    for path in ("", "/entries", "/entries/4", f"/alarms/{alarm.id}", f"/checks/{run.id}", "/checkpoint"):
        page = officer.get(f"/ledger{path}")
        assert page.status_code == 200 and "<b>" not in page.text


def test_the_banner_stays_on_every_page_until_an_officer_says_what_happened(acme, outsider, officer):
    admin, auditor = acme.pages(acme.admin), acme.pages(acme.auditor)
    address, banner = f"/ledger/alarms/{tamper(acme, 3, hash='0').id}", "The ledger failed a check"
    assert banner in officer.get("/api-docs").text and banner in admin.get("/admin/").text
    assert banner not in outsider.pages().get("/ledger").text
    assert auditor.post(address, {"explanation": "Nothing."}).status_code == 403
    assert banner in officer.post(address, {"explanation": " "}).text
    closed = officer.post(address, {"explanation": "A faulty clean-up script."}, follow=True)
    assert banner not in closed.text and "A faulty clean-up script." in closed.text
    assert "A faulty clean-up script." not in auditor.get(address).text
    assert "The record is not intact" in officer.get("/ledger").text


def test_entries_that_wait_long_for_their_anchor_are_pointed_out(acme, officer):
    anchors.publish(acme.tenant.pk)
    assert "Anchoring is behind" not in officer.get("/ledger").text
    with mock.patch("django.utils.timezone.now", return_value=datetime(2020, 1, 1, tzinfo=UTC)):
        acme.retain("renee", "Waits.")
    assert "1 entry is waiting" in officer.get("/ledger").text


def test_the_printable_checkpoint_is_the_signed_note_with_its_key(acme, officer):
    page = officer.post("/ledger/checkpoint", follow=True)
    status = anchors.status(acme.tenant.pk)
    assert status.anchored == Entry.objects.count()
    assert status.checkpoint in page.text and status.verifier_key in page.text


@pytest.mark.parametrize("kind", FindingKind)
def test_only_an_alarm_about_the_anchors_blames_them(acme, kind):
    alarms.sound(acme.tenant.pk, [Finding(kind, None, "Something is wrong.")])
    page = acme.pages().get(f"/ledger/alarms/{alarms.open_alarms(acme.tenant.pk).get().id}").text
    assert ("cannot vouch for the ledger" in page) == (kind == FindingKind.ANCHORS)
