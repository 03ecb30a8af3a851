import pytest

from ledger import chain
from ledger.errors import Conflict
from ledger.models.sealed import Note
from memory import holds, lifecycle
from memory.models.memories import Memory


def texts(cast, subject="mira"):
    return [line["text"] for line in cast.agent.call("memory/list", subject=subject)["lines"]]


def last_entry(cast, id):
    return chain.entries_about(cast.tenant.pk, id)[-1].data


def hold(cast, id, kind):
    holds.place(kind, Memory.objects.get(id=id).subject, "Dispute", actor=cast.system)


def test_a_confidence_change_records_old_new_and_a_sealed_reason(acme):
    (id,) = acme.retain("mira", "Not allergic to ibuprofen.", confidence=0.9)
    assert (
        acme.api.call(f"memory/{id}/confidence", confidence=0.2, reason="Chart disagrees")["confidence"]
        == 0.2
    )
    entry = last_entry(acme, id)
    assert (entry["action"], entry["old"], entry["new"]) == ("memory.confidence", 0.9, 0.2)
    assert "Chart" not in str(entry)
    assert Note.objects.get(id=entry["note"]).subject == Memory.objects.get(id=id).subject
    history = acme.api.read(f"memory/{id}/confidence_history")["history"]
    assert [(change["old"], change["new"], change["reason"], change["actor"]) for change in history] == [
        (None, 0.9, None, acme.agent.actor.id),
        (0.9, 0.2, "Chart disagrees", acme.api.actor.id),
    ]


def test_feedback_moves_confidence_a_tenth_of_the_way(acme):
    (id,) = acme.retain("mira", "Likes tea.", confidence=0.5)
    moved = [acme.agent.call(f"memory/{id}/feedback", helpful=it)["confidence"] for it in (True, False)]
    assert moved == [0.55, 0.495]
    history = acme.api.read(f"memory/{id}/confidence_history")["history"]
    assert [change["cause"] for change in history] == ["written", "helpful", "misleading"]


def test_a_mask_records_commitments_before_and_after_and_unmask_reverses_them(acme):
    (id,) = acme.retain("mira", "Takes lithium.")
    written = last_entry(acme, id)["record"]["commitment"]
    acme.api.call(f"memory/{id}/mask", reason="Disputed")
    masked = last_entry(acme, id)
    assert masked["action"] == "memory.masked" and written == masked["before"] != masked["after"]
    assert texts(acme) == ["[masked]"]
    acme.api.call(f"memory/{id}/mask", reason="Again")
    assert last_entry(acme, id) == masked
    acme.api.call(f"memory/{id}/unmask", reason="Settled")
    unmasked = last_entry(acme, id)
    assert (unmasked["action"], unmasked["before"], unmasked["after"]) == (
        "memory.unmasked",
        masked["after"],
        written,
    )
    assert texts(acme) == ["Takes lithium."]


def test_an_integrator_undoes_only_its_own_mask(acme):
    ours, theirs = acme.retain("mira", "One.", "Two.")
    acme.agent.call(f"memory/{ours}/mask", reason="Unsure")
    acme.api.call(f"memory/{theirs}/mask", reason="Harmful")
    assert acme.agent.call(f"memory/{ours}/unmask", reason="Sure")["state"] == "active"
    assert acme.agent.post(f"/v1/memory/{theirs}/unmask", {"reason": "Sure"}).status_code == 403


def test_a_correction_leaves_the_old_version_in_history_only(acme):
    (old,) = acme.retain("mira", "Not allergic.", message_ids=("m1",))
    new = acme.api.call(f"memory/{old}/correct", text="Allergic.", reason="Chart", source="physician")[
        "memory_id"
    ]
    assert texts(acme) == ["Allergic."]
    before, after = acme.api.read(f"memory/{old}/trace"), acme.api.read(f"memory/{new}/trace")
    assert (before["text"], before["state"], before["replaced_by"]) == ("Not allergic.", "superseded", new)
    assert (after["source"], after["message_ids"]) == ("physician", [])
    assert last_entry(acme, new)["corrects"] == old
    assert acme.api.post(f"/v1/memory/{old}/correct", {"text": "x", "reason": "y"}).status_code == 409


def test_correcting_a_masked_line_keeps_it_masked_and_unmasking_does_not_revive_it(acme):
    (old,) = acme.retain("mira", "Harmful.")
    acme.api.call(f"memory/{old}/mask", reason="Harmful")
    acme.api.call(f"memory/{old}/correct", text="Harmless.", reason="Chart")
    assert acme.api.read(f"memory/{old}/trace")["text"] == "[masked]"
    assert texts(acme) == ["Harmless."]
    assert acme.api.call(f"memory/{old}/unmask", reason="For the file")["state"] == "superseded"


def test_superseding_cannot_cross_subjects_or_form_a_cycle(acme):
    old, new = acme.retain("mira", "Lives in Cork.", "Lives in Lyon.")
    (other,) = acme.retain("omar", "Lives in Graz.")

    def supersede(id, by):
        return acme.api.post(f"/v1/memory/{id}/supersede", {"by": by, "reason": "Moved"}).status_code

    assert [supersede(old, other), supersede(old, old)] == [400, 400]
    assert [supersede(old, new), supersede(old, new), supersede(new, old)] == [200, 200, 409]
    assert texts(acme) == ["Lives in Lyon."]


