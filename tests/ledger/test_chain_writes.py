import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from django.db import DatabaseError, connection, connections, transaction

from ledger import chain, records
from ledger.actions import Action
from ledger.errors import TooLarge
from ledger.models.entries import Entry
from memory.models.memories import Memory, Subject


def linked_entries(tenant):
    entries, prev = list(Entry.objects.filter(tenant=tenant).order_by("position")), "0" * 64
    for position, entry in enumerate(entries):
        assert (entry.position, entry.prev) == (position, prev)
        prev = hashlib.sha256(f"{prev}|{entry.content}|{entry.ts}".encode()).hexdigest()
        assert entry.hash == prev
        assert chain.is_authentic(entry)
    return entries


def test_concurrent_first_writes_make_one_chain_and_one_subject(acme):
    def write(number):
        try:
            return [id for turn in range(10) for id in acme.retain("ines", f"line {number} {turn}")]
        finally:
            connections.close_all()

    assert acme.agent
    with ThreadPoolExecutor(8) as pool:
        acknowledged = {id for ids in pool.map(write, range(8)) for id in ids}
    assert len(acknowledged) == 80
    assert acknowledged <= {entry.target for entry in linked_entries(acme.tenant)}
    assert Subject.objects.count() == 1


def test_order_is_by_position_when_the_clock_runs_backwards(acme, monkeypatch):
    ticks = count()
    monkeypatch.setattr(
        "django.utils.timezone.now", lambda: datetime(2027, 1, 1, tzinfo=UTC) - timedelta(next(ticks))
    )
    for text in "abc":
        acme.retain("ines", text)
    assert linked_entries(acme.tenant)[-1].ts.endswith("T00:00:00.000000Z")
    assert [line["text"] for line in acme.api.call("memory/list", subject="ines")["lines"]] == list("abc")


def test_content_is_canonical_json(acme):
    acme.retain("ines", "Rents flat 4.")
    for entry in linked_entries(acme.tenant):
        assert entry.content == json.dumps(entry.data, sort_keys=True, separators=(",", ":"))


@pytest.mark.parametrize("statement", ["UPDATE ledger_entry SET ts = ''", "DELETE FROM ledger_entry"])
def test_the_database_refuses_to_change_an_entry(acme, statement):
    with pytest.raises(DatabaseError, match="append-only"), connection.cursor() as cursor:
        cursor.execute(statement)


def test_an_oversized_entry_is_refused(acme):
    with pytest.raises(TooLarge):
        chain.append(Action.EXPORTED, "", actor=acme.system, filler="x" * 65_536)


def test_a_rolled_back_write_leaves_neither_row_nor_entry_and_can_be_repeated(acme):
    assert acme.agent
    before = len(linked_entries(acme.tenant))
    with pytest.raises(KeyError), transaction.atomic():
        acme.retain("ines", "lost")
        raise KeyError
    assert len(linked_entries(acme.tenant)) == before
    acme.retain("ines", "kept")
    assert [line["text"] for line in acme.api.call("memory/list", subject="ines")["lines"]] == ["kept"]


def test_an_honest_change_does_not_vouch_for_an_earlier_edit(acme):
    (id,) = acme.retain("ines", "Rents flat 4.", confidence=0.2)
    Memory.objects.update(confidence=0.9)
    records.update(Memory.objects.get(id=id), Action.MEMORY_MASKED, {"state": "masked"}, actor=acme.system)
    assert (
        linked_entries(acme.tenant)[-1].data["record"].items()
        >= {"confidence": 0.2, "state": "masked"}.items()
    )
