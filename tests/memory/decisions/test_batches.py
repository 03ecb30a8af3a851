from datetime import timedelta

from django.utils import timezone

from memory import erasing, subjects
from memory.decisions import batches, deciding
from memory.decisions.models.records import Batch, BatchRequest, Decision
from memory.models.holds import Hold
from memory.models.memories import Memory
from memory.place import PLACES, Scope

ALLERGY = "Is allergic to penicillin."
QUESTIONS = {"allergic": {"text": "The patient is allergic to penicillin."}}
REQUESTS = [
    {"subject": name, "state": "A chest infection.", "questions": QUESTIONS} for name in ("ana", "bo")
]


def run(cast):
    return cast.agent.call("batches", requests=REQUESTS)["id"]


def states(cast, id):
    return [result["state"] for result in cast.agent.read(f"batches/{id}")["results"]]


def erase_subjects_requests(cast):
    scope = Scope(cast.tenant.pk, subjects.find("ana", tenant_id=cast.tenant.pk).id, whole=True)
    place = PLACES["batches"]
    place.erase(scope, [item.id for item in place.find(scope)], actor=cast.system, cause="test")


def test_a_batch_gives_the_answers_of_single_decisions_in_order(acme, outsider, monkeypatch):
    monkeypatch.setattr(batches, "TURN_SECONDS", 0)
    acme.retain("ana", ALLERGY)
    id = run(acme)
    status = acme.agent.read(f"batches/{id}")
    assert (status["state"], status["done"], status["total"]) == ("done", 2, 2)
    for request, result in zip(REQUESTS, status["results"], strict=True):
        assert result["decision"] | {"id": ""} == acme.agent.call("decisions", **request) | {"id": ""}
    assert outsider.agent.get(f"/v1/batches/{id}").status_code == 404


def test_a_result_goes_with_the_line_that_it_used(acme):
    ids = acme.retain("ana", ALLERGY)
    id = run(acme)
    erasing.erase(Memory, ids, actor=acme.system, cause="test")
    assert states(acme, id) == ["erased", "done"]


def test_a_subjects_requests_are_taken_out_with_their_results(acme):
    id = run(acme)
    erase_subjects_requests(acme)
    assert (states(acme, id), Decision.objects.count()) == (["erased", "done"], 1)


def test_a_restricted_subjects_result_is_withheld(acme):
    id = run(acme)
    subject = subjects.find("bo", tenant_id=acme.tenant.pk)
    Hold.objects.create(id="hld_1", tenant=acme.tenant, kind="restriction", subject=subject.id)
    assert states(acme, id) == ["done", "withheld"]


def test_a_line_erased_while_a_batch_runs_is_in_no_result(acme, monkeypatch):
    ids, weigh = acme.retain("ana", ALLERGY), deciding.weigh

    def erase_meanwhile(*arguments, **options):
        outcome = weigh(*arguments, **options)
        erasing.erase(Memory, ids, actor=acme.system, cause="test")
        return outcome

    monkeypatch.setattr(deciding, "weigh", erase_meanwhile)
    decision = acme.agent.read(f"batches/{run(acme)}")["results"][0]["decision"]
    assert decision["lines_used"] == [] and decision["answers"]["allergic"]["probability"] < 0.2


def test_a_request_erased_while_it_is_being_decided_leaves_no_result(acme, monkeypatch):
    weigh = deciding.weigh
    monkeypatch.setattr(
        deciding, "weigh", lambda *given, **named: erase_subjects_requests(acme) or weigh(*given, **named)
    )
    assert (states(acme, run(acme)), Decision.objects.count()) == (["erased", "done"], 1)


def test_one_bad_request_refuses_the_batch_and_is_named(acme):
    response = acme.agent.post("/v1/batches", {"requests": [REQUESTS[0], REQUESTS[1] | {"model": "unknown"}]})
    assert (response.status_code, response.json()["field"]) == (400, "requests[1].model")
    assert not BatchRequest.objects.exists()


def test_a_batch_goes_after_thirty_days_or_when_it_is_deleted(acme):
    old, recent = run(acme), run(acme)
    Batch.objects.filter(id=old).update(created=timezone.now() - timedelta(days=31))
    batches.expire()
    assert (acme.agent.get(f"/v1/batches/{old}").status_code, states(acme, recent)) == (404, ["done", "done"])
    assert acme.agent.call("batches/delete", id=recent) == {"deleted": 2, "held": 0}
    assert not any(model.objects.exists() for model in (Batch, BatchRequest, Decision))
