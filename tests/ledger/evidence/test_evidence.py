import json
import re
import subprocess
import sys
import zipfile
from hashlib import sha256

import msgspec
import pytest

from ledger import anchors, chain, evidence, keyring, links, stamps
from ledger.actions import Action
from ledger.proofs.command import main
from memory import erasing
from memory.models.memories import Memory

REPORT = b'{"kind":"review"}'


@pytest.fixture
def download(acme, lines, tmp_path):
    position = chain.append(
        Action.REPORT_SEALED, "rep_1", actor=acme.system, report=sha256(REPORT).hexdigest()
    )
    shown = list(Memory.objects.filter(id__in=lines[:2]))

    def bundle(name="bundle.zip"):
        files = {"report.pdf": b"%PDF-1.7"}
        data = evidence.bundle(
            acme.tenant.pk,
            report=REPORT,
            report_position=position,
            files=files,
            positions=[1, 2],
            disclose=shown,
        )
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return bundle


@pytest.fixture
def check(acme, capsys):
    def run(path, *options, key=None):
        status = main([str(path), "--key", key or anchors.verifier_key(acme.tenant.pk), *map(str, options)])
        return status, capsys.readouterr().out

    return run


@pytest.fixture
def export(acme, tmp_path):
    def save():
        (tmp_path / "ledger.jsonl").write_bytes(acme.api.get("/v1/ledger/export").getvalue())
        return tmp_path / "ledger.jsonl"

    return save


def texts(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_the_command_checks_a_bundle_with_no_server_settings_or_data_folder(
    acme, outsider, download, tmp_path
):
    def command(path, tenant):
        arguments = [
            sys.executable,
            "-m",
            "mnemosyne",
            "verify",
            path,
            "--key",
            anchors.verifier_key(tenant.pk),
        ]
        env = {"PYTHONPATH": ":".join(sys.path)}
        done = subprocess.run(arguments, env=env, cwd=tmp_path, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout

    path, changed = download(), tmp_path / "changed.zip"
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"%PDF-1.7", b"%PDF-1.8"))
    assert command(path, acme.tenant)[0] == 0
    assert command(changed, acme.tenant) == (
        1,
        "FAILED: report.pdf was changed after the bundle was signed.\n",
    )
    assert command(path, outsider.tenant) == (
        1,
        "FAILED: the bundle's list of files is not signed by this key.\n",
    )
    assert {each.name for each in tmp_path.iterdir()} == {"bundle.zip", "changed.zip"}


def test_an_erased_text_leaves_the_bundle_which_still_verifies(acme, lines, download, check):
    assert b"Line number 0." in texts(download())
    erasing.erase(Memory, lines[:1], actor=acme.system, cause="delete")
    path = download()
    assert b"Line number 0." not in texts(path)
    status, said = check(path)
    assert status == 0
    assert "Disclosed texts that match their entries: 1" in said


def test_an_old_bundle_verifies_with_the_old_key_after_rotation(acme, download, check):
    old_key, old = anchors.verifier_key(acme.tenant.pk), download("old.zip")
    secrets = keyring.current()
    rotated = msgspec.structs.replace(secrets, signing=(*secrets.signing, keyring.new_key()))
    keyring.save(rotated, keyring.location(), replace=True)
    assert [check(old, key=old_key)[0], check(old)[0], check(download())[0]] == [0, 1, 0]


def test_a_bundle_carries_the_earliest_time_stamp_on_its_report(acme, download, check, authority, tmp_path):
    download()
    acme.retain("maria", *map(str, range(300)))
    anchors.publish(acme.tenant.pk)
    stamps.stamp_all()
    path = download()
    status, said = check(path, "--authority", authority.roots)
    assert (status, "15 entries" in said, "signed by the given authority" in said) == (0, True, True)
    assert "NOT checked" in check(path)[1]
    assert check(path, "--authority", type(authority)(tmp_path).roots)[0] == 1


def test_a_report_from_before_a_forgery_can_still_be_bundled(acme, insider, download, check):
    insider.forge(15)
    assert check(download())[0] == 0


def test_an_export_verifies_after_hard_deletes(acme, lines, export, check, monkeypatch):
    monkeypatch.setattr(links, "BLOCK", 4)
    erasing.erase(Memory, lines[:2], actor=acme.system, cause="delete")
    status, said = check(export())
    assert (status, "all 16 signed entries" in said) == (0, True)


def test_the_short_verifier_from_the_literature_accepts_an_export(acme, lines, export, shared_data):
    chapter = (shared_data.parent / "background" / "auditability.txt").read_text()
    exec(re.search(r'import hashlib.*?"first_broken_at": None}', chapter, re.DOTALL)[0], names := {})
    erasing.erase(Memory, lines[:2], actor=acme.system, cause="delete")
    entries = [json.loads(line) for line in export().read_text().splitlines()]
    assert names["verify_integrity"](entries) == {"valid": True, "total": 16, "first_broken_at": None}


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (lambda insider: insider.rehash(3, content="{}"), "entry 3 is broken"),
        (lambda insider: insider.cut(9), "was cut"),
        (lambda insider: insider.recompute_from(5), "recomputed"),
        (lambda insider: insider.forge(14), "from 14 on are not covered"),
    ],
)
def test_the_export_of_a_tampered_database_fails_offline(insider, export, check, tamper, message):
    tamper(insider)
    status, said = check(export())
    assert (status, message in said) == (1, True)
