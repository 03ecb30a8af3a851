import os
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest
from django.core.management import CommandError, call_command
from django.db import connection, connections
from filelock import FileLock

from ledger import access, alarms, anchors, apikeys, keyring, records, tenants, vault
from ledger.actions import Action
from ledger.errors import Conflict
from ledger.models.entries import Entry
from ledger.models.vault import VaultKey
from ledger.recovery import backups
from ledger.verification import runs
from memory import erasing, holds
from memory.models.memories import Memory
from tests.support import postgres

SERVER = os.environ.get("TEST_POSTGRES_URL")
embedded_only = pytest.mark.skipif(bool(SERVER), reason="PostgreSQL is backed up with its own tools")


class EmbeddedBackup:
    def __init__(self, folder, data):
        self.folder, self.data = folder, data

    def make(self):
        call_command("backup", self.folder)

    def restore(self, keep_vault=False, **options):
        call_command("restore", self.folder, keep_vault=keep_vault, **options)

    def copy_back_by_hand(self):
        connections.close_all()
        for name in backups.FILES.values():
            shutil.copy(self.folder / name, self.data / name)


class DumpedBackup:
    """The procedure in docs/backup.md."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder

    def make(self):
        for name in postgres.VARIABLES:
            subprocess.run(["pg_dump", "-Fc", "-f", self.folder / name, os.environ[name]], check=True)

    def restore(self, keep_vault=False, **options):
        anchors.publish_all()
        self.copy_back_by_hand(postgres.VARIABLES[:1] if keep_vault else postgres.VARIABLES)
        call_command("restore", in_place=True, **options)

    def copy_back_by_hand(self, names=postgres.VARIABLES, into=os.environ):
        connections.close_all()
        for name in names:
            command = ["pg_restore", "--clean", "--if-exists", "-1", "-d", into[name], self.folder / name]
            subprocess.run(command, check=True)


@pytest.fixture
def backup(lines, tmp_path, settings):
    if SERVER and not shutil.which("pg_dump"):
        pytest.skip("pg_dump is not on PATH")
    made = (
        DumpedBackup(tmp_path / "backup")
        if SERVER
        else EmbeddedBackup(tmp_path / "backup", settings.DATA_DIR)
    )
    made.make()
    return made


def erase(acme, ids):
    erasing.erase(Memory, ids, actor=acme.system, cause="delete")


def listed(acme, subject="maria"):
    return {line["memory_id"] for line in acme.api.call("memory/list", subject=subject)["lines"]}


def test_what_was_erased_after_the_backup_stays_erased_and_anchoring_goes_on(
    acme, lines, backup, verify, settings
):
    wrapped = bytes(VaultKey.objects.get(record=lines[0]).wrapped)
    erase(acme, lines[:1])
    backup.restore()
    assert listed(acme) == set(lines[1:])
    assert not vault.keys(lines[:1])
    assert not any(wrapped in path.read_bytes() for path in settings.DATA_DIR.rglob("*") if path.is_file())
    acme.retain("maria", "Written after the restore.")
    size = anchors.publish(acme.tenant.pk).size
    assert (verify()["valid"], verify()["anchored"]) == (True, size)
    assert not alarms.open_alarms(acme.tenant.pk)


def test_an_erasure_that_was_not_anchored_yet_survives_a_restore(acme, lines, backup, outage):
    with outage:
        erase(acme, lines[:1])
    backup.restore()
    assert lines[0] not in listed(acme)


def test_later_changes_and_revocations_are_replayed_and_the_gap_stays_visible(acme, lines, backup):
    start = Entry.objects.exclude(action=Action.BACKUP_MADE).count()
    row = Memory.objects.get(id=lines[1])
    records.update(row, Action.MEMORY_MASKED, {"state": "masked", "confidence": 0.25}, actor=acme.system)
    newer = acme.retain("nora", "Newer than the backup.", "Newer, and erased.", "Newer, and changed.")
    records.update(
        Memory.objects.get(id=newer[2]), Action.MEMORY_MASKED, {"state": "masked"}, actor=acme.system
    )
    erase(acme, newer[1:2])
    access.record("recall", row.subject, lines, actor=acme.system)
    access.seal_all()
    tenants.change_settings(actor=acme.system, second_approver=True)
    apikeys.revoke(acme.agent.key.id, actor=acme.system)
    stop = Entry.objects.count()
    backup.restore()

    assert Memory.objects.filter(id=lines[1], state="masked", confidence=0.25).exists()
    assert acme.agent.post("/v1/memory/list", {"subject": "maria"}).status_code == 401
    assert tenants.named("acme").second_approver
    lost = {entry.target for entry in Entry.objects.filter(action=Action.RECORD_LOST)}
    assert {id for id in lost if id.startswith("mem")} == {newer[0], newer[2]}
    assert sorted(id[:3] for id in lost) == ["mem", "mem", "rds", "sub"]
    assert Entry.objects.get(action=Action.BACKUP_RESTORED).data["gap"] == [start, stop]


def test_holds_placed_or_released_after_the_backup_are_replayed(acme, lines, backup):
    released = holds.place("legal", lines[0], "A claim.", actor=acme.system)
    holds.place("legal", lines[1], "Another claim.", actor=acme.system)
    holds.release(released.id, "Settled.", actor=acme.system)
    backup.restore()
    erase(acme, lines[:1])
    with pytest.raises(Conflict, match="hold"):
        erase(acme, lines[1:2])


def test_an_older_main_database_beside_todays_vault_destroys_no_live_key(acme, lines, backup, verify):
    newer = acme.retain("nora", "Newer than the backup.")
    erase(acme, lines[:1])
    live = vault.keys(list(VaultKey.objects.values_list("record", flat=True)))
    assert newer[0] in live
    backup.restore(keep_vault=True)
    assert vault.keys(list(live)) == live
    assert listed(acme) == set(lines[1:])
    assert listed(acme, "nora") == set()
    again = acme.retain("nora", "Said again.")
    assert listed(acme, "nora") == set(again)
    assert verify()["valid"]


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_claim_after_the_backup_is_replayed_and_costs_no_key(acme, lines, request, by_hand):
    acme.retain("nora", "Known before the backup.")
    backup = request.getfixturevalue("backup")
    acme.api.call("memory/claim", from_subject="maria", subject="nora")
    anchors.publish_all()
    if by_hand:
        backup.copy_back_by_hand()
        runs.check_at_start()
        call_command("restore", in_place=True)
    else:
        backup.restore()
    assert listed(acme, "nora") > set(lines)
    assert listed(acme, "maria") == set()


def test_memories_claimed_by_a_subject_newer_than_the_backup_are_recorded_as_lost(acme, lines, backup):
    acme.api.call("memory/claim", from_subject="maria", subject="nora")
    backup.restore()
    assert not Memory.objects.exists()
    assert set(lines) < {entry.target for entry in Entry.objects.filter(action=Action.RECORD_LOST)}


def test_restoring_the_same_backup_twice_works(acme, lines, backup):
    acme.retain("maria", "Newer than the backup.")
    erase(acme, lines[:1])
    backup.restore()
    backup.restore()
    assert listed(acme) == set(lines[1:])
    assert Entry.objects.filter(action=Action.RECORD_LOST).count() == 1


@pytest.mark.parametrize("noticed_by", ["start", "beat"])
def test_copying_old_databases_back_is_an_alarm_and_anchored_erasures_still_apply(
    acme, lines, backup, noticed_by
):
    erase(acme, lines[:1])
    backup.copy_back_by_hand()
    assert lines[0] in listed(acme)
    runs.check_at_start() if noticed_by == "start" else runs.start_for_all("incremental")
    assert listed(acme) == set(lines[1:])
    assert not vault.keys(lines[:1])
    assert "end was cut off" in alarms.open_alarms(acme.tenant.pk).get().reason
    call_command("restore", in_place=True)


def test_a_backup_counts_for_the_master_key_that_wraps_it(acme, lines, backup):
    if SERVER:
        assert not backups.verified_under_current_master()
        scratch = postgres.database_variables(SERVER)
        with postgres.databases(SERVER, scratch):
            with pytest.raises(CommandError, match="could not be verified"):
                call_command("verify_backup", *scratch.values())
            backup.copy_back_by_hand(into=scratch)
            call_command("verify_backup", *scratch.values())
        for host in ("127.0.0.1", "localhost"):
            live = [os.environ[name].replace("127.0.0.1", host) for name in postgres.VARIABLES]
            with pytest.raises(CommandError, match="live database"):
                call_command("verify_backup", *live)
    assert backups.verified_under_current_master()
    secrets = keyring.current()
    rotated = msgspec.structs.replace(secrets, master=(*secrets.master, keyring.new_key()))
    keyring.save(rotated, keyring.location(), replace=True)
    assert not backups.verified_under_current_master()


@embedded_only
def test_a_backup_of_a_tampered_database_is_not_called_verified(lines, tmp_path):
    Memory.objects.filter(id=lines[0]).update(confidence=0.5)
    with pytest.raises(CommandError, match=f"does not verify. Memory {lines[0]}"):
        call_command("backup", tmp_path / "backup")
    assert not backups.verified_under_current_master()


@embedded_only
def test_a_backup_holds_no_secret_and_never_overwrites_another(backup):
    assert {path.name for path in backup.folder.iterdir()} == {"main.sqlite3", "vault.sqlite3", "backup.json"}
    with pytest.raises(CommandError, match="is in use"):
        backup.make()


@embedded_only
def test_a_main_database_that_is_unreadable_can_be_restored(acme, lines, backup):
    erase(acme, lines[:1])
    connections.close_all()
    Path(connection.settings_dict["NAME"]).write_bytes(b"not a database" * 1000)
    backup.restore()
    assert listed(acme) == set(lines[1:])


@embedded_only
def test_without_the_anchors_a_restore_is_refused_unless_asked_for(acme, lines, backup, shelf):
    connections.close_all()
    Path(connection.settings_dict["NAME"]).unlink()
    shutil.rmtree(shelf)
    with pytest.raises(CommandError, match="would come back"):
        backup.restore()
    backup.restore(without_anchors=True)
    assert listed(acme) == set(lines)


@embedded_only
def test_a_restore_that_cannot_succeed_changes_nothing(acme, lines, backup, outage, settings, tmp_path):
    newer = acme.retain("maria", "Newer than the backup.")
    with (
        FileLock(settings.DATA_DIR / "serve.lock"),
        pytest.raises(CommandError, match="Stop `mnemosyne serve`"),
    ):
        backup.restore()
    with outage, pytest.raises(CommandError, match="out of reach"):
        backup.restore()
    with pytest.raises(CommandError, match="not a whole backup"):
        call_command("restore", tmp_path)
    with (backup.folder / "vault.sqlite3").open("ab") as file:
        file.write(b"x")
    with pytest.raises(CommandError, match=r"vault\.sqlite3 has changed"):
        backup.restore()
    keyring.save(msgspec.structs.replace(keyring.current(), mac=bytes(32)), keyring.location(), replace=True)
    with pytest.raises(CommandError, match="another keyring"):
        backup.restore()
    assert Memory.objects.filter(id=newer[0]).exists()
