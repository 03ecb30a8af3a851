from datetime import timedelta
from hashlib import sha256

import pytest
from django.utils import timezone

from ledger import access, ids
from ledger.models.tenants import Tenant
from memory import erasing, tracing
from memory.models.memories import Memory

MESSAGE = "I can take ibuprofen.\nNo allergy."


@pytest.fixture
def layers(acme):
    digests = {"m37": sha256(MESSAGE.encode()).hexdigest().upper()}
    (fact,) = acme.retain(
        "mira",
        "Not allergic.",
        source="patient",
        turns=(37, 37),
        message_ids=("m37",),
        message_digests=digests,
    )
    (other,) = acme.retain("mira", "Is pregnant.")
    (session,) = acme.retain("mira", "Asked about pain relief.", derived_from=(fact, other), turns=(31, 48))
    (topic,) = acme.retain("mira", "Medication.", derived_from=(session,), turns=(12, 48))
    return fact, other, session, topic


def test_a_trace_leads_from_the_topic_to_the_messages(acme, layers):
    topic = acme.api.read(f"memory/{layers[-1]}/trace")
    (session,) = topic["sources"]
    fact = session["sources"][0]
    assert [(node["layer"], node["turns"]) for node in (topic, session, fact)] == [
        (3, [12, 48]),
        (2, [31, 48]),
        (1, [37, 37]),
    ]
    assert (fact["text"], fact["message_ids"], fact["writer"]) == (
        "Not allergic.",
        ["m37"],
        acme.agent.actor.id,
    )


def test_record_137_of_a_batch_is_traced_to_its_writer_and_source(acme):
    memories = [{"subject": "mira", "text": f"Line {n}.", "source": f"page {n}"} for n in range(1, 201)]
    id = acme.agent.call("memory/retain_batch", memories=memories)["memory_ids"][136]
    (entry,) = acme.api.read(f"memory/{id}/audit")["entries"]
    assert (entry["action"], entry["actor"]) == ("memory.retained", acme.agent.actor.id)
    assert entry["details"]["record"]["subject"] == Memory.objects.get(id=id).subject
    assert entry["ts"] == ids.timestamp(Memory.objects.get(id=id).created)
    assert len(entry["details"]["record"]["commitment"]) >= 32
    trace = acme.api.read(f"memory/{id}/trace")
    assert (trace["text"], trace["source"], trace["writer"]) == ("Line 137.", "page 137", acme.agent.actor.id)


def test_erased_and_masked_sources_are_shown_as_such(acme, layers):
    fact, other, session, _ = layers
    erasing.erase(Memory, [fact], actor=acme.system, cause="retention")
    acme.api.call(f"memory/{other}/mask", reason="Disputed")
    sources = acme.api.read(f"memory/{session}/trace")["sources"]
    assert [(node["state"], node["text"]) for node in sources] == [("erased", None), ("masked", "[masked]")]


def test_audit_and_history_outlive_the_memory(acme, layers):
    erasing.erase(Memory, [layers[0]], actor=acme.api.actor, cause="delete")
    entries = acme.api.read(f"memory/{layers[0]}/audit")["entries"]
    assert [entry["action"] for entry in entries] == ["memory.retained", "memory.erased"]
    assert len(acme.api.read(f"memory/{layers[0]}/confidence_history")["history"]) == 1
    assert "erased" in acme.api.get(f"/v1/memory/{layers[0]}/trace").json()["detail"]


def test_the_trace_says_when_its_last_hop_has_probably_expired(acme, layers, monkeypatch):
    assert tracing.trace(layers[0], actor=acme.system).messages_kept_until is None
    Tenant.objects.filter(pk=acme.tenant.pk).update(conversation_days=30)
    now = timezone.now()
    node = tracing.trace(layers[0], actor=acme.system)
    assert (node.messages_kept_until, node.messages_probably_expired) == (now.date() + timedelta(30), False)
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(31))
    assert tracing.trace(layers[0], actor=acme.system).messages_probably_expired


def test_a_pasted_message_is_checked_against_the_digests_below_a_memory(acme, layers):
    def check(id, message):
        answer = acme.api.call(f"memory/{id}/check_message", message=message)
        return answer["original"], [(match["message_id"], match["exact"]) for match in answer["matches"]]

    assert check(layers[-1], MESSAGE) == (True, [("m37", True)])
    assert check(layers[0], MESSAGE.replace("\n", "\r\n") + "\r\n") == (True, [("m37", False)])
    assert check(layers[0], MESSAGE.replace("can", "cannot")) == (False, [])
    assert check(layers[1], MESSAGE) == (None, [])


def test_an_auditor_sees_text_only_where_granted(acme, layers):
    id = layers[0]
    acme.api.call(f"memory/{id}/confidence", confidence=0.1, reason="She is allergic")
    plain, granted = acme.key("auditor"), acme.key("auditor", text_granted=True)
    for route in ("trace", "audit", "confidence_history"):
        assert "allergic" not in str(plain.read(f"memory/{id}/{route}"))
        assert "allergic" in str(granted.read(f"memory/{id}/{route}"))
    assert plain.post(f"/v1/memory/{id}/check_message", {"message": MESSAGE}).status_code == 403


def test_reads_of_text_go_to_the_access_log(acme, layers):
    acme.agent.call("memory/list", subject="mira")
    acme.api.read(f"memory/{layers[-1]}/trace")
    acme.key("auditor").read(f"memory/{layers[-1]}/trace")
    reads = access.of_record(layers[0], actor=acme.system)
    assert [(read.kind, read.actor) for read in reads] == [
        ("trace", acme.api.actor.id),
        ("list", acme.agent.actor.id),
    ]


def test_a_trace_that_grows_too_large_says_where_it_was_cut(acme, layers, monkeypatch):
    monkeypatch.setattr(tracing, "MAX_NODES", 2)
    (session,) = tracing.trace(layers[-1], actor=acme.system).sources
    assert (session.cut, session.sources) == (True, [])


@pytest.mark.parametrize("route", ["audit", "confidence_history", "trace"])
def test_another_tenant_finds_nothing(layers, outsider, route):
    assert outsider.api.get(f"/v1/memory/{layers[0]}/{route}").status_code == 404
