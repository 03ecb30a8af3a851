import pytest
from django.core.management import call_command

from ledger import access, apikeys, records, sql, vault
from ledger.actions import Action
from ledger.models.reads import Read
from ledger.models.vault import VaultKey
from memory import erasing, holds
from memory.models.memories import Memory


def assert_names(result, record):
    assert (result["valid"], result["record"]) == (False, record)
    assert record in result["reason"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"sealed": b"other bytes, long enough to be a sealed text"}, "does not hold the text"),
        ({"sealed": b""}, "does not hold the text"),
        ({"confidence": 0.9}, "different confidence"),
        ({"subject": "sub_other"}, "different subject"),
        ({"state": "masked"}, "different state"),
        ({"derived_from": "mem_other"}, "different derived_from"),
        ({"written": 4}, "another first entry"),
        ({"created": "2020-01-01T00:00Z"}, "time of writing"),
        ({"tenant_id": 0}, "deleted"),
        ({"position": 500}, "deleted"),
    ],
)
def test_editing_a_memory_row_names_the_memory(lines, verify, change, words):
    Memory.objects.filter(id=lines[2]).update(**change)
    result = verify()
    assert_names(result, lines[2])
    assert words in result["reason"]
    assert result["first_broken_at"] == 6


def test_leaving_out_the_records_says_so(lines, verify):
    Memory.objects.filter(id=lines[2]).update(confidence=0.9)
    result = verify(records=False)
    assert result["valid"]
    assert "stored records" in result["not_covered"][0]


def test_swapping_two_memories_names_both(lines, verify):
    first, second = Memory.objects.filter(id__in=lines[:2])
    Memory.objects.filter(id=first.id).update(sealed=second.sealed)
    Memory.objects.filter(id=second.id).update(sealed=first.sealed)
    assert [finding["record"] for finding in verify()["findings"]] == lines[:2]


def test_deleting_a_memory_row_names_it_and_keeps_its_key(lines, verify):
    Memory.objects.filter(id=lines[2]).delete()
    assert_names(verify(), lines[2])
    call_command("repair_ledger", tenant="acme")
    assert vault.keys(lines[2:3])


@pytest.mark.parametrize("position", [0, 6, 14, 500, -1])
def test_adding_a_memory_row_names_it(lines, verify, position):
    row = Memory.objects.get(id=lines[2])
    row.id, row.position = "mem_" + "f" * 26, position
    row.save()
    assert_names(verify(), row.id)


def test_undeleting_a_soft_deleted_memory_names_it(acme, lines, verify):
    before = Memory.objects.get(id=lines[2])
    records.update(
        Memory.objects.get(id=lines[2]), Action.MEMORY_DELETED, {"state": "deleted"}, actor=acme.system
    )
    assert verify()["valid"]
    Memory.objects.filter(id=lines[2]).update(state="active")
    assert_names(verify(), lines[2])
    before.save()
    assert_names(verify(), lines[2])
    call_command("repair_ledger", tenant="acme")
    assert Memory.objects.get(id=lines[2]).state == "deleted"


def test_putting_back_an_erased_row_names_it(acme, lines, verify):
    before = Memory.objects.get(id=lines[2])
    erasing.erase(Memory, [lines[2]], actor=acme.system, cause="delete")
    assert verify()["valid"]
    before.save()
    assert_names(verify(), lines[2])
    call_command("repair_ledger", tenant="acme")
    assert not Memory.objects.filter(id=lines[2]).exists()


def test_an_erased_key_that_is_put_back_is_reported_and_destroyed_again(acme, lines, verify):
    before = VaultKey.objects.get(record=lines[2])
    erasing.erase(Memory, [lines[2]], actor=acme.system, cause="delete")
    before.save()
    assert_names(verify(), lines[2])
    assert not vault.keys(lines[2:3])


def test_destroying_a_key_with_no_tombstone_names_the_memory(lines, verify):
    vault.destroy([lines[2]])
    assert_names(verify(), lines[2])


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM memory_hold",
        "UPDATE memory_hold SET released_at = created",
        "UPDATE memory_hold SET record = 'x'",
    ],
)
def test_lifting_a_hold_in_the_database_is_caught_and_undone(acme, lines, insider, verify, statement):
    hold = holds.place("legal", lines[0], "A claim.", actor=acme.system)
    assert verify()["valid"]
    insider.run(statement)
    assert_names(verify(), hold.subject)
    call_command("repair_ledger", tenant="acme")


def test_promoting_a_user_or_reviving_a_key_is_caught(acme, lines, insider, verify):
    apikeys.revoke(acme.agent.key.id, actor=acme.system)
    auditor = acme.auditor
    assert verify()["valid"]
    insider.run("UPDATE ledger_apikey SET revoked_at = NULL")
    insider.run("UPDATE ledger_user SET role = 'admin'")
    assert {finding["record"] for finding in verify()["findings"]} == {auditor.ref, acme.agent.key.id}


@pytest.mark.parametrize(
    "statement",
    [
        *(f"UPDATE ledger_read SET {column} = 'other' WHERE kind = 'view'" for column in access.COLUMNS),
        "UPDATE ledger_read SET sealed_in = NULL WHERE kind = 'view'",
        "DELETE FROM ledger_read",
        "INSERT INTO ledger_read (tenant_id, ts, actor, kind, subject, records, sealed_in) "
        "SELECT tenant_id, ts, actor, kind, subject, records, sealed_in FROM ledger_read",
    ],
)
def test_editing_the_sealed_access_log_is_caught_at_its_seal(acme, lines, insider, verify, statement):
    [(subject,)] = sql.fetch("SELECT id FROM memory_subject")
    for kind in ("recall", "view"):
        access.record(kind, subject, lines[:3], actor=acme.agent.actor)
    access.seal_all()
    assert set(Read.objects.values_list("sealed_in", flat=True)) == {14}
    assert verify()["valid"]
    insider.run(statement)
    result = verify()
    assert result["first_broken_at"] == 14
    assert "access log" in result["reason"]
