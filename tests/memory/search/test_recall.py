import json
from collections import defaultdict

import pytest

from ledger import chain, records
from ledger.actions import Action
from ledger.models.reads import Read
from memory import erasing, recall, subjects
from memory.language import hub, words
from memory.models.holds import Hold
from memory.models.memories import Memory
from memory.search import cache, vectors
from memory.tasks import indexing

LINES = ["Takes lithium every evening.", "Has been out of work since May.", "Keeps bees on the roof."]


@pytest.fixture
def no_indexer(monkeypatch):
    monkeypatch.setattr(indexing.index_first, "apply_async", lambda *arguments, **options: None)


@pytest.fixture
def other_process(monkeypatch):
    """An erasure made elsewhere does not drop this process's index."""
    monkeypatch.setattr(cache, "drop", lambda subject: None)


def ref(cast, name="ana"):
    return subjects.find(name, tenant_id=cast.tenant.pk).id


def ask(cast, query, subject="ana", **more):
    return cast.agent.call("memory/recall", subject=subject, query=query, **more)


def texts(cast, query, **more):
    return [line["text"] for line in ask(cast, query, **more)["lines"]]


def change(cast, id, action, **facts):
    with chain.writing(cast.tenant.pk):
        row = Memory.objects.get(id=id)
        records.update(row, action, facts, actor=cast.system)
        subjects.touch([row.subject])


def test_a_new_line_is_found_by_its_words_at_once_and_by_meaning_once_indexed(acme, no_indexer):
    ids = acme.retain("ana", *LINES)
    answer = ask(acme, "Does she keep a bee?")
    assert ([line["memory_id"] for line in answer["lines"]], answer["pending"]) == ([ids[2]], 3)
    assert texts(acme, "unemployed") == []

    indexing.index_waiting_lines()
    assert ask(acme, "unemployed")["pending"] == 0
    assert texts(acme, "unemployed", k=1) == texts(acme, "au chômage", k=1) == [LINES[1]]


def test_a_line_without_a_vector_can_outrank_lines_that_have_theirs(acme, no_indexer):
    acme.retain("ana", *LINES, "Plays the violin.", "Sings in a choir.")
    vectors.catch_up(ref(acme))
    texts(acme, "music")
    acme.retain("ana", "Is learning the bassoon.")
    assert texts(acme, "bassoon lessons", k=1) == ["Is learning the bassoon."]


def test_a_fact_at_the_end_of_a_long_line_is_found_by_meaning(acme):
    long = (
        "The meeting covered the budget for the new car park. " * 40
        + "She cannot hear and uses sign language. " * 8
    )
    acme.retain("ana", long, *LINES)
    vectors.catch_up(ref(acme))
    assert texts(acme, "deaf", k=1) == [long]


def test_recall_stays_within_the_subject_and_the_tenant(acme, outsider):
    acme.retain("ana", LINES[0])
    acme.retain("bo", LINES[2])
    assert texts(acme, "lithium bees") == [LINES[0]]
    assert ask(outsider, "lithium") == ask(acme, "lithium", subject="nobody") == {"lines": [], "pending": 0}


def test_an_index_follows_erasures_masks_and_confidence_made_elsewhere(acme, other_process):
    lithium, work, bees = acme.retain("ana", *LINES)
    vectors.catch_up(ref(acme))
    assert len(texts(acme, "lithium")) == 3

    erasing.erase(Memory, [lithium], actor=acme.system, cause="test")
    change(acme, work, Action.MEMORY_MASKED, state="masked")
    change(acme, bees, Action.MEMORY_CONFIDENCE, confidence=0.25)
    assert [(x["memory_id"], x["confidence"]) for x in ask(acme, "lithium")["lines"]] == [(bees, 0.25)]

    change(acme, work, Action.MEMORY_UNMASKED, state="active")
    assert (texts(acme, "unemployed"), ask(acme, "x")["pending"]) == (LINES[1:], 0)


def test_of_two_equal_lines_the_more_confident_comes_first(acme):
    [sure] = acme.retain("ana", "Lives in Porto.")
    acme.retain("ana", "Lives in Porto.", confidence=0.3)
    assert ask(acme, "Porto")["lines"][0]["memory_id"] == sure


def test_a_restricted_subject_gives_nothing(acme):
    acme.retain("ana", *LINES)
    assert texts(acme, "lithium")
    Hold.objects.create(id="hld_1", tenant=acme.tenant, kind="restriction", subject=ref(acme))
    assert texts(acme, "lithium") == []


def test_searching_without_lines_gives_what_erasing_them_would(acme):
    ids = acme.retain("ana", *LINES, "Stopped the lithium in June.")
    vectors.catch_up(ref(acme))
    [before] = recall.search(ref(acme), ["lithium dose"], 5, without={ids[0]})
    erasing.erase(Memory, ids[:1], actor=acme.system, cause="test")
    [after] = recall.search(ref(acme), ["lithium dose"], 5)
    assert [hit.line.id for hit in before] == [hit.line.id for hit in after]
    assert [hit.score for hit in before] == pytest.approx([hit.score for hit in after])


