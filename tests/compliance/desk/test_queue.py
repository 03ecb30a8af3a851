import csv
import html
import re
from datetime import date, timedelta
from io import StringIO

import pytest
from django.core import mail
from django.utils import timezone

from compliance import deadlines
from compliance.desk import agenda, handling, kept, reminders
from compliance.models.erasures import PlanItem
from compliance.requests import closing, recording
from ledger import tenants
from ledger.errors import Conflict
from tests.support.desk import request
from tests.support.erasures import Case


def listed(response):
    assert response.status_code == 200
    return [line.request.reference for line in response.context["lines"]]


@pytest.fixture
def morning(monkeypatch):
    moment = timezone.now().replace(hour=9)
    monkeypatch.setattr("django.utils.timezone.now", lambda: moment)
    return moment


def test_the_home_page_puts_the_overdue_first_and_says_who_is_awaited(acme):
    request(acme, "ana", days_ago=1)
    late = request(acme, "bo", days_ago=50)
    request(acme, "cy", days_ago=40, regime="ccpa")
    recording.ask_for_identity(late, late.received_on, actor=acme.api.actor)
    home = acme.pages().get("/")
    assert listed(home) == ["ER-0002", "ER-0003", "ER-0001"]
    assert [home.context["counts"][view] for view in ("overdue", "soon", "open")] == [1, 1, 3]
    assert home.context["waiting"] == [("officer", 2), ("person", 1)]
    assert sum(home.context["trend"].received["Erasure"]) == 3
    assert "Acknowledge ER-0003" in home.text


def test_the_home_page_calls_the_record_intact_only_after_a_check(acme):
    assert "Not checked yet" in acme.pages().get("/").text
    acme.api.call("ledger/verify", mode="full")
    assert "The record is intact" in acme.pages().get("/").text


def test_a_closed_request_stays_on_the_desk_until_its_reply_is_sent(acme):
    case = request(acme)
    assert acme.api.post(f"/v1/requests/{case.id}/replied").status_code == 409
    closing.refuse(case, "identity", "No proof came.", actor=acme.api.actor)
    assert "Send the reply to ER-0001" in acme.pages().get("/").text
    acme.pages().post(f"/requests/{case.id}/letters/reply", {"sent_on": case.received_on})
    assert "Send the reply" not in acme.pages().get("/").text


def test_a_kept_item_comes_up_for_review_and_can_be_kept_longer(acme):
    line, _ = acme.retain("ana", "Owes 400 euros.", "Likes tea.")
    case = Case(acme.api, "ana")
    case.plan()
    case.keep(line)
    case.approve()
    today = deadlines.today(acme.tenant)
    assert kept.due(acme.tenant.pk, today) == []
    PlanItem.objects.filter(record=line).update(review_on=today)
    assert "Review 1 kept item of ER-0001" in acme.pages().get("/").text
    form = {"ground": "legal_claims", "reason": "The claim goes on.", "review_on": today + timedelta(90)}
    assert acme.pages().post(f"{case.page}/kept", form).status_code == 302
    assert kept.due(acme.tenant.pk, today) == []


def test_filters_narrow_the_queue(acme):
    handling.assign(request(acme), acme.colleague.email, actor=acme.api.actor)
    request(acme, "bo", regime="ccpa", kind="access")
    closing.withdraw(request(acme, "cy"), "Changed her mind.", actor=acme.api.actor)
    page = acme.pages()
    assert listed(page.get(f"/requests?assignee={acme.colleague.ref}")) == ["ER-0001"]
    assert (
        listed(page.get("/requests?assignee=nobody"))
        == listed(page.get("/requests?kind=access"))
        == ["AR-0002"]
    )
    assert listed(page.get("/requests?view=all&regime=gdpr")) == ["ER-0003", "ER-0001"]
    assert page.get("/requests?view=nonsense").status_code == 400


@pytest.mark.parametrize("view", ["open", "all"])
def test_paging_shows_each_request_once(acme, monkeypatch, view):
    monkeypatch.setattr("compliance.pages.queue.PAGE", 2)
    made = {request(acme, f"p{n}", days_ago=n % 3 * 7).reference for n in range(7)}
    seen, query = [], [f"?view={view}"]
    while query:
        seen += listed(page := acme.pages().get(f"/requests{html.unescape(query[0])}"))
        query = re.findall(r'href="(\?[^"]*after=\d+)"', page.text)
    assert sorted(seen) == sorted(made)


def test_search_finds_a_reference_an_id_or_a_contact_and_tells_an_auditor_no_name(acme, outsider):
    request(acme, "Ana.Reyes")
    request(acme, "bo", contact="Bo Lind, bo@mail.example")
    request(outsider, "ana.reyes")

    def found(words, user=None):
        return listed(acme.pages(user).post("/requests", {"words": words}))

    assert found(" REYES ") == found("er-0001") == found("ER-1", acme.auditor) == ["ER-0001"]
    assert found("lind") == ["ER-0002"]
    assert found("reyes", acme.auditor) == []
    assert "Reyes" not in acme.pages(acme.auditor).get("/requests").text


