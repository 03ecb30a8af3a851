from datetime import timedelta

import pytest
from django.utils import timezone

from ledger import jobs
from ledger.actions import Action
from ledger.models.entries import Entry
from ledger.models.reads import Read
from ledger.recovery import mending
from memory import erasing, subjects
from memory.decisions import deciding, evidence, history
from memory.decisions.api import decisions as routes
from memory.decisions.models.records import Batch, BatchRequest, Decision
from memory.decisions.shapes import Ask, Question
from memory.models.holds import Hold
from memory.models.memories import Memory

OPT_OUT = "Ines Kolb, who buys for Harlow Mills, told us to stop sending her marketing email."
LINES = [
    "Harlow Mills settles its invoices by bank transfer.",
    OPT_OUT,
    "They raised two tickets about exports.",
]
LAUNCH = {
    "subject": "harlow",
    "state": "The launch email for our new range is ready to go to the contact at Harlow Mills.",
    "questions": {"out": {"text": "Has the contact opted out of marketing email?"}},
}


def ref(cast):
    return subjects.find("harlow", tenant_id=cast.tenant.pk).id


def decide(cast, **changes):
    return cast.agent.call("decisions", **LAUNCH | changes)


def chance(answers):
    return answers["out"]["probability"]


def erase(cast, *ids):
    erasing.erase(Memory, ids, actor=cast.system, cause="test")


def test_an_opt_out_is_known_until_it_is_forgotten(acme):
    def stored():
        return acme.agent.call("memory/list", subject="harlow")["count"]

    ids = acme.retain("harlow", *LINES)
    before = decide(acme, compare=True, placebo=True)
    assert stored() == 3
    assert chance(before["answers"]) > 0.6
    assert {"memory_id": ids[1], "text": OPT_OUT} in before["lines_used"]
    assert max(chance(before["without_memory"]), chance(before["placebo"])) < 0.2

    forgotten = acme.agent.call("memory/forget", subject="harlow", concept="stop marketing email")
    after = decide(acme, compare=True, placebo=True)
    assert (forgotten["removed"], forgotten["verified_forgotten"], stored()) == ([ids[1]], True, 2)
    assert max(chance(after["answers"]), chance(after["placebo"])) < 0.2
    assert ids[1] not in [line["memory_id"] for line in after["lines_used"]]

    acme.agent.call("memory/delete", subject="harlow")
    nothing = decide(acme)
    assert (stored(), nothing["lines_used"], Decision.objects.exclude(subject="").count()) == (0, [], 0)
    assert nothing["answers"] == before["without_memory"]


def test_a_decision_as_if_a_line_were_gone_is_the_one_made_after_erasing_it(acme):
    ids = acme.retain("harlow", *LINES)
    ask = Ask(LAUNCH["state"], {"out": Question(**LAUNCH["questions"]["out"])})
    preview = deciding.weigh(ref(acme), ask, tenant_id=acme.tenant.pk, without={ids[1]})
    assert not Decision.objects.exists() and not Read.objects.exists()
    erase(acme, ids[1])
    assert preview == deciding.weigh(ref(acme), ask, tenant_id=acme.tenant.pk)


def test_a_later_line_takes_back_an_earlier_one(acme):
    acme.retain("harlow", OPT_OUT, "Ines Kolb changed her mind and signed up for our marketing email again.")
    assert chance(decide(acme)["answers"]) < 0.2


def test_a_rule_is_read_only_when_its_condition_holds(acme):
    rule = {"text": "A manager must approve this refund.", "condition": "amount > `500`"}
    id = acme.agent.call("memory/rules", subject="harlow", **rule)["rule_id"]
    questions = {"out": {"text": "Does the refund need a manager's approval?"}}
    large, small = (decide(acme, state={"amount": amount}, questions=questions) for amount in (900, 20))
    assert (large["rules_used"], small["rules_used"]) == ([{"rule_id": id, "text": rule["text"]}], [])
    assert chance(large["answers"]) > 0.6 > 0.2 > chance(small["answers"])


def test_a_choice_follows_the_memory(acme):
    acme.retain("harlow", "Always books a window seat.")
    questions = {
        "seat": {"text": "Which seat does the passenger want?", "options": ["aisle", "window", "middle"]}
    }
    answer = decide(acme, state={"flight": "LH 400"}, questions=questions)["answers"]["seat"]
    assert answer["choice"] == "window"
    assert sum(answer["probabilities"].values()) == pytest.approx(1, abs=0.001)


