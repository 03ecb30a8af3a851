import pytest

from ledger import jobs
from ledger.http import idempotency
from ledger.models.calls import Job, RepeatableCall
from ledger.models.reads import Read
from memory.decisions import deciding
from memory.decisions.api import decisions as routes
from memory.decisions.models.records import Decision

LINE = "Told us to stop sending marketing email."
REQUEST = {
    "subject": "harlow",
    "state": "The launch email is ready.",
    "questions": {"out": {"text": "Has the contact opted out of marketing email?"}},
}


@pytest.fixture
def line(acme):
    return acme.retain("harlow", LINE)[0]


def decide(cast, key="call-1", **changes):
    return cast.agent.post("/v1/decisions", REQUEST | changes, headers={"Idempotency-Key": key})


@pytest.mark.parametrize("subject", ["harlow", "nobody"])
def test_a_repeated_decision_is_made_once_and_another_body_is_refused(acme, line, monkeypatch, subject):
    first = decide(acme, subject=subject, compare=True).json()
    with monkeypatch.context() as patch:
        patch.delattr(deciding, "weigh")
        assert decide(acme, subject=subject, compare=True).json() == first
        assert decide(acme, subject=subject, state="Another.").json()["field"] == "Idempotency-Key"
    assert Decision.objects.count() == 1
    assert Read.objects.filter(records=line).count() == (2 if subject == "harlow" else 0)
    assert decide(acme, "call-2", subject=subject).json()["id"] != first["id"]


def test_a_repeat_that_overtakes_the_first_call_gives_both_the_same_decision(acme, line, monkeypatch):
    weigh, answers = deciding.weigh, []

    def overtaken(*arguments, **options):
        monkeypatch.setattr(deciding, "weigh", weigh)
        answers.append(decide(acme).json())
        return weigh(*arguments, **options)

    monkeypatch.setattr(deciding, "weigh", overtaken)
    assert [decide(acme).json()] == answers
    assert Decision.objects.count() == 1


def test_a_repeat_shows_no_line_that_was_masked_or_restricted_since(acme, line):
    assert LINE in decide(acme).text
    acme.api.call(f"memory/{line}/mask", reason="Disputed")
    assert decide(acme).json()["lines_used"] == []
    acme.api.call("holds", subject="harlow", kind="restriction", reason="Contested")
    assert decide(acme).status_code == 409


def test_a_decision_made_under_a_restriction_can_be_repeated(acme, line):
    acme.api.call("holds", subject="harlow", kind="restriction", reason="Contested")
    assert decide(acme).json()["id"] == decide(acme).json()["id"]


def test_a_repeat_cannot_bring_back_an_erased_decision(acme, line):
    decide(acme)
    acme.api.call("decisions/delete")
    assert decide(acme).status_code == 409
    acme.api.call("memory/delete", memory_id=line, hard=True)
    with pytest.raises(idempotency.Conflict):
        idempotency._open(RepeatableCall.objects.get())
    assert not Decision.objects.exists()


def test_a_slow_decision_is_queued_once(acme, line, monkeypatch):
    monkeypatch.setattr(routes, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(jobs, "send", lambda *arguments: None)
    assert decide(acme)["Location"] == decide(acme)["Location"]
    jobs.run(Job.objects.get().id)
    assert decide(acme).json()["id"] == Decision.objects.get().id
