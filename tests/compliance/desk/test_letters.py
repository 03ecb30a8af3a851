import pytest

from compliance.letters.wording import GROUNDS, day
from compliance.models.reports import Report
from compliance.models.requests import REFUSAL_GROUNDS
from compliance.requests import closing
from ledger import tenants
from tests.support.desk import request
from tests.support.erasures import Case
from tests.support.reports import pdf_text


def letter(cast, id, kind="reply"):
    response = cast.api.get(f"/v1/requests/{id}/letter.pdf?kind={kind}")
    assert response.status_code == 200, response.content
    return pdf_text(response.content)


def test_the_reply_to_an_erasure_says_what_went_and_what_remains_without_the_fact(acme):
    tenants.change_settings(actor=acme.system, backup_days=30)
    acme.retain("ana", "Takes lithium.", "Likes tea.")
    case = Case(acme.api, "ana", "lithium")
    assert acme.api.get(f"/v1/requests/{case.id}/letter.pdf").status_code == 409
    assert case.approve()["outcome"] == "erased"
    text = letter(acme, case.id)
    assert "We erased 1 record, then searched again and found nothing left." in text
    assert "until they expire, by" in text
    assert "lithium" not in text


def test_a_partial_erasure_is_never_called_complete(acme):
    owed, held, _ = acme.retain("ana", "Owes 400 euros.", "Was in an accident.", "Likes tea.")
    acme.api.call("holds", memory_id=held, reason="Claim 12")
    case = Case(acme.api, "ana")
    case.plan()
    case.keep(owed)
    case.approve()
    text = letter(acme, case.id)
    assert "We have carried it out in part." in text
    assert "We are keeping 1 record because the data is needed to establish, exercise or defend legal" in text
    assert "A legal hold or a restriction stops us" in text
    assert "nothing left" not in text and "Claim 12" not in text


def test_the_reply_when_nothing_is_held_claims_no_erasure(acme):
    case = Case(acme.api, "nobody")
    case.approve()
    text = letter(acme, case.id)
    assert "There was nothing to erase." in text and "We erased" not in text


def test_no_reply_is_written_from_a_report_that_was_changed(acme):
    case = Case(acme.api, "nobody")
    case.approve()
    Report.objects.update(body=Report.objects.get().body.replace("nothing_held", "erased"))
    assert acme.api.get(f"/v1/requests/{case.id}/letter.pdf").status_code == 409


@pytest.mark.parametrize(
    ("regime", "route"), [("gdpr", "Art. 77"), ("uk_gdpr", "ICO"), ("ccpa", "cppa.ca.gov")]
)
def test_a_refusal_gives_its_reasons_and_the_routes_of_complaint(acme, regime, route):
    case = request(acme, regime=regime)
    closing.refuse(case, "unfounded", "It is the <b>ninth</b> #this week.", actor=acme.api.actor)
    text = letter(acme, case.id)
    assert "manifestly unfounded" in text and "<b>ninth</b> #this" in text and route in text
    assert "&lt;b&gt;ninth" in acme.pages().get(f"/requests/{case.id}/letters/reply").text


def test_every_ground_has_plain_words():
    assert GROUNDS.keys() == REFUSAL_GROUNDS.keys()


def test_a_withdrawal_is_confirmed_without_the_officers_note(acme):
    closing.withdraw(case := request(acme), "She sounded unsure.", actor=acme.api.actor)
    text = letter(acme, case.id)
    assert "You have withdrawn it" in text and "unsure" not in text


def test_the_acknowledgement_and_the_notice_of_extension_give_the_dates(acme):
    case = request(acme, regime="ccpa")
    first = day(case.due_on)
    assert f"We will reply by {first}." in letter(acme, case.id, "acknowledgement")
    assert acme.api.get(f"/v1/requests/{case.id}/letter.pdf?kind=extension").status_code == 409
    form = {"reason": "The archive is slow.", "sent_on": case.received_on}
    assert acme.pages().post(f"/requests/{case.id}/extend", form).url.endswith("/letters/extension")
    case.refresh_from_db()
    text = letter(acme, case.id, "extension")
    assert (
        f"due by {first}. We are extending the period by 45 days, and will reply by {day(case.due_on)}"
        in text
    )
    assert "The archive is slow." in text


def test_an_auditor_reads_a_letter_only_where_text_is_granted(acme):
    url = f"/requests/{request(acme).id}/letters/acknowledgement"
    assert acme.pages(acme.auditor).get(url).status_code == 403
    assert acme.pages(acme.user("grace", "auditor", text_granted=True)).get(url).status_code == 200
