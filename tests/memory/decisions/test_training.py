import pytest

from ledger.errors import Conflict
from memory import erasing, inventory, subjects
from memory.decisions import catalogue, golden, training
from memory.decisions.models.tuning import GoldenCase, TrainingCase, TunedModel, Weights
from memory.models.holds import Hold
from memory.models.memories import Memory
from memory.place import PLACES, Certainty, Scope

QUESTIONS = {"team": {"text": "Which desk takes this?", "options": ["desk A", "desk B"]}}
CASES = [
    ("ana", "My card was charged twice.", "desk B"),
    ("ana", "The app crashes when it starts.", "desk A"),
    ("bo", "The invoice shows the wrong amount.", "desk B"),
    ("bo", "The page freezes after the update.", "desk A"),
    ("cy", "I was billed after I cancelled.", "desk B"),
]


def add(cast, cases=CASES):
    return [
        cast.agent.call("golden", subject=subject, state=state, questions=QUESTIONS, expected={"team": team})[
            "id"
        ]
        for subject, state, team in cases
    ]


def train(cast, name="routing"):
    return cast.agent.call("finetune", name=name)["model"]


def ref(cast, name):
    return subjects.find(name, tenant_id=cast.tenant.pk).id


def whole(cast, name):
    return Scope(cast.tenant.pk, ref(cast, name), whole=True)


def left():
    return [model.objects.count() for model in (TunedModel, Weights, TrainingCase)]


def test_a_model_learns_what_the_frozen_one_cannot_know_and_applies_it_to_new_states(acme):
    add(acme)
    trained = acme.agent.call("finetune", name="routing")
    assert (trained["name"], trained["cases"], trained["accuracy"]) == ("routing", 5, 1)
    assert trained["accuracy_before"] < 1
    assert acme.agent.read("finetune") == {"models": [trained]}
    for model in ("routing", trained["model"]):
        for state, team in (
            ("You took my payment two times.", "desk B"),
            ("The software keeps hanging.", "desk A"),
        ):
            answer = acme.agent.call("decisions", subject="di", state=state, questions=QUESTIONS, model=model)
            assert answer["answers"]["team"]["choice"] == team


def test_a_retrained_model_equals_one_that_never_saw_the_subject(acme, outsider):
    for cast in (acme, outsider):
        cast.retain("bo", "Pays by invoice.", "Uses the old app.")
    acme.retain("ana", "Pays by card.")
    add(acme)
    add(outsider, [case for case in reversed(CASES) if case[0] != "ana"])
    model, never = train(acme), train(outsider)
    assert catalogue.head_of(model) != catalogue.head_of(never)

    acme.agent.call("golden/delete", subject="ana")
    retrained = acme.agent.call("finetune/retrain", model=model, subject="ana")
    assert catalogue.head_of(model) == catalogue.head_of(never)
    assert retrained == {"model": model, "name": "routing", "cases": 3, "accuracy_before": 1, "accuracy": 1}
    assert acme.agent.call("finetune/retrain", model=model, subject="ana") == retrained
    assert PLACES["models"].check(whole(acme, "ana")) == []


def test_a_model_with_no_other_cases_is_deleted_instead_of_retrained(acme):
    add(acme, CASES[:2])
    assert training.retrain_without(whole(acme, "ana"), train(acme), actor=acme.system).cases == 0
    assert left() == [0, 0, 0]


def test_a_model_still_holds_a_person_after_their_golden_cases_are_deleted(acme, outsider):
    ids = add(acme)
    model = train(acme)
    assert outsider.agent.call("golden/delete", ids=ids) == outsider.agent.call(
        "finetune/delete", model=model
    )
    assert acme.agent.call("golden/delete", ids=ids[:2]) == {"deleted": 2}
    assert [item.id for item in PLACES["models"].find(whole(acme, "ana"))] == [model]
    assert [acme.agent.call("finetune/delete", model=model)["deleted"] for _ in range(2)] == [1, 0]
    assert left() == [0, 0, 0]


def test_a_concept_reaches_the_cases_that_quote_it_or_used_its_line_and_no_others(acme):
    [line] = acme.retain("ana", "Her card was cloned in March.")
    used, quoting, _ = add(
        acme, [CASES[0], ("ana", "Zelda sings.", "desk A"), ("ana", "It snows.", "desk A")]
    )
    model = train(acme)
    scope = inventory.scope_of(acme.tenant.pk, ref(acme, "ana"), "Zelda", memory_ids=[line])
    erasing.erase(Memory, [line], actor=acme.system, cause="test")
    found = {item.id: item.certainty for item in PLACES["golden"].find(scope)}
    assert found == {used: Certainty.DERIVED, quoting: Certainty.CERTAIN}
    assert training.retrain_without(scope, model, actor=acme.system).cases == 1


def test_cases_erased_while_a_model_is_trained_leave_no_copy(acme, monkeypatch):
    ids, fit = add(acme), training.fit
    monkeypatch.setattr(
        training, "fit", lambda examples: [golden.delete(ids[:2], actor=acme.system), fit(examples)][1]
    )
    raced = train(acme)
    assert not TrainingCase.objects.filter(subject=ref(acme, "ana")).exists()
    assert catalogue.head_of(raced) == catalogue.head_of(train(acme, "afterwards"))


def test_a_line_erased_while_a_model_is_trained_leaves_no_trace_in_its_weights(acme, monkeypatch):
    lines, fit = acme.retain("ana", "Card problems always go to desk B."), training.fit
    add(acme)
    with_line = catalogue.head_of(train(acme, "before"))

    def erase_meanwhile(examples):
        erasing.erase(Memory, lines, actor=acme.system, cause="test")
        return fit(examples)

    monkeypatch.setattr(training, "fit", erase_meanwhile)
    assert catalogue.head_of(train(acme)) == catalogue.head_of(train(acme, "afterwards")) != with_line


def test_a_restricted_subject_is_not_trained_on(acme):
    add(acme)
    Hold.objects.create(id="hld_1", tenant=acme.tenant, kind="restriction", subject=ref(acme, "ana"))
    assert acme.agent.call("finetune", name="routing")["cases"] == 3


def test_a_hold_keeps_its_own_cases_and_does_not_block_another_persons_erasure(acme):
    add(acme)
    model, place = train(acme), PLACES["models"]
    Hold.objects.create(id="hld_1", tenant=acme.tenant, kind="legal", subject=ref(acme, "bo"))
    assert acme.agent.post("/v1/golden/delete", {"subject": "bo"}).status_code == 409
    with pytest.raises(Conflict):
        place.erase(whole(acme, "bo"), [model], actor=acme.system, cause="test")
    assert place.erase(whole(acme, "ana"), [model], actor=acme.system, cause="test") == [model]
    assert left() == [0, 0, 2]

    Hold.objects.all().delete()
    assert place.erase(whole(acme, "bo"), [model], actor=acme.system, cause="test") == [model]
    assert left() == [0, 0, 0]


@pytest.mark.parametrize("expected", [{}, {"other": True}, {"team": True}, {"team": "desk C"}])
def test_a_golden_case_with_an_impossible_answer_is_refused(acme, expected):
    response = acme.agent.post(
        "/v1/golden", {"subject": "ana", "state": "", "questions": QUESTIONS, "expected": expected}
    )
    assert (response.status_code, response.json()["field"], GoldenCase.objects.count()) == (
        400,
        "expected",
        0,
    )


def test_training_needs_cases_and_deleting_cases_needs_a_filter(acme):
    assert acme.agent.post("/v1/finetune", {"name": "routing"}).status_code == 409
    assert acme.agent.post("/v1/golden/delete", {}).status_code == 400
