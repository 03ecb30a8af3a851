"""Nothing that was erased comes back: by another route, from another process, or through a race."""

import hashlib
import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

import pytest
from django.db import connections

from ledger import records
from ledger.errors import Refused
from memory import deleting, forgetting, inventory
from memory.models.memories import Memory
from memory.statements import Statement
from tests.support.stack import answer, eventually

FACT, SUMMARY, OTHER = "Takes lithium for zygomorphism.", "Sees the apothecary monthly.", "Sails a catamaran."
SUBJECT = "quentin.xavier"


def stored():
    return [line.text for line in records.open_many(Memory.objects.order_by("written"), Statement).values()]


def test_no_read_path_shows_a_forgotten_line(acme, forget):
    fact, other = acme.retain("ann", FACT, OTHER)
    [summary] = acme.retain("ann", SUMMARY, derived_from=(fact, other))
    ask = {"subject": "ann", "state": "About medicine", "questions": {"q": {"text": "She takes medicine."}}}
    batch = acme.api.call("batches", requests=[ask])["id"]
    reads = {
        "list": lambda: acme.api.post("/v1/memory/list", {"subject": "ann"}),
        "recall": lambda: acme.api.post("/v1/memory/recall", {"subject": "ann", "query": "lithium"}),
        "decide": lambda: acme.api.post("/v1/decisions", ask),
        "trace": lambda: acme.api.get(f"/v1/memory/{summary}/trace"),
        "export": lambda: acme.api.post("/v1/memory/export", {"subject": "ann"}),
        "batch": lambda: acme.api.get(f"/v1/batches/{batch}"),
    }

    def showing():
        return {name for name, read in reads.items() if b"zygomorphism" in read().getvalue()}

    def in_the_admin():
        return fact.encode() in acme.pages(acme.admin).get("/admin/memory/memory/").content

    assert showing() == set(reads) and in_the_admin()
    forget("lithium", keep=[summary])
    assert showing() == set() and not in_the_admin()


def test_a_summary_written_while_forget_was_judging_goes_too(acme, forget, monkeypatch):
    [fact] = acme.retain("ann", FACT)
    take, turns = inventory.take, count()

    def take_then_write(*arguments):
        found = take(*arguments)
        if (turn := next(turns)) < inventory.ROUNDS:
            acme.retain("ann", f"Kept appointment {turn}.", derived_from=(fact,))
            acme.retain("ann", f"Bought lithium on day {turn}.")
        return found

    monkeypatch.setattr(inventory, "take", take_then_write)
    assert len(forget("lithium")["removed"]) == 1 + 2 * inventory.ROUNDS
    assert stored() == []


def test_a_fact_written_just_after_the_erasure_is_a_leak(acme, forget, monkeypatch):
    acme.retain("ann", FACT)
    check = forgetting.check
    monkeypatch.setattr(forgetting, "check", lambda *a, **k: acme.retain("ann", FACT) and check(*a, **k))
    assert not forget("lithium")["verified_forgotten"]


@pytest.mark.parametrize(
    "erase",
    [
        lambda actor, line: forgetting.forget("ann", "lithium", actor=actor),
        lambda actor, line: deleting.delete_line(line, actor=actor),
        lambda actor, line: deleting.delete_subject("ann", actor=actor),
    ],
    ids=["forget", "hard delete", "delete subject"],
)
def test_summaries_that_race_an_erasure_are_erased_or_refused(acme, erase):
    [fact] = acme.retain("ann", FACT)

    def summarise_until_refused():
        with closing(connections["default"]), closing(connections["vault"]), pytest.raises(Refused):
            while True:
                acme.retain("ann", SUMMARY, derived_from=(fact,))
                time.sleep(0.02)

    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(summarise_until_refused) for _ in range(2)]
        eventually(lambda: Memory.objects.count() > 2)
        try:
            erase(acme.system, fact)
            left = stored()
        finally:
            Memory.objects.filter(id=fact).delete()  # The writers stop even if the erasure failed.
    assert [writer.result() for writer in writers] == [None, None] and left == []


def test_a_line_that_another_process_erased_is_not_recalled(stack):
    api = stack.api("two-processes")
    api.post("/v1/memory/retain", json={"subject": "ann", "text": FACT}).raise_for_status()

    def recalled():
        body, fresh = {"subject": "ann", "query": "lithium"}, {"Connection": "close"}
        return [
            len(api.post("/v1/memory/recall", json=body, headers=fresh).json()["lines"]) for _ in range(6)
        ]

    assert recalled() == [1] * 6
    stack.run("forget", "--tenant", "two-processes", "--subject", "ann", "--concept", "lithium")
    assert recalled() == [0] * 6


def test_no_byte_of_a_served_folder_gives_away_text_a_subject_or_a_destroyed_key(own_stack, tmp_path):
    if own_stack.server:
        pytest.skip("PostgreSQL keeps its files elsewhere")
    api = own_stack.start().api()

    def call(path, **body):
        return answer(
            api, api.post(f"/v1/memory/{path}", json=body, headers={"Idempotency-Key": str(next(keys))})
        )

    def found(needles):
        files = [path for path in [own_stack.log, *own_stack.data.rglob("*")] if path.is_file()]
        return {needle for content in map(read, files) for needle in needles if needle in content}

    def read(path):
        with suppress(FileNotFoundError):  # a message that a worker has just taken
            return path.read_bytes()
        return b""

    def query(name, statement):
        with closing(sqlite3.connect(own_stack.data / name)) as database:
            return database.execute(statement).fetchall()

    keys = count()
    fact, other = (call("retain", subject=SUBJECT, text=text)["memory_id"] for text in (FACT, OTHER))
    summary = call("retain", subject=SUBJECT, text=SUMMARY, derived_from=[fact])["memory_id"]
    # Enough text to make forget a job, so that the broker and the worker take part.
    long = [{"subject": SUBJECT, "text": f"{FACT} " * 600}] * 4
    erased = [fact, summary, *call("retain_batch", memories=long)["memory_ids"]]
    call("rules", subject=SUBJECT, text="Never mention lithium.")
    call("recall", subject=SUBJECT, query="zygomorphism")
    words = [SUBJECT, "lithium", "zygomorphism", "apothecary", "catamaran"]
    personal = [word.encode(encoding) for word in words for encoding in ("utf-8", "utf-16-le")]
    personal += [hashlib.sha256(text.encode()).hexdigest().encode() for text in (SUBJECT, FACT, "lithium")]
    wrapped = dict(query("vault.sqlite3", "SELECT record, wrapped FROM ledger_vaultkey"))
    doomed = {wrapped[id] for id in erased}
    assert found([*personal, *doomed]) == doomed
    query("main.sqlite3", f"VACUUM INTO '{tmp_path / 'before.sqlite3'}'")

    assert sorted(call("forget", subject=SUBJECT, concept="lithium")["removed"]) == sorted(erased)

    assert query("main.sqlite3", "SELECT count(*) FROM ledger_job WHERE kind = 'forget'") == [(1,)]
    assert found([*personal, *doomed, wrapped[other]]) == {wrapped[other]}
    own_stack.stop()
    assert found([*personal, *doomed]) == set()
    for journal in own_stack.data.glob("main.sqlite3-*"):
        journal.unlink()
    (tmp_path / "before.sqlite3").replace(own_stack.data / "main.sqlite3")
    opened = own_stack.shell(
        "import json; from ledger import records; from memory.models.memories import Memory as M;"
        "print(json.dumps([M.objects.count(), list(records.open_many(M.objects.all(), dict).values())]))"
    )
    assert json.loads(opened) == [7, [{"text": OTHER}]]
