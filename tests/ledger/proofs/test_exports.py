import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from ledger.proofs.checkpoints import sign_checkpoint
from ledger.proofs.command import main

CONTENTS = [f'{{"n":{number}}}' for number in range(8)]


@pytest.fixture(scope="module")
def ledger(small_ledger):
    return small_ledger(CONTENTS)


@pytest.fixture(scope="module")
def export(ledger):
    def lines(entries):
        last = replace(entries[-1], checkpoint=ledger.checkpoint.note.decode())
        return b"".join(entry.to_json() for entry in [*entries[:-1], last])

    return lines


@pytest.fixture(scope="module")
def verify(ledger, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "ledger.jsonl"

    def run(data, *options, key=ledger.signer.key):
        path.write_bytes(data)
        return main([str(path), "--key", str(key), *options])

    return run


def test_an_export_verifies_however_it_was_saved(ledger, export, verify):
    data = export(ledger.entries)
    for saved in (data, data.rstrip(), b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") + b"\r\n"):
        assert verify(saved) == 0


def test_each_kind_of_tampering_is_named(ledger, small_ledger, export, verify, capsys):
    entries = ledger.entries
    recomputed = small_ledger([*CONTENTS[:3], "{}", *CONTENTS[4:]]).entries
    cases = {
        "entry 3 is broken: its hash": export([*entries[:3], replace(entries[3], ts="now"), *entries[4:]]),
        "entry 3 is broken: entry 4 names": export([*recomputed[:4], *entries[4:]]),
        "entry 3 is missing": export([*entries[:3], *entries[4:]]),
        "entry 2 is broken: it is not": export([*entries[:2], replace(entries[2], ts=None), *entries[3:]]),
        "recomputed": export(recomputed),
        "ends after 5 entries": b"".join(entry.to_json() for entry in entries[:5]),
        "5 entries, and 8 were signed": export(entries[:5]),
        "from 8 on are not covered": export(small_ledger([*CONTENTS, "{}"]).entries),
        "ends after 0 entries": b"",
        "longer than any entry": b"[" * 2_000_000,
        "entry 0 is broken": b'{"extra":' + b"[" * 100_000,
        "neither a zip nor UTF-8": b"%PDF\xff\xff",
    }
    for message, data in cases.items():
        assert verify(data) == 1
        assert message in capsys.readouterr().out


def test_another_key_fails(ledger, export, verify, capsys):
    assert verify(export(ledger.entries), key=ledger.other_signer.key) == 1
    assert "not signed by this key" in capsys.readouterr().out


@pytest.mark.parametrize(("kept", "status"), [(CONTENTS[:5], 0), (["{}"] * 5, 1), ([*CONTENTS, "{}"], 1)])
def test_an_export_must_extend_a_checkpoint_kept_on_paper(
    ledger, small_ledger, export, verify, tmp_path, kept, status
):
    typed = tmp_path / "paper.txt"
    typed.write_bytes(small_ledger(kept).checkpoint.note.rstrip().replace(b"\n", b"\r\n"))
    assert verify(export(ledger.entries), "--earlier", str(typed)) == status


def test_a_kept_checkpoint_may_be_by_a_key_that_was_rotated_since(ledger, export, verify, tmp_path):
    old = ledger.other_signer
    (tmp_path / "paper.txt").write_bytes(sign_checkpoint(8, ledger.checkpoint.root, old).note)
    arguments = export(ledger.entries), "--earlier", str(tmp_path / "paper.txt")
    assert (verify(*arguments), verify(*arguments, "--earlier-key", str(old.key))) == (1, 0)


def test_a_missing_file_is_named(ledger, tmp_path, capsys):
    assert main([str(tmp_path / "gone.zip"), "--key", str(ledger.signer.key)]) == 1
    assert "gone.zip" in capsys.readouterr().out


@settings(derandomize=True, max_examples=200, deadline=None)
@given(where=st.integers(0), length=st.integers(0, 4), junk=st.binary(max_size=4))
def test_a_damaged_export_passes_only_if_it_says_the_same(
    ledger, export, verify, damage, where, length, junk
):
    def said(data):
        return [json.loads(line) for line in data.splitlines() if line.strip()]

    data = export(ledger.entries)
    bad = damage(data, where, length, junk)
    assert verify(bad) == 1 or said(bad) == said(data)


def test_checking_needs_no_django():
    script = "import sys, ledger.proofs.command; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
