from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from ledger import anchors, links, tombstones, vault
from ledger.errors import Conflict
from ledger.models.entries import Tombstone
from ledger.verification import workers
from tests.support.insider import Insider

OTHER_HASH = "ab" * 32


def swap(insider, first, second):
    for old, new in ((first, -1), (second, first), (-1, second)):
        insider.edit(old, position=new)


def insert_at_3(insider):
    insider.shift(3, 1)
    insider.forge(3)


def delete_3(insider):
    insider.entries("DELETE FROM ledger_entry WHERE position = 3")


TAMPERINGS = {
    "content": (3, lambda insider: insider.edit(3, content="{}")),
    "ts": (3, lambda insider: insider.edit(3, ts="2020-01-01T00:00:00.000000Z")),
    "prev": (3, lambda insider: insider.edit(3, prev=OTHER_HASH)),
    "hash": (3, lambda insider: insider.edit(3, hash=OTHER_HASH)),
    "position": (3, lambda insider: insider.edit(3, position=10**12)),
    "negative position": (3, lambda insider: insider.edit(3, position=-3)),
    "tenant": (3, lambda insider: insider.edit(3, tenant_id=0)),
    "rehashed content": (3, lambda insider: insider.rehash(3, content="{}")),
    "rehashed prev": (3, lambda insider: insider.rehash(3, prev=OTHER_HASH)),
    "rehashed at a block's end": (7, lambda insider: insider.rehash(7, content="{}")),
    "rehashed last": (13, lambda insider: insider.rehash(13, content="{}")),
    "deleted": (3, delete_3),
    "deleted and renumbered": (3, lambda insider: (delete_3(insider), insider.shift(4, -1))),
    "inserted": (3, insert_at_3),
    "swapped": (3, lambda insider: swap(insider, 3, 4)),
    "appended": (14, lambda insider: insider.forge(14)),
    "cut": (9, lambda insider: insider.cut(9)),
    "emptied": (0, lambda insider: insider.cut(0)),
    "recomputed": (5, lambda insider: insider.recompute_from(5)),
    "recomputed from the start": (0, lambda insider: insider.recompute_from(0)),
}


@pytest.mark.parametrize("kind", TAMPERINGS)
def test_tampering_is_caught_at_its_entry_and_can_be_repaired(insider, verify, monkeypatch, kind):
    position, tamper = TAMPERINGS[kind]
    monkeypatch.setattr(workers, "MOST_RANGES", 4)
    tamper(insider)
    results = [verify(), verify(records=False)]
    monkeypatch.setattr(links, "BLOCK", 4)
    monkeypatch.setattr(workers, "SMALLEST_RANGE", 8)
    results += [verify(), verify(records=False)]
    assert [(result["valid"], result["first_broken_at"]) for result in results] == [(False, position)] * 4
    assert results[0]["reason"].startswith(f"Entry {position} ")
    call_command("repair_ledger", tenant="acme")
    assert verify()["valid"]


@pytest.mark.parametrize("column", ["mac", "action", "actor", "target"])
def test_editing_a_column_outside_the_hash_is_caught(insider, verify, column):
    insider.edit(3, **{column: "other"})
    assert verify()["first_broken_at"] == 3


@pytest.mark.parametrize("column", ["content", "ts", "prev", "hash", "mac", "position"])
@pytest.mark.parametrize("value", ["NULL", "x'ff00'", "CAST(x'ff00' AS text)", "2.5"])
def test_a_null_or_malformed_column_is_reported_at_its_entry(insider, verify, acme, column, value):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL holds a column to its type")
    insider.run("CREATE TABLE loose AS SELECT * FROM ledger_entry")
    insider.run("DROP TABLE ledger_entry")
    insider.run("ALTER TABLE loose RENAME TO ledger_entry")
    insider.entries(f"UPDATE ledger_entry SET {column} = {value} WHERE position = 3")
    assert verify()["first_broken_at"] == 3
    assert column == "mac" or verify(records=False)["first_broken_at"] == 3


