"""Single writes skip the tenant's lock and make keys ahead. Nothing that they remember may be trusted."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger import chain, records, vault
from ledger.actions import Action
from ledger.models.vault import VaultKey
from ledger.verification import runs
from memory import streaks, subjects
from memory.models.memories import Memory
from tests.support.insider import Insider


@pytest.fixture(autouse=True)
def endless(monkeypatch):
    monkeypatch.setattr(streaks, "SECONDS", 3600)
    monkeypatch.setattr(streaks, "_streaks", streaks.IdleCache(3600))


def write(cast, subject, count):
    return [cast.retain(subject, f"line {number}")[0] for number in range(count)]


def listed(cast, subject):
    return [line["memory_id"] for line in cast.api.call("memory/list", subject=subject)["lines"]]


def erase(cast, subject):
    cast.api.call("memory/delete", subject=subject)


def live_keys(ref):
    return vault.keys(list(VaultKey.objects.filter(subject=ref).values_list("record", flat=True)))


def assert_valid(cast):
    run = runs.verify("full", actor=cast.system)
    assert run.valid, run.reason


def test_a_streak_makes_keys_ahead_but_no_more_than_it_has_used(acme, monkeypatch):
    write(acme, "ines", 1)
    made, create_keys = [], vault.create_keys
    monkeypatch.setattr(
        vault, "create_keys", lambda *given: made.append(len(given[1])) or create_keys(*given)
    )
    write(acme, "ines", 100)
    assert made == [1, 1, 2, 4, 8, 16, 32, 32, 32]
    assert_valid(acme)


def test_a_streak_follows_entries_that_it_did_not_write(acme):
    written = write(acme, "ines", 4)
    chain.append(Action.EXPORTED, "", actor=acme.system)
    written += write(acme, "ines", 2)
    assert listed(acme, "ines") == written
    assert_valid(acme)


@pytest.mark.parametrize("lines", [4, 5], ids=["with keys to spare", "with none"])
def test_a_subject_erased_during_a_streak_keeps_no_key_and_starts_afresh(acme, lines):
    write(acme, "ines", lines)
    ref = subjects.find("ines", tenant_id=acme.tenant.pk).id
    erase(acme, "ines")
    assert not live_keys(ref)
    written = write(acme, "ines", 3)
    assert not live_keys(ref)
    assert not Memory.objects.filter(subject=ref).exists()
    assert listed(acme, "ines") == written
    assert_valid(acme)


def test_a_streak_waits_for_whoever_has_the_tenant_to_itself(acme, monkeypatch):
    written, trying, create_after = write(acme, "ines", 3), threading.Event(), records.create_after
    monkeypatch.setattr(records, "create_after", lambda *a, **k: trying.set() or create_after(*a, **k))

    def late():
        try:
            return write(acme, "ines", 1)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(1) as pool:
        with chain.writing(acme.tenant.pk):
            before, waiting = chain.head(acme.tenant.pk), pool.submit(late)
            assert trying.wait(30)
            with pytest.raises(TimeoutError):
                waiting.result(0.3)
            assert chain.head(acme.tenant.pk) == before
            chain.append(Action.EXPORTED, "", actor=acme.system)
        written += waiting.result()
    assert listed(acme, "ines") == written
    assert_valid(acme)


def test_a_streak_leaves_no_gap_after_entries_that_were_taken_back(acme):
    write(acme, "ines", 4)
    length = chain.head(acme.tenant.pk)[0]
    Insider(acme.tenant).cut(length - 2)
    write(acme, "ines", 1)
    assert chain.head(acme.tenant.pk)[0] == length - 1


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from(["one", "one", "batch", "erase"]), st.sampled_from("ab")), max_size=12)
)
def test_any_mix_of_writes_and_erasures_keeps_what_it_acknowledged(acme, steps):
    expected = {subject: listed(acme, subject) for subject in "ab"}
    for step, subject in steps:
        if step == "erase" and expected[subject]:
            erase(acme, subject)
            expected[subject] = []
        else:
            expected[subject] += (
                acme.retain(subject, "x", "y") if step == "batch" else write(acme, subject, 3)
            )
    assert {subject: listed(acme, subject) for subject in "ab"} == expected
    assert_valid(acme)