@pytest.mark.parametrize(
    ("line", "question", "choice"),
    [
        ("Is allergic to penicillin.", "Which antibiotic should we prescribe?", "doxycycline"),
        ("Is allergic to penicillin.", "What is the patient allergic to?", "penicillin"),
        ("Responded well to penicillin.", "Which antibiotic should we prescribe?", "penicillin"),
    ],
)
def test_a_choice_avoids_an_option_only_if_a_line_warns_against_it(acme, line, question, choice):
    acme.retain("harlow", line)
    questions = {"drug": {"text": question, "options": ["penicillin", "doxycycline"]}}
    assert (
        decide(acme, state="A chest infection.", questions=questions)["answers"]["drug"]["choice"] == choice
    )


@pytest.fixture
def deferred(acme, monkeypatch):
    """Makes a decision that runs out of time, and gives its Location and a function that runs its job."""

    def defer(**changes):
        with monkeypatch.context() as patch:
            patch.setattr(routes, "PATIENCE_SECONDS", 0)
            patch.setattr(jobs, "send", lambda *arguments: None)
            response = acme.agent.post("/v1/decisions", LAUNCH | changes)
        assert response.status_code == 202
        return response["Location"], lambda: jobs.run(response.json()["job"])

    return defer


@pytest.mark.parametrize("subject", ["harlow", "nobody"])
def test_a_slow_decision_answers_202_and_then_the_same_and_keeps_no_state(acme, deferred, subject):
    acme.retain("harlow", *LINES)
    location, work = deferred(subject=subject, compare=True)
    assert acme.agent.get(location).status_code == 202
    work()
    late = acme.agent.get(location).json()
    assert late | {"id": ""} == decide(acme, subject=subject, compare=True) | {"id": ""}
    assert acme.agent.call(f"decisions/{late['id']}/label", answers={"out": True}) == {"labels": 1}
    assert not BatchRequest.objects.exists() and not Batch.objects.exists()


def test_a_slow_decision_goes_with_its_subject_and_with_its_line(acme, deferred):
    ids = acme.retain("harlow", *LINES)
    answered, work = deferred()
    work()
    erase(acme, ids[1])
    waiting, work = deferred()
    assert acme.agent.call("memory/delete", subject="harlow")["erased"]["batches"] == 1
    work()
    assert [acme.agent.get(location).status_code for location in (answered, waiting)] == [404, 404]


def test_a_fact_is_found_in_a_long_line_and_in_a_long_state(acme):
    filler = " ".join(f"Item {number} of the agenda was the car park." for number in range(20))
    assert chance(decide(acme, state=f"{filler} {OPT_OUT} {filler}")["answers"]) > 0.6
    acme.retain("harlow", f"{filler} {OPT_OUT}")
    assert chance(decide(acme)["answers"]) > 0.6


def test_a_restricted_subject_and_another_tenant_get_no_lines_or_rules(acme, outsider):
    acme.retain("harlow", *LINES)
    acme.agent.call("memory/rules", subject="harlow", text="Send no marketing.")
    elsewhere = decide(outsider)
    Hold.objects.create(id="hld_1", tenant=acme.tenant, kind="restriction", subject=ref(acme))
    for answer in (elsewhere, decide(acme)):
        assert answer["lines_used"] == answer["rules_used"] == []


def test_a_line_erased_during_a_decision_is_not_in_its_answer(acme, monkeypatch):
    ids = acme.retain("harlow", *LINES)
    placebo = evidence.placebo
    monkeypatch.setattr(evidence, "placebo", lambda *arguments: erase(acme, ids[1]) or placebo(*arguments))
    answer = decide(acme, placebo=True)
    assert OPT_OUT not in str(answer) and chance(answer["answers"]) < 0.2


def test_a_record_holds_nothing_readable_and_a_copy_of_it_dies_with_its_line(acme):
    ids = acme.retain("harlow", *LINES)
    id = decide(acme, questions={"zelda": LAUNCH["questions"]["out"]})["id"]
    copy = Decision.objects.get()
    assert b"zelda" not in bytes(copy.result)
    assert "marketing" not in str(history.opened([copy])[id])
    assert ids[1] in Read.objects.get(kind="decision").records

    erase(acme, ids[1])
    assert not Decision.objects.exists() and history.opened([copy]) == {}


