import pytest
from django.db import connection

from ledger import anchors, keyring, rotation, vault
from ledger.errors import Conflict
from ledger.models.vault import VaultKey
from ledger.recovery import backups
from memory import erasing
from memory.models.memories import Memory


def texts(cast, subject="ines"):
    return [line["text"] for line in cast.api.call("memory/list", subject=subject)["lines"]]


@pytest.fixture
def embedded(db):
    if connection.vendor != "sqlite":
        pytest.skip("tests/production backs up and rotates on PostgreSQL")


def test_an_interrupted_rotation_loses_nothing_and_carries_on_with_the_same_key(acme, monkeypatch):
    monkeypatch.setattr(rotation, "STEP", 2)
    acme.retain("ines", *"abcde")
    with pytest.raises(ZeroDivisionError):
        rotation.rotate_master(lambda done: 1 / 0)
    halfway = keyring.current().master
    acme.retain("ines", "f")
    assert texts(acme) == list("abcdef")
    rotation.rotate_master()
    assert keyring.current().master == halfway
    assert {bytes(key.wrapped[:4]) for key in VaultKey.objects.all()} == {vault.current_master().id}


def test_a_key_destroyed_during_a_rotation_stays_destroyed(acme, monkeypatch):
    (id,) = acme.retain("ines", "Rents flat 4.")
    unwrap = vault.unwrap

    def erase_after_reading(rows):
        if [name for name, _ in rows] == [id]:
            monkeypatch.setattr(vault, "unwrap", unwrap)
            erasing.erase(Memory, [id], actor=acme.system, cause="delete")
        return unwrap(rows)

    monkeypatch.setattr(vault, "unwrap", erase_after_reading)
    rotation.rotate_master()
    assert not Memory.objects.exists()
    assert not vault.keys([id])


def test_the_old_master_key_goes_only_after_a_backup_under_the_new_one(embedded, acme, tmp_path):
    gone, _ = acme.retain("ines", "erased", "kept")
    in_old_backups = [(gone, bytes(VaultKey.objects.get(record=gone).wrapped))]
    erasing.erase(Memory, [gone], actor=acme.system, cause="delete")
    backups.make(tmp_path / "before")
    rotation.rotate_master()
    with pytest.raises(Conflict, match="No backup under the new master key"):
        rotation.retire_old_master()
    assert vault.unwrap(in_old_backups)

    backups.make(tmp_path / "after")
    rotation.retire_old_master()
    assert not vault.unwrap(in_old_backups)
    assert texts(acme) == ["kept"]
    assert acme.api.call("ledger/verify", mode="full")["valid"]


def test_anchoring_goes_on_under_a_new_signing_key(acme):
    before = acme.api.call("ledger/checkpoint")["verifier_key"]
    rotation.rotate_signing()
    assert anchors.verifier_key(acme.tenant.pk) != before
    result = acme.api.call("ledger/verify", mode="full")
    assert result["valid"] and result["anchored"] == result["total"]