def test_merging_keeps_the_sources_and_messages_of_the_duplicates(acme):
    first, second = acme.retain("mira", "Runs on Monday.", "Runs on Friday.")
    (kept,) = acme.retain("mira", "Runs often.", derived_from=(first,))
    (twin,) = acme.retain("mira", "Often runs.", derived_from=(second,), message_ids=("m9",))
    assert (
        acme.api.post(f"/v1/memory/{kept}/merge", {"duplicates": [first], "reason": "x"}).status_code == 400
    )
    acme.api.call(f"memory/{kept}/merge", duplicates=[twin], reason="Same")
    trace = acme.api.read(f"memory/{kept}/trace")
    assert [node["memory_id"] for node in trace["sources"]] == [first, second]
    assert [(node["memory_id"], node["message_ids"]) for node in trace["merged"]] == [(twin, ["m9"])]
    assert "Often runs." not in texts(acme)
    assert acme.api.read(f"memory/{twin}/audit")["entries"][-1]["reason"] == "Same"


def test_a_restored_line_is_as_it_was_before_the_soft_delete(acme):
    plain, masked = acme.retain("mira", "One.", "Two.")
    acme.api.call(f"memory/{masked}/mask", reason="Disputed")
    assert [lifecycle.soft_delete(id, actor=acme.api.actor) for id in (plain, masked, plain)] == [
        True,
        True,
        False,
    ]
    assert texts(acme) == []
    assert acme.agent.read(f"memory/{plain}/trace")["text"] is None
    assert [acme.api.read(f"memory/{id}/trace")["text"] for id in (plain, masked)] == ["One.", "[masked]"]
    assert [acme.api.call(f"memory/{id}/restore")["state"] for id in (plain, masked)] == ["active", "masked"]
    assert last_entry(acme, plain)["action"] == "memory.restored"


def test_soft_and_hard_deletes_are_entered_with_their_target_kind_and_operator(acme):
    (id,) = acme.retain("mira", "Likes tea.")
    acme.agent.call("memory/delete", memory_id=id)
    acme.api.call("memory/delete", memory_id=id, hard=True)
    entries = [entry.data for entry in chain.entries_about(acme.tenant.pk, id)[1:]]
    assert [(entry["target"], entry["action"], entry["actor"]) for entry in entries] == [
        (id, "memory.deleted", acme.agent.actor.id),
        (id, "memory.erased", acme.api.actor.id),
    ]


def test_a_legal_hold_stops_a_soft_delete(acme):
    (id,) = acme.retain("mira", "Owes 40 euros.")
    hold(acme, id, "legal")
    with pytest.raises(Conflict, match="hold"):
        lifecycle.soft_delete(id, actor=acme.api.actor)


def test_a_restricted_subject_is_closed_to_integrators_but_can_be_corrected(acme):
    (id,) = acme.retain("mira", "Owes 40 euros.")
    hold(acme, id, "restriction")
    assert acme.agent.post(f"/v1/memory/{id}/feedback", {"helpful": True}).status_code == 409
    assert {acme.agent.get(f"/v1/memory/{id}/{route}").status_code for route in ("trace", "audit")} == {409}
    assert acme.api.call(f"memory/{id}/correct", text="Owes nothing.", reason="Paid")["state"] == "active"


@pytest.mark.parametrize("body", [{"confidence": 1.5, "reason": "x"}, {"confidence": 0.5, "reason": " "}])
def test_a_bad_change_is_refused_and_leaves_no_entry(acme, body):
    (id,) = acme.retain("mira", "Likes tea.")
    assert acme.api.post(f"/v1/memory/{id}/confidence", body).status_code == 400
    assert last_entry(acme, id)["action"] == "memory.retained"


def test_outsiders_and_auditors_change_nothing(acme, outsider):
    (id,) = acme.retain("mira", "Likes tea.")
    assert outsider.api.post(f"/v1/memory/{id}/mask", {"reason": "x"}).status_code == 404
    assert acme.key("auditor").post(f"/v1/memory/{id}/mask", {"reason": "x"}).status_code == 403


def test_a_masked_duplicate_stays_in_the_trace_and_is_merged_once_unmasked(acme):
    kept, twin, old = acme.retain("mira", "Takes lithium.", "Is on lithium.", "Takes nothing.")
    for line in (twin, old):
        acme.api.call(f"memory/{line}/mask", reason="Disputed")
    acme.api.call(f"memory/{kept}/merge", duplicates=[twin], reason="Same")
    acme.api.call(f"memory/{old}/supersede", by=kept, reason="Changed")
    merged = acme.api.read(f"memory/{kept}/trace")["merged"]
    assert [(node["memory_id"], node["text"]) for node in merged] == [(twin, "[masked]")]
    states = [acme.api.call(f"memory/{line}/unmask", reason="Settled")["state"] for line in (twin, old)]
    assert states == ["merged", "superseded"]
