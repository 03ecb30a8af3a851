"""The evidence bundle: a zip of a report and all that is needed to check it offline."""

import io
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec

from ledger.proofs.checkpoints import Checkpoint, check_proof, open_checkpoint, write_proof
from ledger.proofs.entries import Entry
from ledger.proofs.errors import ProofError
from ledger.proofs.hashing import commitment
from ledger.proofs.notes import Signer, VerifierKey, open_note
from ledger.proofs.timestamps import check_stamp

MAX_FILES = 250_000
MAX_UNPACKED_BYTES = 1 << 30
MAX_MANIFEST_BYTES = 1 << 26  # the one file that must be read whole before any signature is checked
FORMAT = "mnemosyne-bundle@v1"
MANIFEST, REPORT, CHECKPOINT, STAMP = "manifest", "report.json", "checkpoint", "checkpoint.tsr"

_HEADING = re.compile(rf"{FORMAT}\nreport ([0-9]{{1,19}})\n")
_ENTRY = re.compile(r"entries/([0-9]{1,19})\.json")
_DISCLOSURE = re.compile(r"disclosures/([0-9]{1,19})-([0-9a-f]{64})\.payload")
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, OSError, RuntimeError, ValueError, zlib.error)


@dataclass(frozen=True)
class Disclosure:
    """Sealed bytes, opened for the auditor: with the salt, they give a commitment in entry `position`."""

    position: int
    payload: bytes
    salt: bytes


@dataclass(frozen=True)
class Contents:
    """What a bundle says, apart from the proofs of it."""

    report: bytes
    report_position: int
    files: Mapping[str, bytes]
    disclosures: Sequence[Disclosure] = ()


@dataclass(frozen=True)
class CheckedBundle:
    checkpoint: Checkpoint
    report_entry: Entry
    files: int
    entries: int
    disclosures: int
    stamped_at: datetime | None


def build_bundle(
    contents: Contents,
    entries: Iterable[tuple[Entry, Sequence[bytes]]],
    checkpoint: Checkpoint,
    stamp: bytes | None,
    signer: Signer,
) -> bytes:
    """Each entry comes with its inclusion proof under the checkpoint."""
    buffer, listed = io.BytesIO(), {}
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:

        def add(name: str, data: bytes) -> None:
            archive.writestr(name, data)
            listed[name] = sha256(data).hexdigest()

        for name, data in {**contents.files, REPORT: contents.report, CHECKPOINT: checkpoint.note}.items():
            add(name, data)
        if stamp:
            add(STAMP, stamp)
        for entry, path in entries:
            add(f"entries/{entry.position}.json", entry.to_json())
            add(f"entries/{entry.position}.tlog-proof", write_proof(entry.position, path, checkpoint))
        for item in dict.fromkeys(contents.disclosures):
            stem = f"disclosures/{item.position}-{commitment(item.salt, item.payload)}"
            add(f"{stem}.payload", item.payload)
            add(f"{stem}.salt", item.salt)
        lines = "".join(f"{digest}  {name}\n" for name, digest in listed.items())
        archive.writestr(MANIFEST, signer.sign(f"{FORMAT}\nreport {contents.report_position}\n{lines}"))
        _check_limits(archive)
    return buffer.getvalue()


def check_bundle(file: BinaryIO, key: VerifierKey, authority_pem: bytes | None = None) -> CheckedBundle:
    """Raises unless every file is as this key signed it, and the report and disclosures are in its ledger."""
    try:
        with ZipFile(file) as archive:
            _check_limits(archive)
            return _check_evidence(archive, key, authority_pem)
    except _DAMAGE as error:
        raise ProofError(f"the zip file is damaged ({error})") from None


