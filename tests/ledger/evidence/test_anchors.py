import base64
import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from django.core.management import CommandError, call_command
from django.db import connections, transaction

from ledger import alarms, anchors, keyring, stamps
from ledger.errors import Conflict
from ledger.models.anchors import Stamp
from memory import erasing
from memory.models.memories import Memory


def test_a_checkpoint_verifies_with_plain_ed25519_and_its_root_covers_the_export(acme, lines, shelf):
    published = acme.api.call("ledger/checkpoint")
    name, key_id, typed_key = published["verifier_key"].split("+", 2)
    text, signature_line = published["checkpoint"].split("\n\n")
    dash, signer, signature = signature_line.split()
    typed_key, signature = base64.b64decode(typed_key), base64.b64decode(signature)
    assert (dash, signer, typed_key[0]) == ("—", name, 1)
    assert signature[:4].hex() == key_id == hashlib.sha256(f"{name}\n".encode() + typed_key).hexdigest()[:8]
    Ed25519PublicKey.from_public_bytes(typed_key[1:]).verify(signature[4:], f"{text}\n".encode())

    def root(leaves):
        half = 1 << (len(leaves) - 1).bit_length() >> 1
        return hashlib.sha256(
            b"\1" + root(leaves[:half]) + root(leaves[half:]) if half else b"\0" + leaves[0]
        ).digest()

    entries = map(json.loads, acme.api.get("/v1/ledger/export").getvalue().splitlines())
    leaves = ["{prev}|{content}|{ts}".format(**entry).encode() for entry in entries]
    assert text.split("\n") == [name, "14", base64.b64encode(root(leaves)).decode()]
    assert (shelf / "checkpoint").read_text() == published["checkpoint"]


def test_partial_tiles_go_once_the_full_tile_is_there(acme, lines, shelf, verify):
    acme.retain("maria", *map(str, range(250)))
    anchors.catch_up()
    files = {str(path.relative_to(shelf)) for path in shelf.rglob("*") if path.is_file()}
    tiles = {"0/000", "0/001.p/8", "1/000.p/1", "entries/000", "entries/001.p/8"}
    assert files == {"checkpoint", *(f"tile/{tile}" for tile in tiles)}
    assert verify()["anchored"] == 264


def test_an_erasure_is_anchored_at_once(acme, lines):
    assert not anchors.covers(acme.tenant.pk, 14)
    erasing.erase(Memory, lines[:1], actor=acme.system, cause="delete")
    assert anchors.covers(acme.tenant.pk, 14)


def test_entries_that_may_still_be_rolled_back_are_not_signed(acme):
    with transaction.atomic(), pytest.raises(RuntimeError):
        anchors.publish(acme.tenant.pk)


def test_publishers_at_once_never_take_the_checkpoint_back(acme, lines, verify):
    def write_and_publish(number):
        acme.retain("maria", *map(str, range(40)))
        anchors.publish(acme.tenant.pk)
        connections.close_all()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_and_publish, range(8)))
    assert (verify()["valid"], verify()["anchored"]) == (True, 334)


def test_with_the_storage_down_writes_go_on_the_lag_shows_and_anchoring_catches_up(
    acme, lines, verify, outage
):
    with outage:
        acme.retain("maria", "Written during the outage.")
        erasing.erase(Memory, lines[:1], actor=acme.system, cause="delete")
        assert acme.api.post("/v1/ledger/checkpoint").status_code == 503
        status = acme.api.read("ledger/status")["anchors"]
        assert (status["entries"], status["anchored"]) == (16, 14)
        assert status["lag_seconds"] > 0
        assert "out of reach" in status["trouble"]
        result = verify()
        assert result["valid"]
        assert "not compared with its anchors" in result["not_covered"][0]
    anchors.catch_up()
    status = anchors.status(acme.tenant.pk)
    assert (status.anchored, status.lag_seconds, status.trouble) == (16, 0, "")
    assert not alarms.open_alarms(acme.tenant.pk)


def test_a_cut_tail_is_caught_while_the_storage_is_down(insider, verify, outage):
    with outage:
        insider.cut(9)
        assert verify(records=False)["first_broken_at"] == 9


