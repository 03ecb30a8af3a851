import json

import pytest

from ledger import chain, notes, records, vault
from ledger.actions import Action
from ledger.models.calls import Job
from ledger.models.entries import Entry
from ledger.models.sealed import Note
from memory import lifecycle, recall
from memory.models.holds import Hold
from memory.models.memories import Memory
from memory.tasks import forgetting as forgetting_tasks

LITHIUM, SUMMARY, SAILS = (
    "Takes lithium.",
    "Sees the pharmacist monthly and likes the sea.",
    "Sails on Sundays.",
)


def leaked(answer):
    return [leak["memory_id"] for leak in answer["leaks"]]


def change(acme, id, **facts):
    records.update(Memory.objects.get(id=id), Action.MEMORY_MASKED, facts, actor=acme.system)


@pytest.fixture
def layers(acme):
    fact, other = acme.retain("ann", LITHIUM, SAILS)
    [summary] = acme.retain("ann", SUMMARY, derived_from=(fact, other))
    [profile] = acme.retain("ann", "Has settled habits.", derived_from=(summary,))
    return fact, other, summary, profile


def test_summaries_go_with_the_fact_and_their_other_sources_stay(layers, forget, listed):
    fact, other, summary, profile = layers
    answer = forget("lithium")
    assert sorted(answer["removed"]) == sorted([fact, summary, profile])
    assert answer["verified_forgotten"] and listed() == [SAILS]
    assert list(vault.keys(layers)) == [other]


def test_another_subject_and_another_tenant_keep_the_same_fact(acme, outsider, forget, listed):
    for cast, subject in ((acme, "ann"), (acme, "bob"), (outsider, "ann")):
        cast.retain(subject, LITHIUM)
    forget("lithium")
    assert listed() == [] and listed("bob") == [LITHIUM]
    assert outsider.api.call("memory/list", subject="ann")["count"] == 1


def test_forgetting_twice_or_of_nobody_succeeds_with_nothing_removed(layers, forget):
    forget("lithium")
    for answer in (forget("lithium"), forget("lithium", subject="nobody")):
        assert (answer["removed"], answer["verified_forgotten"]) == ([], True)


def test_a_dry_run_shows_what_would_go_and_changes_nothing(acme, layers, forget):
    assert acme.api  # Making the key is an entry.
    head = chain.head(acme.tenant.pk)
    dry = forget("lithium", dry_run=True)
    assert chain.head(acme.tenant.pk) == head and not dry["verified_forgotten"]
    assert sorted(dry["removed"]) == sorted(forget("lithium")["removed"]) != []


@pytest.mark.parametrize("concept", ["the", " ", "all data about", "everything", "?!", "*", "x" * 1001])
def test_a_concept_that_names_nothing_is_refused(acme, layers, listed, concept):
    response = acme.api.post("/v1/memory/forget", {"subject": "ann", "concept": concept})
    assert (response.status_code, response.json()["field"]) == (400, "concept")
    assert len(listed()) == 4


def test_a_paraphrase_is_a_leak_until_a_person_or_meaning_decides(acme, forget, listed):
    [line] = acme.retain("ann", "Has been out of work since May.")
    [summary] = acme.retain("ann", "Has free mornings.", derived_from=(line,))
    answer = forget("unemployed")
    assert (answer["removed"], answer["verified_forgotten"], leaked(answer)) == ([], False, [line])
    assert answer["leaks"][0]["text"] == "Has been out of work since May."
    assert forget("unemployed", keep=[line])["verified_forgotten"]
    assert sorted(forget("unemployed", match="meaning", dry_run=True)["removed"]) == [line, summary]
    answer = forget("unemployed", also=[line])
    assert answer["verified_forgotten"] and listed() == []
    assert forget("unemployed", also=[line])["removed"] == []


def test_a_kept_line_that_names_the_fact_is_a_leak_and_shields_its_summaries(layers, forget, listed):
    answer = forget("lithium", keep=[layers[0]])
    assert answer["removed"] == [] and not answer["verified_forgotten"]
    assert layers[0] in leaked(answer) and len(listed()) == 4


