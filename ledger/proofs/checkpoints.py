"""Checkpoints (c2sp.org/tlog-checkpoint), and proofs against them (c2sp.org/tlog-proof)."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ledger.proofs import merkle
from ledger.proofs.errors import ProofError
from ledger.proofs.notes import Signer, VerifierKey, decode64, encode64, open_note

_NUMBER = r"(0|[1-9][0-9]{0,18})"
_CHECKPOINT = re.compile(rf"(.+)\n{_NUMBER}\n(.{{43}}=)\n(?:.+\n)*")
_PROOF = re.compile(
    rf"c2sp\.org/tlog-proof@v1\n(?:extra .*\n)?index {_NUMBER}\n((?:.+\n){{0,64}})\n".encode()
)


@dataclass(frozen=True)
class Checkpoint:
    """A signed statement that the first `size` entries of one ledger have this Merkle root."""

    size: int
    root: bytes
    key: VerifierKey
    note: bytes


def sign_checkpoint(size: int, root: bytes, signer: Signer) -> Checkpoint:
    """The key's name is the checkpoint's origin, so a verifier key also says which ledger is meant."""
    return Checkpoint(size, root, signer.key, signer.sign(f"{signer.key.name}\n{size}\n{encode64(root)}\n"))


def open_checkpoint(note: bytes, keys: Iterable[VerifierKey]) -> Checkpoint:
    text, key = open_note(note, keys, "the checkpoint")
    parts = _CHECKPOINT.fullmatch(text)
    if not parts:
        raise ProofError("the signed note is not a checkpoint")
    if parts[1] != key.name:
        raise ProofError("the checkpoint belongs to another ledger than the key does")
    return Checkpoint(int(parts[2]), decode64(parts[3], "the checkpoint's root"), key, note)


def write_proof(index: int, path: Sequence[bytes], checkpoint: Checkpoint) -> bytes:
    lines = ["c2sp.org/tlog-proof@v1", f"index {index}", *map(encode64, path), "", ""]
    return "\n".join(lines).encode() + checkpoint.note


def check_proof(proof: bytes, index: int, leaf: bytes, checkpoint: Checkpoint) -> None:
    """Raises unless this .tlog-proof file shows `leaf` at `index` under a checkpoint already opened."""
    parts = _PROOF.match(proof)
    if not parts:
        raise ProofError("the proof is not a .tlog-proof file")
    if int(parts[1]) != index or proof[parts.end() :] != checkpoint.note:
        raise ProofError("the proof is for another entry or another checkpoint")
    path = [decode64(line.decode(errors="replace"), "a hash in the proof") for line in parts[2].split()]
    merkle.check_inclusion(merkle.leaf_hash(leaf), index, checkpoint.size, path, checkpoint.root)
