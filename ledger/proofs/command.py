"""`mnemosyne verify`: checks an evidence bundle or a ledger export with no server and no database."""

import argparse
import io
from collections.abc import Sequence
from pathlib import Path

from ledger.proofs.bundles import CheckedBundle, check_bundle
from ledger.proofs.checkpoints import Checkpoint, open_checkpoint
from ledger.proofs.errors import ProofError
from ledger.proofs.exports import check_export
from ledger.proofs.notes import VerifierKey, encode64

ZIP_MAGIC = b"PK"


def main(argv: Sequence[str]) -> int:
    """`argv` holds the words after `verify`. The result is 0 only if the evidence holds."""
    parser = argparse.ArgumentParser(
        prog="mnemosyne verify", description="Check an evidence bundle or a ledger export offline."
    )
    parser.add_argument("file", type=Path, help="a bundle.zip, or a ledger export in JSON Lines")
    parser.add_argument(
        "--key",
        required=True,
        metavar="VERIFIER_KEY",
        help="the ledger's verifier key, NAME+ID+KEY, which you got separately from the file",
    )
    parser.add_argument(
        "--authority",
        type=Path,
        metavar="PEM",
        help="the time-stamp authority's root certificate, to check who issued a bundle's time-stamp",
    )
    parser.add_argument(
        "--earlier",
        type=Path,
        metavar="CHECKPOINT",
        help="a checkpoint that you kept, to check that an export's history has not been rewritten since",
    )
    parser.add_argument("--earlier-key", metavar="VERIFIER_KEY", help="its key, if that was rotated since")
    arguments = parser.parse_args(argv)
    try:
        key = VerifierKey.parse(arguments.key)
        kept = _kept(arguments.earlier, arguments.earlier_key or arguments.key) if arguments.earlier else None
        lines = _check(arguments.file, key, arguments.authority, kept)
    except ProofError as error:
        print(f"FAILED: {error}.")
        return 1
    except OSError as error:
        print(f"FAILED: cannot read {error.filename}: {error.strerror}.")
        return 1
    print(*lines, sep="\n")
    return 0


def _kept(path: Path, key: str) -> Checkpoint:
    """Read as text, so that a note typed in from paper may have any line ends."""
    typed = path.read_text("utf-8-sig", "replace").strip() + "\n"
    try:
        return open_checkpoint(typed.encode(), [VerifierKey.parse(key)])
    except ProofError as error:
        raise ProofError(f"{path.name} cannot be used: {error}") from None


def _check(path: Path, key: VerifierKey, authority: Path | None, kept: Checkpoint | None) -> list[str]:
    with path.open("rb") as file:
        if file.peek(len(ZIP_MAGIC)).startswith(ZIP_MAGIC):
            if kept:
                raise ProofError("--earlier needs a ledger export, and this is a bundle")
            bundle = check_bundle(file, key, authority.read_bytes() if authority else None)
            return _describe_bundle(bundle, authority_checked=authority is not None)
        if authority:
            raise ProofError("--authority needs a bundle, and this is not one")
        try:
            checkpoint = check_export(io.TextIOWrapper(file, encoding="utf-8-sig"), key, kept)
        except UnicodeDecodeError:
            raise ProofError("the file is neither a zip nor UTF-8 text") from None
    lines = [
        f"OK: the export holds all {checkpoint.size:,} signed entries, unchanged.",
        _describe(checkpoint),
    ]
    return [*lines, f"It starts with the {kept.size:,} entries of the earlier checkpoint."] if kept else lines


def _describe(checkpoint: Checkpoint) -> str:
    return f"Checkpoint: {checkpoint.key.name}, {checkpoint.size:,} entries, root {encode64(checkpoint.root)}"


def _describe_bundle(bundle: CheckedBundle, *, authority_checked: bool) -> list[str]:
    if not bundle.stamped_at:
        stamp = "none, so the times are the server's word"
    elif authority_checked:
        stamp = f"{bundle.stamped_at.isoformat()}, signed by the given authority"
    else:
        stamp = f"says {bundle.stamped_at.isoformat()}; who issued it was NOT checked (pass --authority)"
    return [
        f"OK: all {bundle.files:,} files of the bundle are as they were signed.",
        f"Report: its hash is in entry {bundle.report_entry.position}, dated {bundle.report_entry.ts}",
        f"Entries proved to be in the ledger: {bundle.entries:,}",
        f"Disclosed texts that match their entries: {bundle.disclosures:,}",
        _describe(bundle.checkpoint),
        f"Time-stamp: {stamp}",
    ]