def test_a_held_summary_survives_and_is_reported_until_it_goes(layers, forget, hold, listed):
    fact, _, summary, profile = layers
    placed = hold(summary)
    answer = forget("lithium")
    assert sorted(answer["removed"]) == [fact, profile]
    assert leaked(answer) == [summary] and answer["leaks"][0]["held"]
    placed.delete()
    assert leaked(forget("lithium")) == [summary]
    assert forget("lithium", also=[summary])["verified_forgotten"] and listed() == [SAILS]


def test_an_id_of_another_subject_or_a_mistyped_one_is_refused(acme, layers, listed):
    [theirs] = acme.retain("bob", LITHIUM)
    for field, id in (("also", theirs), ("keep", "mem_" + "0" * 26)):
        response = acme.api.post("/v1/memory/forget", {"subject": "ann", "concept": "lithium", field: [id]})
        assert (response.status_code, response.json()["field"]) == (400, field)
    assert len(listed()) == 4 and listed("bob") == [LITHIUM]


@pytest.mark.parametrize("state", [state for state in Memory.State.values if state != "active"])
def test_a_line_outside_recall_goes_too(acme, forget, state):
    [line] = acme.retain("ann", LITHIUM)
    change(acme, line, state=state)
    assert forget("lithium")["removed"] == [line]


def test_lines_that_were_merged_as_duplicates_go_together(acme, forget):
    lines = acme.retain("ann", LITHIUM, "Is on Priadel.", "Collects Priadel.", SAILS)
    lifecycle.merge(lines[2], lines[:2], "The same.", actor=acme.system)
    assert sorted(forget("lithium")["removed"]) == lines[:3]


def test_rules_aliases_and_notes_that_state_the_fact_go(acme, forget, ref):
    named, other = acme.retain("ann", "Collects Priadel on Fridays.", SAILS)
    acme.api.call("memory/aliases", subject="ann", aliases={"lithium": ["Priadel"], "Robert": ["Bob"]})
    acme.api.call("memory/rules", subject="ann", text="Warn about salt.", condition="drug == 'lithium'")
    acme.api.call("memory/rules", subject="ann", text="Greet in French.")
    written = [
        notes.add(text, about=about, kind="reason", subject=ref(), actor=acme.system)
        for text, about in (("Too private.", named), ("She said lithium, too.", other), ("Checked.", other))
    ]
    answer = forget("lithium")
    assert answer["erased"] == {"memories": 1, "rules": 1, "aliases": 1, "notes": 2}
    assert answer["verified_forgotten"] and list(notes.texts(written, actor=acme.system)) == written[2:]


def test_a_golden_case_that_used_the_line_remains_also_when_asked_again(acme, forget):
    acme.retain("ann", LITHIUM)
    question = {"q": {"text": "She takes something."}}
    case = acme.api.call(
        "golden", subject="ann", state="What she takes", questions=question, expected={"q": True}
    )
    for _ in range(2):
        assert [item["id"] for item in forget("lithium")["remains"]] == [case["id"]]


def test_a_source_that_names_the_concept_is_a_leak(acme, forget):
    lines = acme.retain("ann", SAILS, source="Letter from Dr Okafor")
    assert leaked(forget("Okafor")) == lines


def test_a_line_that_cannot_be_opened_is_never_verified_over(acme, forget):
    [line] = acme.retain("ann", LITHIUM)
    Memory.objects.filter(id=line).update(sealed=b"damaged" * 9)
    answer = forget("lithium", match="meaning")
    assert (answer["removed"], answer["verified_forgotten"], leaked(answer)) == ([], False, [line])
    assert not forget("lithium", keep=[line])["verified_forgotten"]


def test_without_its_models_forget_erases_by_words_and_verifies_nothing(acme, forget, monkeypatch, tmp_path):
    named, other = acme.retain("ann", LITHIUM, SAILS)
    monkeypatch.setenv("MNEMOSYNE_ENCODER", str(tmp_path))
    monkeypatch.setenv("MNEMOSYNE_MODEL_CACHE", str(tmp_path / "cache"))
    Memory.objects.update(vector=None)
    answer = forget("lithium", match="meaning")
    assert (answer["removed"], answer["verified_forgotten"], leaked(answer)) == ([named], False, [other])