def test_a_recall_is_logged_with_its_lines_and_without_its_query(acme, no_indexer):
    ids = acme.retain("ana", *LINES)
    ask(acme, "lithium")
    [read] = Read.objects.values()
    assert (read["kind"], read["records"], read["actor"]) == ("recall", ids[0], acme.agent.actor.id)
    assert "lithium" not in str(read)


def test_the_subject_being_asked_about_is_indexed_first(acme, monkeypatch):
    for name in ("early", "late"):
        acme.retain(name, *(f"Note {number} of {name}." for number in range(3)))
    order, embed = [], vectors.encoder.embed_passages
    monkeypatch.setattr(vectors, "BATCH", 1)
    monkeypatch.setattr(vectors.encoder, "embed_passages", lambda each: order.extend(each) or embed(each))
    monkeypatch.setattr(indexing, "agenda", indexing.Agenda({ref(acme, "late"): None}))
    while Memory.objects.filter(vector=None).exists():
        indexing.index_waiting_lines()
    assert [text.split()[-1] for text in order] == ["late."] * 3 + ["early."] * 3


def indexed(cast):
    vectors.catch_up(ref(cast))
    return set(vectors.opened(Memory.objects.values_list("id", "vector")))


def test_on_a_busy_machine_indexing_waits_but_not_for_ever(acme, monkeypatch):
    monkeypatch.setattr(indexing, "_machine_is_busy", lambda: True)
    monkeypatch.setattr(indexing, "agenda", indexing.Agenda())
    monkeypatch.setattr(indexing, "BUSY_PAUSE_SECONDS", 3600)
    acme.retain("ana", *LINES)
    indexing.index_when_there_is_room()
    assert not Memory.objects.filter(vector__isnull=False).exists()
    indexing.agenda.worked -= 3600
    indexing.index_when_there_is_room()
    assert not Memory.objects.filter(vector__isnull=True).exists()


def test_a_line_erased_while_it_is_being_indexed_leaves_no_vector(acme, monkeypatch):
    ids = acme.retain("ana", *LINES)
    embed = vectors.encoder.embed_passages

    def erase_meanwhile(each):
        erasing.erase(Memory, ids[:1], actor=acme.system, cause="test")
        return embed(each)

    monkeypatch.setattr(vectors.encoder, "embed_passages", erase_meanwhile)
    assert indexed(acme) == set(ids[1:]) == {row.id for row in Memory.objects.all()}


def test_a_line_that_cannot_be_opened_does_not_stall_the_indexer(acme):
    ids = acme.retain("ana", *LINES)
    Memory.objects.filter(id=ids[0]).update(sealed=b"damaged" * 9)
    assert indexed(acme) == set(ids[1:])
    assert ask(acme, "bees")["pending"] == 0


def test_vectors_of_another_encoder_are_made_again(acme, monkeypatch, no_indexer):
    acme.retain("ana", *LINES)
    vectors.catch_up(ref(acme))
    folder = hub.converted(hub.ENCODER)
    monkeypatch.setattr(hub, "converted", lambda role: folder)
    monkeypatch.setattr(hub, "fingerprint", lambda role: "another")
    assert ask(acme, "unemployed") == {"lines": [], "pending": 3}
    indexing.index_waiting_lines()
    assert texts(acme, "unemployed", k=1) == [LINES[1]]


def test_indexes_beyond_the_size_limit_are_let_go(acme, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 1)
    for name in ("ana", "bo"):
        acme.retain(name, LINES[0])
        assert texts(acme, "lithium", subject=name)
    assert ref(acme, "bo") in cache._held and ref(acme) not in cache._held


@pytest.mark.parametrize(("field", "value"), [("query", " "), ("k", 0), ("k", 1001), ("subject", "")])
def test_a_bad_request_names_its_field(acme, field, value):
    response = acme.agent.post("/v1/memory/recall", {"subject": "ana", "query": "bees", field: value})
    assert (response.status_code, response.json()["field"]) == (400, field)


def test_recall_finds_most_of_the_evidence_in_a_long_conversation(acme, shared_data):
    def rows(name):
        every = map(json.loads, (shared_data / "locomo" / name).read_text().splitlines())
        return [row for row in every if row["subject"] == "conv-30"]

    turns, shares = rows("turns.jsonl"), defaultdict(float)
    ids = acme.agent.call("memory/retain_batch", memories=turns)["memory_ids"]
    message = {id: turn["message_ids"][0] for id, turn in zip(ids, turns, strict=True)}
    vectors.catch_up(ref(acme, "conv-30"))
    for number, question in enumerate(rows("questions.jsonl")):
        found = {message[line["memory_id"]] for line in ask(acme, question["query"], "conv-30")["lines"]}
        shares[number] = len(found & set(question["evidence"])) / len(question["evidence"])
    assert sum(shares.values()) / len(shares) >= 0.72


def test_no_query_and_no_unspaced_sentence_stays_in_the_word_cache(acme):
    acme.retain("ana", "Likes tea.", "他有糖尿病。")
    words._cached_terms.cache_clear()
    assert len(acme.agent.call("memory/recall", subject="ana", query="zygomorphism 糖尿病 tea")["lines"]) == 2
    assert words._cached_terms.cache_info().currsize == len(["Likes", "tea."])
