import io
import zipfile
from dataclasses import replace
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.proofs import bundles
from ledger.proofs.bundles import Contents, Disclosure, build_bundle, check_bundle
from ledger.proofs.errors import ProofError
from ledger.proofs.hashing import commitment

REPORT = b'{"outcome":"erased"}'
DISCLOSURE = Disclosure(1, b'{"text":"Takes lithium"}', b"salt")
CONTENTS = Contents(REPORT, 3, {"report.pdf": b"%PDF-1.7"}, [DISCLOSURE])


@pytest.fixture(scope="module")
def ledger(small_ledger):
    sealed = commitment(DISCLOSURE.salt, DISCLOSURE.payload)
    return small_ledger(
        [
            "{}",
            f'{{"record":{{"commitment":"{sealed}"}}}}',
            "{}",
            f'{{"report":"{sha256(REPORT).hexdigest()}"}}',
        ]
    )


def build(ledger, contents=CONTENTS, proof_of=lambda position: position):
    entries = [(ledger.entries[position], ledger.proof(proof_of(position))) for position in (1, 2, 3)]
    return build_bundle(contents, entries, ledger.checkpoint, None, ledger.signer)


def check(ledger, data):
    return check_bundle(io.BytesIO(data), ledger.signer.key)


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(pairs, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in pairs:
            archive.writestr(name, data)
    return buffer.getvalue()


def test_a_bundle_verifies_also_when_zipped_again(ledger):
    data = build(ledger)
    for saved in (data, zipped([("entries/", b""), *reversed(unzipped(data).items())], zipfile.ZIP_STORED)):
        checked = check(ledger, saved)
        assert (checked.entries, checked.disclosures, checked.report_entry.position) == (3, 1, 3)


def test_changing_or_removing_any_file_is_named(ledger):
    files = unzipped(build(ledger))
    for name, data in files.items():
        with pytest.raises(
            ProofError, match="list of files" if name == "manifest" else f"{name} was changed"
        ):
            check(ledger, zipped((files | {name: b"x" + data}).items()))
        with pytest.raises(ProofError, match=f"{name} is missing"):
            check(ledger, zipped(pair for pair in files.items() if pair[0] != name))


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("name", ["letter.pdf", "report.pdf", "manifest"])
def test_an_added_file_is_named_even_under_a_name_already_there(ledger, name):
    with pytest.raises(ProofError, match="was added"):
        check(ledger, zipped([(name, b"%PDF-1.7"), *unzipped(build(ledger)).items()]))


def test_another_key_fails(ledger):
    with pytest.raises(ProofError, match="not signed by this key"):
        check_bundle(io.BytesIO(build(ledger)), ledger.other_signer.key)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"report": b"{}"}, "not the report whose hash is in entry 3"),
        ({"report_position": 0}, "entry 0 is not proved"),
        ({"disclosures": [replace(DISCLOSURE, payload=b"{}")]}, "not what entry 1 committed to"),
        ({"disclosures": [replace(DISCLOSURE, position=2)]}, "not what entry 2 committed to"),
    ],
)
def test_the_signer_cannot_vouch_for_what_the_ledger_lacks(ledger, change, message):
    with pytest.raises(ProofError, match=message):
        check(ledger, build(ledger, replace(CONTENTS, **change)))


def test_a_wrong_proof_fails(ledger):
    with pytest.raises(ProofError, match="entry 2 is not proved"):
        check(ledger, build(ledger, proof_of=lambda position: 0 if position == 2 else position))


def test_a_bundle_without_its_erased_disclosure_still_verifies(ledger):
    assert check(ledger, build(ledger, replace(CONTENTS, disclosures=[]))).disclosures == 0


def test_a_zip_past_the_limits_is_refused_before_it_is_unpacked(ledger, monkeypatch):
    monkeypatch.setattr(bundles, "MAX_UNPACKED_BYTES", 1 << 20)
    monkeypatch.setattr(bundles, "MAX_FILES", 20)
    with pytest.raises(ProofError, match="unpacks to more than 1 MiB"):
        check(ledger, zipped([("manifest", bytes(2 << 20))]))
    with pytest.raises(ProofError, match="more than 20 files"):
        check(ledger, zipped((str(number), b"") for number in range(21)))
    monkeypatch.setattr(bundles, "MAX_MANIFEST_BYTES", 100)
    with pytest.raises(ProofError, match="list of files is larger"):
        check(ledger, zipped([("manifest", bytes(101))]))
    with pytest.raises(ProofError, match="another compression"):
        check(ledger, zipped([("manifest", b"")], zipfile.ZIP_BZIP2))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(where=st.integers(0), length=st.integers(0, 4), junk=st.binary(max_size=4))
def test_a_damaged_zip_passes_only_if_its_files_are_the_same(ledger, damage, where, length, junk):
    data = build(ledger)
    bad = damage(data, where, length, junk)
    try:
        check(ledger, bad)
    except ProofError:
        return
    assert unzipped(bad) == unzipped(data)
