"""Checks a ledger export: JSON Lines, one entry a line, with a signed checkpoint on the last."""

from functools import partial
from typing import TextIO

from ledger.proofs.checkpoints import Checkpoint, open_checkpoint
from ledger.proofs.entries import Entry
from ledger.proofs.errors import ProofError
from ledger.proofs.hashing import GENESIS
from ledger.proofs.merkle import GrowingRoot
from ledger.proofs.notes import VerifierKey

MAX_LINE_CHARACTERS = 1 << 20


def check_export(file: TextIO, key: VerifierKey, earlier: Checkpoint | None = None) -> Checkpoint:
    """Raises unless the file holds, in order, exactly the entries that a checkpoint by this key covers.

    With an `earlier` checkpoint, the file must also start with the entries that that one covers.
    """
    tree, prev, note = GrowingRoot(), GENESIS, None
    for line in iter(partial(file.readline, MAX_LINE_CHARACTERS), ""):
        if len(line) == MAX_LINE_CHARACTERS:
            raise ProofError(f"the line of entry {tree.size} is longer than any entry can be")
        if line.strip():
            entry = _next_entry(line, tree.size, prev)
            tree.add(entry.leaf)
            prev, note = entry.hash, entry.checkpoint
            if earlier and earlier.size == tree.size and earlier.root != tree.root():
                raise ProofError(f"the first {earlier.size} entries are not those of the earlier checkpoint")
    if note is None:
        raise ProofError(f"the export was cut: it ends after {tree.size} entries with no signed checkpoint")
    checkpoint = open_checkpoint(note.encode(), [key])
    if checkpoint.size > tree.size:
        raise ProofError(f"the export was cut: it has {tree.size} entries, and {checkpoint.size} were signed")
    if checkpoint.size < tree.size:
        raise ProofError(f"the entries from {checkpoint.size} on are not covered by the signed checkpoint")
    if checkpoint.root != tree.root():
        raise ProofError("the entries are not the ones that were signed: the chain was recomputed")
    if earlier and earlier.size > tree.size:
        raise ProofError(f"the export has {tree.size} entries, and the earlier checkpoint has {earlier.size}")
    return checkpoint


def _next_entry(line: str, position: int, prev: str) -> Entry:
    try:
        entry = Entry.from_json(line)
    except ProofError as error:
        raise ProofError(f"entry {position} is broken: {error}") from None
    if entry.position != position:
        raise ProofError(f"entry {position} is missing: entry {entry.position} stands in its place")
    if entry.prev != prev:
        if position == 0:
            raise ProofError("entry 0 is broken: it names a predecessor, so it is not the first")
        raise ProofError(f"entry {position - 1} is broken: entry {position} names another predecessor")
    return entry
