import random

import pytest
from cryptography.exceptions import InvalidTag
from django.conf import settings
from django.db import IntegrityError, connection
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from ledger import keyring, records, sealing, sql, tombstones, vault
from ledger.models.entries import Entry, Tombstone
from ledger.models.vault import VaultKey
from memory import erasing, subjects
from memory.models.memories import Memory, Subject
from memory.statements import Statement


@given(st.binary(min_size=48, max_size=48), st.binary(), st.data())
def test_sealed_bytes_open_only_unchanged_and_in_their_own_row(key, plain, data):
    sealed = sealing.seal(key, "row", plain)
    assert sealing.unseal(key, "row", sealed) == plain
    damaged = bytearray(sealed)
    damaged[data.draw(st.integers(0, len(sealed) - 1))] ^= 1
    for identity, attempt in (("other row", sealed), ("row", bytes(damaged))):
        with pytest.raises(InvalidTag):
            sealing.unseal(key, identity, attempt)


def test_destroyed_keys_leave_the_file_and_its_journal(acme):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL keeps dead rows until the master key is rotated")
    ids = [id for turn in range(6) for id in acme.retain(f"s{turn}", *["line"] * 300)]
    stored = dict(VaultKey.objects.values_list("record", "wrapped"))
    gone = random.Random(1).sample(ids, 1200)
    for start in range(0, len(gone), 400):
        erasing.erase(Memory, gone[start : start + 400], actor=acme.system, cause="delete")
    on_disk = b"".join(path.read_bytes() for path in settings.DATA_DIR.glob("vault.sqlite3*"))
    assert {id for id in ids if stored[id][16:40] in on_disk} == set(ids) - set(gone)


def test_the_sweep_finishes_an_erasure_that_crashed_between_the_databases(acme, monkeypatch):
    (id,) = acme.retain("ines", "Rents flat 4.")
    with monkeypatch.context() as crash, pytest.raises(ZeroDivisionError):
        crash.setattr(vault, "destroy", lambda *args, **kwargs: 1 / 0)
        erasing.erase(Memory, [id], actor=acme.system, cause="delete")
    assert vault.keys([id])
    tombstones.sweep()
    assert not vault.keys([id])
    assert Tombstone.objects.get(id=id).key_destroyed


def test_finishing_a_subjects_erasure_late_spares_what_was_written_since(acme, monkeypatch):
    erasing.erase(Memory, acme.retain("ines", "old"), actor=acme.system, cause="delete")
    with monkeypatch.context() as crash, pytest.raises(ZeroDivisionError):
        crash.setattr(vault, "destroy", lambda *args, **kwargs: 1 / 0)
        erasing.erase(Subject, [Subject.objects.get().id], actor=acme.system, cause="delete")
    acme.retain("ines", "new")
    tombstones.sweep()
    assert [line["text"] for line in acme.api.call("memory/list", subject="ines")["lines"]] == ["new"]


def test_erasing_a_subject_takes_its_orphaned_keys_and_its_name(acme):
    (orphan,) = acme.retain("ines", "Its row is lost.")
    Memory.objects.all().delete()
    erasing.erase(
        Subject, [subjects.find("ines", tenant_id=acme.tenant.pk).id], actor=acme.system, cause="delete"
    )
    assert not vault.keys([orphan])
    assert not vault.look_up(acme.tenant.pk, ["ines"])


@pytest.mark.parametrize("count", [2, sql.WORTH_A_THREAD])
def test_no_line_of_a_batch_is_stored_if_the_vault_refuses_its_keys(acme, monkeypatch, count):
    acme.retain("ines", "Rents flat 4.")
    entries = Entry.objects.count()
    with monkeypatch.context() as broken, pytest.raises(IntegrityError):
        broken.setattr(sealing.Master, "wrap", lambda *given: None)
        acme.retain("ines", *["Is refused."] * count)

    assert (Memory.objects.count(), Entry.objects.count()) == (1, entries)
    assert len(vault.keys(acme.retain("ines", *["Is stored."] * count))) == count


def test_a_tombstone_row_alone_destroys_no_key(acme):
    (id,) = acme.retain("ines", "Rents flat 4.")
    Tombstone.objects.create(id=id, tenant=acme.tenant, position=Entry.objects.get(target=id).position)
    tombstones.sweep()
    assert vault.keys([id])


def test_a_damaged_row_or_key_does_not_hide_the_others(acme):
    ids = acme.retain("ines", "a", "b", "c")
    Memory.objects.filter(id=ids[0]).update(sealed=Memory.objects.get(id=ids[2]).sealed)
    VaultKey.objects.filter(record=ids[1]).update(wrapped=VaultKey.objects.get(record=ids[2]).wrapped)
    assert records.open_many(Memory.objects.all(), Statement) == {ids[2]: Statement("c")}


def test_a_server_with_the_wrong_keyring_is_not_ready(acme, client):
    acme.retain("ines", "Rents flat 4.")
    assert client.get("/healthz").status_code == 200
    keyring.save(replace(keyring.current(), master=(keyring.new_key(),)), keyring.location(), replace=True)
    response = client.get("/healthz")
    assert (response.status_code, "keyring" in response.json()["detail"]) == (503, True)
