import pytest

from ledger import chain
from memory import holds
from memory.models.memories import Memory


def texts(api):
    return [line["text"] for line in api.call("memory/list", subject="ana")["lines"]]


@pytest.mark.parametrize("kind", ["legal", "restriction"])
def test_no_call_erases_a_held_subject_until_the_hold_is_released(acme, kind):
    (line,) = acme.retain("ana", "Takes lithium.")
    hold = acme.api.call("holds", subject="ana", kind=kind, reason="Claim 12")
    acme.retain("ana", "Written after the hold.")
    for path, body in [
        ("delete", {"subject": "ana"}),
        ("delete", {"memory_id": line, "hard": True}),
        ("forget", {"subject": "ana", "concept": "lithium"}),
    ]:
        answer = acme.api.post(f"/v1/memory/{path}", body)
        assert answer.status_code == 409 or answer.json()["remains"] or answer.json()["leaks"]
    assert Memory.objects.count() == 2
    acme.api.call(f"holds/{hold['id']}/release", reason="Settled")
    acme.api.call("memory/delete", subject="ana")
    assert Memory.objects.count() == 0
    assert acme.api.call("ledger/verify", mode="full")["valid"]


def test_a_hold_on_one_line_leaves_the_others_free(acme):
    held, free = acme.retain("ana", "Was in an accident.", "Likes tea.")
    acme.api.call("holds", memory_id=held, reason="Claim 12")
    assert acme.api.post("/v1/memory/delete", {"memory_id": held, "hard": True}).status_code == 409
    acme.api.call("memory/delete", memory_id=free, hard=True)
    assert texts(acme.api) == ["Was in an accident."]


def test_a_restriction_takes_the_subject_out_of_use_and_a_legal_hold_does_not(acme):
    acme.retain("ana", "Takes lithium.")

    def recalled():
        return len(acme.agent.call("memory/recall", subject="ana", query="lithium")["lines"])

    acme.api.call("holds", subject="ana", reason="Claim 12")
    assert recalled() == 1
    restriction = acme.api.call("holds", subject="ana", kind="restriction", reason="She contests it")
    assert (recalled(), texts(acme.agent), texts(acme.api)) == (0, [], ["Takes lithium."])
    assert acme.agent.post("/v1/memory/export", {"subject": "ana"}).status_code == 409
    acme.api.call(f"holds/{restriction['id']}/release", reason="Checked")
    assert recalled() == 1


def test_each_of_two_holds_must_be_released_and_releasing_twice_is_one_entry(acme):
    acme.retain("ana", "Likes tea.")
    first, second = (acme.api.call("holds", subject="ana", reason=why)["id"] for why in ("One", "Two"))
    for _ in range(2):
        acme.api.call(f"holds/{first}/release", reason="Settled")
    assert [entry.action for entry in chain.entries_about(acme.tenant.pk, first)] == [
        "hold.placed",
        "hold.released",
    ]
    assert acme.api.read("holds")["reasons"] == {second: "Two"}
    assert len(holds.LedgerHolds(acme.tenant.pk).covers()) == 1
    assert acme.api.post("/v1/memory/delete", {"subject": "ana"}).status_code == 409
    assert texts(acme.api) == ["Likes tea."]


def test_a_hold_needs_a_known_target_of_the_tenant_a_reason_and_an_officer(acme, outsider):
    (line,) = acme.retain("ana", "Likes tea.")
    for api, body, status in [
        (acme.api, {"subject": "anna"}, 404),
        (outsider.api, {"memory_id": line}, 404),
        (acme.api, {"subject": "ana", "reason": " "}, 400),
        (acme.api, {"subject": "ana", "memory_id": line}, 400),
        (acme.api, {"memory_id": line, "kind": "restriction"}, 400),
        (acme.agent, {"subject": "ana"}, 403),
    ]:
        assert api.post("/v1/holds", {"reason": "Claim 12"} | body).status_code == status
    assert acme.api.read("holds")["holds"] == []
