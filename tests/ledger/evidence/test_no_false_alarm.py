import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from django.db import connections
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger import access, anchors, chain, links, notes, records, vault
from ledger.actions import Action
from ledger.errors import NotFound
from ledger.models.sealed import Note
from ledger.models.verification import Alarm
from ledger.verification import runs, stored, workers
from memory import erasing, subjects
from memory.models.memories import Memory, Subject
from tests.support.cast import Cast

VERBS = ["retain", "retain", "confidence", "mask", "erase", "erase subject", "note", "read", "seal", "anchor"]
STEPS = st.lists(
    st.tuples(st.sampled_from(VERBS), st.sampled_from("ab"), st.integers(0, 100)), min_size=8, max_size=25
)


def act(cast, verb, name, number):
    actor, subject = cast.system, subjects.find(name, tenant_id=cast.tenant.pk)
    rows = list(Memory.objects.filter(subject=subject.id)) if subject else []
    row = rows[number % len(rows)] if rows else None
    if verb == "retain" or not row:
        cast.retain(name, *(f"Line {each}." for each in range(number % 7 + 1)), confidence=number / 100)
    elif verb == "confidence":
        records.update(row, Action.MEMORY_CONFIDENCE, {"confidence": number / 101}, actor=actor)
    elif verb == "mask":
        records.update(row, Action.MEMORY_MASKED, {"state": "masked"}, actor=actor)
    elif verb == "erase":
        erasing.erase(Memory, [row.id], actor=actor, cause="delete")
    elif verb == "erase subject":
        with chain.writing(actor.tenant_id):
            for model in (Memory, Note, Subject):
                doomed = list(model.objects.filter(subject=row.subject).values_list("id", flat=True))
                erasing.erase(model, doomed, actor=actor, cause="delete")
    elif verb == "note":
        notes.add("A reason.", about=row.id, kind="reason", subject="", actor=actor)
    elif verb == "read":
        access.record("recall", row.subject, [row.id], actor=actor)
    elif verb == "seal":
        access.seal_all()
    else:
        anchors.publish(actor.tenant_id)


def write(cast, steps):
    try:
        for step in steps:
            with suppress(NotFound):  # another writer erased it first
                act(cast, *step)
    finally:
        connections.close_all()


@settings(max_examples=8)
@given(histories=st.lists(STEPS, min_size=3, max_size=3))
def test_no_legal_history_raises_an_alarm_even_while_it_is_written(
    db, reset_databases, settings, monkeypatch, histories
):
    reset_databases()
    shutil.rmtree(settings.DATA_DIR / "anchors", ignore_errors=True)
    monkeypatch.setattr(links, "BLOCK", 16)
    monkeypatch.setattr(workers, "SMALLEST_RANGE", 32)
    cast, reasons = Cast("acme"), []
    assert cast.agent
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, cast, steps) for steps in histories]
        going = True
        while going:
            going = not all(writer.done() for writer in writers)
            for mode, with_records in (("incremental", True), ("full", True), ("full", False)):
                reasons.append(runs.verify(mode, records=with_records, actor=cast.system).reason)
        for writer in writers:
            writer.result()
    assert set(reasons) == {""}
    assert not Alarm.objects.exists()


def test_an_erasure_between_reading_a_row_and_its_key_is_no_alarm(acme, lines, verify, monkeypatch):
    keys = vault.keys

    def erase_first(wanted):
        if lines[0] in wanted:
            monkeypatch.setattr(stored.vault, "keys", keys)
            erasing.erase(Memory, lines[:1], actor=acme.system, cause="delete")
        return keys(wanted)

    monkeypatch.setattr(stored.vault, "keys", erase_first)
    assert verify()["valid"]
    assert not Memory.objects.filter(id=lines[0]).exists()