def test_lost_anchors_raise_the_alarm_and_are_published_again(acme, lines, shelf, verify):
    shutil.rmtree(shelf)
    assert "checkpoint of 14 entries was removed" in verify()["reason"]
    anchors.publish_all()
    assert (verify()["valid"], verify()["anchored"]) == (True, 14)
    assert alarms.open_alarms(acme.tenant.pk).count() == 1


def test_losing_the_anchors_does_not_get_a_cut_chain_signed(acme, insider, shelf):
    shutil.rmtree(shelf)
    insider.cut(12)
    for _ in range(3):
        with pytest.raises(Conflict):
            anchors.publish(acme.tenant.pk)
        acme.retain("maria", "One.", "Two.")
    assert not (shelf / "checkpoint").exists()


def test_with_anchors_lost_and_the_chain_damaged_only_an_explicit_choice_goes_on(acme, insider, shelf):
    shutil.rmtree(shelf)
    insider.edit(1, content="{}")
    with pytest.raises(CommandError, match="--without-anchors"):
        call_command("repair_ledger", tenant="acme")
    call_command("restore", in_place=True, without_anchors=True)
    assert '"anchors_lost":true' in insider.entry(14)["content"]
    assert anchors.covers(acme.tenant.pk, 14)


@pytest.mark.parametrize("path", ["checkpoint", "tile/0/000", "tile/entries/000", "tile/1/000.p/1"])
def test_a_changed_file_in_the_anchors_is_caught(acme, lines, shelf, verify, path):
    acme.retain("maria", *map(str, range(250)))
    anchors.publish(acme.tenant.pk)
    data = (shelf / path).read_bytes()
    (shelf / path).write_bytes(data[:20] + bytes([data[20] ^ 1]) + data[21:])
    result = verify()
    assert (result["valid"], result["first_broken_at"]) == (False, None)
    assert "anchor storage is damaged" in result["reason"]


def test_anchoring_goes_on_under_a_new_signing_key(acme, lines, verify):
    old = acme.api.call("ledger/checkpoint")
    secrets = keyring.current()
    rotated = msgspec.structs.replace(secrets, signing=(*secrets.signing, keyring.new_key()))
    keyring.save(rotated, keyring.location(), replace=True)
    assert verify()["valid"]
    new = acme.api.call("ledger/checkpoint")
    assert new["verifier_key"] != old["verifier_key"]
    assert new["checkpoint"].split("\n\n")[0] == old["checkpoint"].split("\n\n")[0]
    assert verify()["valid"]


def test_the_printed_checkpoint_has_the_note_and_the_key(acme, lines, shelf, capsys):
    call_command("checkpoint", tenant="acme")
    printed = capsys.readouterr().out
    assert (shelf / "checkpoint").read_text() in printed
    assert anchors.verifier_key(acme.tenant.pk) in printed


def test_openssl_accepts_the_time_stamp_in_the_anchors(acme, lines, shelf, authority):
    stamps.stamp_all()
    stamps.stamp_all()
    [stamp] = (shelf / "timestamps").glob("*.tsr")
    checked = authority.openssl(f"ts -verify -in {stamp} -data {shelf / 'checkpoint'} -CAfile root.pem")
    assert b"Verification: OK" in checked
    assert Stamp.objects.get().size == 14


def test_with_the_authority_down_anchoring_goes_on_and_stamping_catches_up(acme, lines, authority):
    authority.down = True
    acme.retain("maria", "Written during the outage.")
    assert acme.api.call("ledger/checkpoint")["size"] == 15
    status = anchors.status(acme.tenant.pk)
    assert (status.anchored, status.stamped) == (15, 0)
    assert "out of reach" in status.stamp_trouble
    authority.down = False
    stamps.stamp_all()
    status = anchors.status(acme.tenant.pk)
    assert (status.stamped, status.stamp_trouble) == (15, "")


def test_a_stamp_from_another_authority_is_not_kept(acme, lines, authority, settings, tmp_path):
    settings.TIMESTAMP_ROOTS = type(authority)(tmp_path).roots
    stamps.stamp_all()
    assert "not signed by this authority" in anchors.status(acme.tenant.pk).stamp_trouble
    assert not Stamp.objects.exists()