def test_a_line_that_recall_still_returns_is_a_leak(acme, layers, forget, ref, monkeypatch):
    stale = recall.search(ref(), ["lithium"], 1)
    monkeypatch.setattr(recall, "search", lambda *_: stale)
    answer = forget("lithium")
    assert not answer["verified_forgotten"] and leaked(answer) == [layers[0]]


def test_forget_shows_an_integrator_no_masked_or_restricted_text(acme, hold):
    [line] = acme.retain("ann", LITHIUM)
    change(acme, line, state="masked")
    texts = [
        acme.agent.call("memory/forget", subject="ann", concept="lithium", keep=[line])["leaks"][0]["text"]
    ]
    change(acme, line, state="active")
    hold(kind=Hold.Kind.RESTRICTION)
    texts += [acme.agent.call("memory/forget", subject="ann", concept="lithium")["leaks"][0]["text"]]
    assert texts == ["[masked]"] * 2


def test_the_answer_and_the_entries_repeat_nothing_that_was_erased(layers, forget):
    receipts = json.dumps(forget("lithium")) + "".join(Entry.objects.values_list("content", flat=True))
    assert "lithium" not in receipts.lower() and "pharmacist" not in receipts
    checked = Entry.objects.get(action=Action.FORGET_CHECKED).data
    assert (checked["verified"], checked["removed"], checked["leaks"]) == (True, 3, 0)


def test_a_large_subject_is_forgotten_by_a_job_that_keeps_no_concept(acme, layers, forget, monkeypatch):
    monkeypatch.setattr(forgetting_tasks, "FORGET_AT_ONCE", 100)
    answer = forget("lithium", keep=[layers[2]])
    assert sorted(answer["removed"]) == [layers[0], layers[3]]
    assert [leak["text"] for leak in answer["leaks"]] == [SUMMARY]
    job = Job.objects.get(kind="forget")
    assert "lithium" not in json.dumps([job.arguments, job.result]) and not Note.objects.exists()


def test_a_repeated_call_does_not_replay_a_leak_that_has_since_gone(acme, forget):
    [line] = acme.retain("ann", "Has been out of work since May.")

    def ask():
        body = {"subject": "ann", "concept": "unemployed"}
        return acme.api.post("/v1/memory/forget", body, headers={"Idempotency-Key": "one"}).content

    assert b"out of work" in ask()
    forget("unemployed", also=[line])
    assert b"out of work" not in ask()


def test_adoption_takes_exactly_the_nine_lines_that_name_it(acme, shared_data, forget, listed):
    rows = map(json.loads, (shared_data / "locomo" / "memories.jsonl").read_text().splitlines())
    texts = [row["text"] for row in rows if row["subject"] == "caroline-26"]
    lines = dict(zip(acme.retain("caroline-26", *texts), texts, strict=True))
    answer = forget("adoption", subject="caroline-26")
    assert {lines[id] for id in answer["removed"]} == {text for text in texts if "adoption" in text}
    assert len(answer["removed"]) == 9 and not answer["verified_forgotten"]
    likely = [leak["text"] for leak in answer["leaks"] if leak["certainty"] == "likely"]
    assert len(likely) == 2 and all("kids" in text for text in likely)


@pytest.mark.parametrize("hidden", ["masked before", "masked after", "soft-deleted"])
def test_a_merged_duplicate_goes_with_its_line_whatever_its_state(acme, hidden):
    kept, twin = acme.retain("ann", "Takes lithium.", "Is on the usual tablets.")
    steps = [
        (f"memory/{kept}/merge", {"duplicates": [twin], "reason": "Same"}),
        ("memory/delete", {"memory_id": twin})
        if hidden == "soft-deleted"
        else (f"memory/{twin}/mask", {"reason": "Disputed"}),
    ]
    for path, body in reversed(steps) if hidden == "masked before" else steps:
        acme.api.call(path, **body)
    assert set(acme.api.call("memory/forget", subject="ann", concept="lithium")["removed"]) == {kept, twin}
