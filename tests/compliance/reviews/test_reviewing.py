import pytest
from django.utils import timezone

from compliance.models.reports import Report
from compliance.models.reviews import Review
from compliance.reviews import concluding, reviewing
from ledger import notes
from ledger.errors import Conflict
from ledger.models.reads import Read
from memory import holds, recall, subjects
from tests.support.erasures import Case


def written_in(review, cast):
    return list(
        notes.texts(reviewing.notes_of(review).values_list("id", flat=True), actor=cast.system).values()
    )


@pytest.fixture
def review(acme, incident):
    return reviewing.open_review([incident.line], "Wrong advice.", actor=acme.officer.actor)


@pytest.mark.parametrize("erased", ["priya", "omar"])
def test_erasing_either_subject_of_a_review_takes_what_was_written_in_it(acme, incident, erased):
    [other] = acme.retain("omar", "Is vegan.")
    review = reviewing.open_review(
        [incident.line, other], "Priya got Omar's advice.", actor=acme.officer.actor
    )
    acme.api.call("memory/delete", subject=erased)
    assert written_in(review, acme) == []


def test_forgetting_another_fact_takes_only_the_finding_that_quotes_it(acme, review):
    acme.retain("priya", "Plays the cello.")
    reviewing.add_finding(review, "She mentioned her cello lessons.", actor=acme.officer.actor)
    acme.api.call("memory/forget", subject="priya", concept="cello")
    assert written_in(review, acme) == ["Wrong advice."]


@pytest.mark.parametrize("concept", ["vegan", None])
@pytest.mark.parametrize("is_chosen", [True, False])
def test_a_finding_about_somebody_outside_the_review_is_a_likely_match(acme, review, concept, is_chosen):
    acme.retain("omar", "Is vegan.")
    finding = reviewing.add_finding(
        review, "Omar is vegan and got the same advice.", actor=acme.officer.actor
    )
    reviewing.add_finding(review, "Priya is vegan.", actor=acme.officer.actor)

    status = Case(acme.api, "omar", concept).approve(also=[finding] * is_chosen)

    assert (status["outcome"], status["leaks"]) == (
        ("erased", []) if is_chosen else ("partly_erased", [finding])
    )
    assert len(written_in(review, acme)) == 3 - is_chosen


def test_a_hold_on_one_subject_keeps_the_findings_when_the_other_is_erased(acme, incident):
    [other] = acme.retain("omar", "Is vegan.")
    review = reviewing.open_review([incident.line, other], "A mix-up.", actor=acme.officer.actor)
    holds.place("legal", incident.subject, "A claim.", actor=acme.officer.actor)
    assert acme.api.call("memory/delete", subject="omar")["remains"]
    assert written_in(review, acme) == ["A mix-up."]


def test_a_sealed_review_takes_no_finding_and_sealing_again_changes_nothing(acme, review):
    for _ in range(2):
        assert (
            acme.pages()
            .post(f"/reviews/{review.id}/seal", follow=True)
            .request["PATH_INFO"]
            .endswith("report")
        )
    assert Report.objects.count() == 1
    with pytest.raises(Conflict, match="sealed"):
        reviewing.add_finding(review, "Too late.", actor=acme.officer.actor)


def test_a_review_whose_memory_was_erased_meanwhile_can_still_be_walked_and_sealed(acme, review):
    acme.api.call("memory/delete", subject="priya")
    for step in range(1, 6):
        assert "Erased" in acme.pages().get(f"/reviews/{review.id}/steps/{step}").text
    concluding.seal(review, actor=acme.officer.actor)
    assert acme.api.get(f"/v1/reviews/{review.id}/bundle.zip").status_code == 200


def test_a_finding_can_be_withdrawn_and_the_summary_cannot(acme, review):
    pages, step = acme.pages(), f"/reviews/{review.id}/steps/3"
    pages.post(step, {"finding": "Line one.\r\nLine two."})
    assert written_in(review, acme) == ["Wrong advice.", "Line one.\nLine two."]
    for note in reviewing.notes_of(review):
        pages.post(step, {"withdraw": note.id})
    assert written_in(review, acme) == ["Wrong advice."]


def test_an_open_review_has_no_report(acme, review):
    response = acme.api.get(f"/v1/reviews/{review.id}/report")
    assert response.status_code == 409 and "no report yet" in response.text


def test_a_bad_request_names_its_field_and_opens_nothing(acme, outsider, incident):
    [foreign] = outsider.retain("x", "Theirs.")
    for body, status, field in [
        ({"memory_ids": [], "summary": "s"}, 400, "memory_ids"),
        ({"memory_ids": [incident.line, foreign], "summary": "s"}, 404, "memory_ids"),
        ({"memory_ids": [incident.line], "summary": " "}, 400, "summary"),
        ({"memory_ids": [incident.line], "summary": "s", "findings": [" "]}, 400, "finding"),
    ]:
        response = acme.api.post("/v1/reviews", body)
        assert (response.status_code, response.json()["field"]) == (status, field)
    assert not Review.objects.exists()


def test_a_past_recall_is_found_by_its_time_and_only_in_its_own_tenant(acme, outsider, incident):
    recall.recall("priya", "ibuprofen", actor=acme.agent.actor)
    link = f"/reviews/choose?read={Read.objects.get(kind='recall').pk}"
    now = {"moment": f"{timezone.now():%Y-%m-%dT%H:%M}"}
    assert link in acme.pages().post("/reviews/new", now).text
    assert link not in acme.pages().post("/reviews/new", {"moment": "2020-03-11T14:22"}).text
    assert link not in outsider.pages().post("/reviews/new", now).text
    assert "allergic to ibuprofen" in acme.pages().get(link).text
    assert outsider.pages().get(link).status_code == 404


def test_a_recall_of_a_restricted_person_leads_to_an_empty_choice(acme, incident):
    holds.place(
        "restriction", subjects.find("priya", tenant_id=acme.tenant.pk).id, "Art. 18", actor=acme.system
    )
    response = acme.pages().post("/reviews/new", {"subject": "priya", "query": "ibuprofen"}, follow=True)
    assert "no line" in response.text