def test_open_requests_of_one_kind_from_one_person_are_marked_as_duplicates(acme):
    acme.retain("ana", "Likes tea.")
    for subject in ("ana", "ANA", "stranger", "stranger", "bo"):
        request(acme, subject)
    request(acme, "ana", kind="access")
    closing.withdraw(request(acme, "bo"), "Sent twice.", actor=acme.api.actor)
    lines = acme.pages().get("/requests").context["lines"]
    marked = {line.request.number: [each.number for each in line.duplicates] for line in lines}
    assert marked == {1: [2], 2: [1], 3: [4], 4: [3], 5: [], 6: []}


def test_the_spreadsheet_follows_the_filters_names_nobody_who_asked_and_holds_no_formula(acme):
    user = tenants.change_user(acme.officer.ref, name="=1+1", actor=acme.system)
    case = request(acme, "ana.reyes", contact="Ana", actor=user.actor)
    request(acme, "bo", kind="access")
    content = acme.pages().get("/requests/export.csv?kind=erasure").content.decode("utf-8-sig")
    (row,) = csv.DictReader(StringIO(content))
    assert (row["reference"], row["due_on"], row["assignee"]) == ("ER-0001", str(case.due_on), "'=1+1")
    assert "ana" not in content.lower()


def test_only_an_active_officer_of_the_tenant_can_be_assigned(acme, outsider):
    path = f"/v1/requests/{request(acme).id}/assign"
    for user in (acme.auditor, outsider.officer):
        assert acme.api.post(path, {"assignee": user.email}).json()["field"] == "assignee"
    assert acme.api.post(path, {"assignee": acme.officer.email}).json()["assignee"] == acme.officer.ref
    assert acme.api.post(path, {"assignee": None}).json()["assignee"] is None


def test_an_extension_needs_reasons_and_timely_notice_and_is_given_once(acme):
    case = request(acme, days_ago=50)
    with pytest.raises(Conflict, match="too late"):
        handling.extend(case, "Many systems.", actor=acme.api.actor)
    path, in_time = f"/v1/requests/{case.id}/extend", str(case.due_on)
    assert acme.api.post(path, {"reason": " ", "sent_on": in_time}).status_code == 400
    answer = acme.api.post(path, {"reason": "Many systems.", "sent_on": in_time}).json()
    assert answer["due_on"] == str(deadlines.compute("gdpr", case.received_on, extended=True).due_on)
    assert acme.api.post(path, {"reason": "More.", "sent_on": in_time}).status_code == 409


def test_a_ccpa_request_is_listed_until_it_is_acknowledged(acme):
    case = request(acme, regime="ccpa")
    request(acme, "bo")
    assert [each for each, _ in agenda.unacknowledged(actor=acme.system)] == [case]
    assert acme.api.call(f"requests/{case.id}/acknowledged")["acknowledge_by"] is None
    assert agenda.unacknowledged(actor=acme.system) == []


def test_a_new_calendar_moves_the_open_deadlines(acme):
    case = recording.record("ana", received_on=date(2026, 2, 17), regime="gdpr", actor=acme.api.actor)
    admin, form = acme.pages(acme.admin), {"time_zone": "Europe/Dublin", "holiday_calendar": "xx"}
    assert "No such calendar" in admin.post("/settings/edit", form).text
    assert admin.post("/settings/edit", form | {"holiday_calendar": "ie"}).status_code == 302
    case.refresh_from_db()
    assert str(case.due_on) == "2026-03-18"


def test_reminders_go_once_a_day_to_whoever_must_act_and_name_nobody(acme, morning):
    staff = acme.admin, acme.officer, acme.colleague, acme.auditor
    request(acme, "ana.reyes", days_ago=50, concept="lithium", contact="Ana", actor=acme.officer.actor)
    request(acme, "bo.lind", days_ago=41, regime="ccpa", actor=acme.colleague.actor)
    request(acme, "cy.new")
    reminders.send_all()
    reminders.send_all()
    sent = {message.to[0]: message.subject + message.body for message in mail.outbox}
    references = [set(re.findall(r"ER-\d+", sent.get(user.email, ""))) for user in staff]
    assert references == [{"ER-0001", "ER-0002"}, {"ER-0001"}, {"ER-0002"}, set()]
    assert len(mail.outbox) == 3
    assert not re.search("ana|reyes|lind|lithium", "".join(sent.values()), re.IGNORECASE)


def test_a_reminder_that_could_not_be_sent_is_tried_again(acme, morning, monkeypatch):
    request(acme, days_ago=50, actor=acme.officer.actor)

    def refuse(*arguments):
        raise ConnectionRefusedError

    with monkeypatch.context() as broken:
        broken.setattr(reminders, "send_mail", refuse)
        reminders.send_all()
    reminders.send_all()
    assert len(mail.outbox) == 1