def test_a_null_column_is_reported_at_its_entry_on_postgresql(insider, verify):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has its own test")
    insider.run("ALTER TABLE ledger_entry ALTER content DROP NOT NULL")
    insider.edit(3, content=None)
    found = [verify()["first_broken_at"], verify(records=False)["first_broken_at"]]
    insider.edit(3, content="")
    insider.run("ALTER TABLE ledger_entry ALTER content SET NOT NULL")
    assert found == [3, 3]


def test_a_row_inserted_before_the_first_entry_is_caught(insider, verify):
    insider.forge(14)
    insider.edit(14, position=-1)
    assert verify(records=False)["first_broken_at"] == 0


def test_a_chain_recomputed_before_it_was_ever_anchored_is_caught(acme, verify):
    acme.retain("maria", "One.", "Two.", "Three.")
    Insider(acme.tenant).recompute_from(3)
    assert verify(records=False)["first_broken_at"] == 3


def test_a_forged_tombstone_is_never_signed_and_destroys_no_key(acme, lines, insider, verify):
    acme.retain("maria", "Written before the forgery.")
    insider.forge(15, target=lines[0], subject="", cause="forget")
    Tombstone.objects.create(id=lines[0], tenant=acme.tenant, position=15)
    [later] = acme.retain("maria", "Written after it.")
    tombstones.sweep()
    with pytest.raises(Conflict, match="Entry 15 was not written there by this server"):
        anchors.publish(acme.tenant.pk)
    assert anchors.status(acme.tenant.pk).anchored == 15
    assert verify()["first_broken_at"] == 15

    call_command("repair_ledger", tenant="acme")
    assert vault.keys([lines[0], later]).keys() == {lines[0], later}
    assert insider.entry(15)["action"] == "entry.voided"
    assert acme.api.call("memory/list", subject="maria")["count"] == 12
    assert anchors.covers(acme.tenant.pk, 16)


def test_a_cut_tail_is_still_caught_once_new_writes_have_refilled_it(acme, insider, verify):
    insider.cut(12)
    insider.run("DELETE FROM memory_memory WHERE position >= 12")
    insider.run("DELETE FROM ledger_anchor")
    newer = acme.retain("maria", "One.", "Two.", "Three.")
    assert verify(records=False)["first_broken_at"] == 12
    with pytest.raises(Conflict, match="Entry 12"):
        anchors.publish(acme.tenant.pk)
    assert not anchors.covers(acme.tenant.pk, 12)

    call_command("repair_ledger", tenant="acme")
    listed = acme.api.call("memory/list", subject="maria")["lines"]
    assert len(listed) == 11
    assert set(newer) <= {line["memory_id"] for line in listed}


def test_writes_after_an_entry_forged_far_beyond_the_end_survive_the_repair(acme, insider, verify):
    insider.forge(14)
    insider.edit(14, position=10**12)
    [later] = acme.retain("maria", "Written after the forgery.")
    assert verify(records=False)["first_broken_at"] == 14
    call_command("repair_ledger", tenant="acme")
    assert insider.entry(14)["target"] == later


def test_renaming_the_tenant_does_not_start_a_fresh_history(acme, insider, verify):
    insider.cut(9)
    insider.run("UPDATE ledger_tenant SET ref = %s WHERE id = %s", "ten_" + "0" * 26, acme.tenant.pk)
    assert verify(records=False)["first_broken_at"] == 0
    with pytest.raises(Conflict):
        anchors.publish(acme.tenant.pk)


def test_tampering_with_one_tenant_leaves_another_intact(insider, outsider):
    insider.cut(0)
    assert outsider.api.call("ledger/verify")["valid"]


@pytest.mark.parametrize("step", [0, -1])
def test_a_frozen_or_reversed_clock_breaks_nothing(acme, verify, monkeypatch, step):
    ticks = count(step=step)
    monkeypatch.setattr(
        timezone, "now", lambda: datetime(2026, 3, 11, tzinfo=UTC) + timedelta(seconds=next(ticks))
    )
    for number in range(3):
        acme.retain("maria", f"Line {number}.")
        anchors.publish(acme.tenant.pk)
    assert verify()["valid"]


def test_the_command_fails_on_a_broken_chain(insider, capsys):
    call_command("verify_ledger")
    insider.cut(9)
    with pytest.raises(CommandError):
        call_command("verify_ledger")
    assert "BROKEN. Entry 9 is missing" in capsys.readouterr().out