def _check_limits(archive: ZipFile) -> None:
    """`zipfile` reads no more of a stored or deflated file than its declared size."""
    members = archive.infolist()
    if len(members) > MAX_FILES:
        raise ProofError(f"the bundle has more than {MAX_FILES:,} files")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise ProofError(f"the bundle unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MiB")
    if any(member.filename == MANIFEST and member.file_size > MAX_MANIFEST_BYTES for member in members):
        raise ProofError(f"the bundle's list of files is larger than {MAX_MANIFEST_BYTES >> 20} MiB")
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise ProofError("the bundle uses another compression than deflate")


def _read(archive: ZipFile, name: str) -> bytes:
    try:
        member = archive.getinfo(name)
    except KeyError:
        raise ProofError(f"{name} is missing") from None
    with archive.open(member) as file:
        return file.read(member.file_size)


def _digest(archive: ZipFile, member: ZipInfo) -> str:
    digest = sha256()
    with archive.open(member) as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def _check_manifest(archive: ZipFile, key: VerifierKey) -> tuple[int, list[str]]:
    """The position of the report's entry, and the names of the signed files."""
    text, _ = open_note(_read(archive, MANIFEST), [key], "the bundle's list of files")
    heading = _HEADING.match(text)
    if not heading:
        raise ProofError(f"the list of files is not in the format {FORMAT}")
    listed = {line[66:]: line[:64] for line in text[heading.end() :].splitlines()}
    unseen = {*listed, MANIFEST}
    for member in archive.infolist():
        name = member.filename
        if name.endswith("/") and not member.file_size:
            continue
        if name not in unseen:
            raise ProofError(f"{name!r} was added to the bundle after it was signed")
        unseen.remove(name)
        if name != MANIFEST and _digest(archive, member) != listed[name]:
            raise ProofError(f"{name} was changed after the bundle was signed")
    if unseen:
        raise ProofError(f"{min(unseen)} is missing")
    return int(heading[1]), list(listed)


def _check_evidence(archive: ZipFile, key: VerifierKey, authority_pem: bytes | None) -> CheckedBundle:
    report_position, names = _check_manifest(archive, key)
    checkpoint = open_checkpoint(_read(archive, CHECKPOINT), [key])
    positions = [int(match[1]) for match in map(_ENTRY.fullmatch, names) if match]
    for position in positions:
        _proved_entry(archive, position, checkpoint)

    report_entry = _proved_entry(archive, report_position, checkpoint)
    if _said(report_entry).report != sha256(_read(archive, REPORT)).hexdigest():
        raise ProofError(f"{REPORT} is not the report whose hash is in entry {report_position}")

    disclosures = [match for match in map(_DISCLOSURE.fullmatch, names) if match]
    for name, position_text, claimed in (match.group(0, 1, 2) for match in disclosures):
        salt = _read(archive, name.replace(".payload", ".salt"))
        entry = _proved_entry(archive, int(position_text), checkpoint)
        if (
            commitment(salt, _read(archive, name)) != claimed
            or _said(entry).record.get("commitment") != claimed
        ):
            raise ProofError(f"{name} is not what entry {entry.position} committed to")

    stamped_at = None
    if STAMP in names:
        stamped_at = check_stamp(_read(archive, STAMP), checkpoint.note, authority_pem)
    elif authority_pem is not None:
        raise ProofError("the bundle has no time-stamp to check against the authority's certificate")
    return CheckedBundle(checkpoint, report_entry, len(names), len(positions), len(disclosures), stamped_at)


def _proved_entry(archive: ZipFile, position: int, checkpoint: Checkpoint) -> Entry:
    try:
        entry = Entry.from_json(_read(archive, f"entries/{position}.json"))
        if entry.position != position:
            raise ProofError(f"its file holds entry {entry.position}")
        check_proof(_read(archive, f"entries/{position}.tlog-proof"), position, entry.leaf, checkpoint)
    except ProofError as error:
        raise ProofError(f"entry {position} is not proved: {error}") from None
    return entry


class _Said(msgspec.Struct):
    """The parts of an entry's content that a bundle relies on."""

    report: Any = None
    record: dict[str, Any] = {}


def _said(entry: Entry) -> _Said:
    return msgspec.json.decode(entry.content, type=_Said)
