"""What a released version stored must open, whole, in every later one.

Each archive here was made by `python -m tests.formats.make NAME` from the demo's invented data, and is never
changed. Its keyring protects nothing else.
"""

import json
import tarfile
from pathlib import Path

import pytest

from tests.formats.make import EVERYTHING, TENANT
from tests.support.stack import Stack


@pytest.fixture(
    scope="module", params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name
)
def released(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    with Stack(folder) as stack:
        yield stack


def test_the_data_folder_verifies_and_every_record_opens_as_it_did(released):
    released.run("verify_ledger")
    expected = json.loads((released.folder / "records.json").read_text())
    assert len(expected) > 50
    assert json.loads(released.shell(EVERYTHING)) == expected


def test_its_anchors_can_be_extended_under_the_same_key(released):
    released.api(TENANT)
    assert (released.folder / "verifier.key").read_text() in released.run("checkpoint").stdout
    released.run("verify_ledger")


@pytest.mark.parametrize("evidence", ["erasure.zip", "review.zip", "ledger.jsonl"])
def test_its_evidence_verifies_offline(released, evidence):
    key = (released.folder / "verifier.key").read_text()
    assert released.run("verify", evidence, "--key", key, check=False).returncode == 0


def test_its_export_imports(released, tmp_path):
    export = released.folder / "memories.jsonl"
    rows = sum('"memory_id"' in line for line in export.read_text().splitlines())
    with Stack(tmp_path) as empty:
        assert f"Imported {rows} " in empty.run("import", export, "--tenant", "later").stdout