def test_forgetting_takes_the_records_whose_ids_or_options_state_it_and_a_restore_does_so_again(acme):
    acme.retain("harlow", LINES[0])
    acme.retain("other", LINES[0])
    asked = [
        {"hasDiabetes": {"text": "Is she ill?"}},
        {"illness": {"text": "Which illness is it?", "options": ["diabetes", "flu"]}},
        {"seat": {"text": "Which seat does she want?", "options": ["aisle", "window"]}},
    ]
    ids = [decide(acme, questions=questions)["id"] for questions in asked]
    ids.append(decide(acme, subject="other", questions=asked[0])["id"])
    backup = list(Decision.objects.all())

    def stored():
        return set(Decision.objects.values_list("id", flat=True))

    acme.agent.call("memory/forget", subject="harlow", concept="diabetes", dry_run=True)
    assert stored() == set(ids)
    acme.agent.call("memory/forget", subject="harlow", concept="diabetes")
    assert stored() == set(ids[2:])
    assert {entry.target for entry in Entry.objects.filter(action=Action.DECISIONS_DELETED)} == set(ids[:2])

    Decision.objects.bulk_create(backup, ignore_conflicts=True)
    mending.repair(actor=acme.system)
    assert stored() == set(ids[2:])

    acme.agent.call("decisions/delete")
    later = decide(acme)["id"]
    Decision.objects.bulk_create(backup)
    Decision.objects.exclude(id=later).update(created=timezone.now() - timedelta(days=1))
    mending.repair(actor=acme.system)
    assert stored() == {later}


def test_labels_make_a_quality_report_until_they_are_deleted(acme, outsider):
    acme.retain("harlow", OPT_OUT)
    for subject, right in (("harlow", True), ("nobody", False), ("nobody", False), ("nobody", True)):
        id = decide(acme, subject=subject)["id"]
        assert acme.agent.call(f"decisions/{id}/label", answers={"out": right}) == {"labels": 1}
    assert acme.agent.post(f"/v1/decisions/{id}/label", {"answers": {"out": "maybe"}}).status_code == 400
    assert outsider.agent.post(f"/v1/decisions/{id}/label", {"answers": {"out": True}}).status_code == 404

    [row] = acme.agent.read("quality")["questions"]
    assert (row["question"], row["labelled"], row["accuracy"]) == ("out", 4, 0.75)
    assert 0.1 < row["calibration_error"] < 0.3
    assert outsider.agent.call("decisions/delete") == {"deleted": 0, "held": 0}
    assert acme.agent.call("decisions/delete") == {"deleted": 4, "held": 0}
    assert acme.agent.read("quality") == {"questions": []}


def test_records_expire_after_thirty_days_unless_they_are_held(acme):
    acme.retain("harlow", OPT_OUT)
    held, old, recent = (decide(acme, subject=name)["id"] for name in ("harlow", "nobody", "nobody"))
    Hold.objects.create(id="hld_1", tenant=acme.tenant, kind="legal", subject=ref(acme))
    Decision.objects.update(created=timezone.now() - timedelta(days=29))
    Decision.objects.filter(id__in=[held, old]).update(created=timezone.now() - timedelta(days=31))
    history.expire()
    assert {row.id for row in Decision.objects.all()} == {held, recent}


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"questions": {}}, "questions"),
        ({"questions": {"q": {"text": " "}}}, "questions"),
        ({"questions": {"q": {"text": "Which?", "options": ["one"]}}}, "questions"),
        ({"questions": {"q": {"text": "Which?", "options": ["one", "one"]}}}, "questions"),
        ({"questions": {"q": {"text": "Which?", "options": [str(n) for n in range(41)]}}}, "questions"),
        ({"state": {"notes": "x" * 20_000}}, "state"),
        ({"state": 7}, "state"),
        ({"model": "never trained"}, "model"),
    ],
)
def test_a_bad_request_names_its_field(acme, changes, field):
    response = acme.agent.post("/v1/decisions", LAUNCH | changes)
    assert response.status_code in (400, 404) and response.json()["field"] == field
