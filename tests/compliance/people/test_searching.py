from datetime import timedelta

import pytest
from django.utils import timezone

from compliance.models.searches import Search
from compliance.people import searching
from ledger import vault
from ledger.models.calls import Job
from ledger.models.entries import Entry
from ledger.verification import runs
from memory import lifecycle, rules


def found(cast, phrase):
    return [
        (hit["kind"], hit["subject"], hit["text"]) for hit in cast.api.call("search", phrase=phrase)["hits"]
    ]


@pytest.mark.parametrize(
    ("phrase", "hit", "miss"),
    [
        ("knee operation", "Had two knee operations.", "Runs the operations team."),
        ("renee", "RENÉE's locker is 12.", "René has locker 13."),
        ("020 7946 0018", "Ring +44 20 7946 0018.", "Ring 020 7946 0019."),
        ("Tom", "Tom is on leave.", "Tomasz is on leave."),
        ("糖尿病", "他有糖尿病。", "他喜欢游泳。"),
        ("ana@mail.example", "Write to <Ana@mail.example>.", "Write to diana@mail.example."),
    ],
)
def test_it_matches_words_and_not_spellings(acme, phrase, hit, miss):
    acme.retain("p1", hit, miss)
    assert found(acme, phrase) == [("memory", "p1", hit)]


def test_it_looks_at_ids_rules_and_lines_in_every_state_of_this_tenant_alone(acme, outsider):
    acme.retain("caroline-26", "Likes tea.")
    masked, deleted = acme.retain("mel", "Caroline is her friend.", "Met Caroline in May.")
    lifecycle.mask(masked, "Private.", actor=acme.system)
    lifecycle.soft_delete(deleted, actor=acme.system)
    rules.add("mel", "Never mention Caroline.", actor=acme.system)
    outsider.retain("caroline", "Caroline is ours.")
    assert found(acme, "Caroline") == [
        ("subject", "caroline-26", "caroline-26"),
        ("memory", "mel", "[masked]"),
        ("memory", "mel", "Met Caroline in May."),
        ("rule", "mel", "Never mention Caroline."),
    ]


def test_it_counts_every_match_and_lists_the_oldest(acme, monkeypatch):
    monkeypatch.setattr(searching, "HITS", 3)
    monkeypatch.setattr(searching, "ENTRIES_PER_ROUND", 4)
    ids = acme.retain("p", *[f"Cello lesson {number}." for number in range(10)])
    answer = acme.api.call("search", phrase="cello")
    assert (answer["total"], answer["examined"]) == (10, 11)
    assert [hit["id"] for hit in answer["hits"]] == ids[:3]


def test_the_phrase_is_stored_only_sealed_and_expires(acme):
    id = acme.api.call("search", phrase="lithium")["id"]
    assert "lithium" not in str([*Job.objects.values(), *Search.objects.values(), *Entry.objects.values()])
    searching.expire()
    assert "lithium" in acme.pages().get(f"/search/{id}").text
    Search.objects.update(created=timezone.now() - timedelta(minutes=61))
    searching.expire()
    assert vault.keys([id]) == {}
    assert "expired" in acme.pages().get(f"/search/{id}").text
    assert runs.verify("full", actor=acme.system).valid


@pytest.mark.parametrize(("route", "body"), [("forget", {"concept": "lithium"}), ("delete", {})])
def test_an_erasure_takes_the_phrases_that_found_the_fact(acme, route, body):
    acme.retain("ana", "Takes lithium at night.")
    acme.retain("ben", "Plays chess.")
    telling, other = (acme.api.call("search", phrase=phrase)["id"] for phrase in ("at night", "chess"))
    acme.api.call(f"memory/{route}", subject="ana", **body)
    assert list(vault.keys([telling, other])) == [other]


def test_a_phrase_of_stop_words_is_refused(acme):
    response = acme.api.post("/v1/search", {"phrase": "of the"})
    assert (response.status_code, response.json()["field"]) == (400, "phrase")
