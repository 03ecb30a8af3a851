"""RFC 6962 Merkle trees: roots, inclusion proofs and consistency proofs."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256

from ledger.proofs.errors import ProofError

HASH_BYTES = 32
EMPTY_ROOT = sha256().digest()

Subtree = Callable[[int, int], bytes]
"""Gives the hash of the tree over the leaves from `start` up to, but not including, `stop`."""


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def root(hashes: Sequence[bytes]) -> bytes:
    """The root over these leaf hashes. An odd hash at the end of a row moves up unchanged."""
    row = list(hashes)
    while len(row) > 1:
        row = [*map(node_hash, row[::2], row[1::2]), *row[len(row) & ~1 :]]
    return row[0] if row else EMPTY_ROOT


class GrowingRoot:
    """The root of a stream of leaves, holding one hash for each doubling of the stream."""

    def __init__(self) -> None:
        self.size = 0
        self._peaks: list[bytes] = []

    def add(self, leaf: bytes) -> None:
        peak, carry = leaf_hash(leaf), self.size
        while carry & 1:
            peak, carry = node_hash(self._peaks.pop(), peak), carry >> 1
        self._peaks.append(peak)
        self.size += 1

    def root(self) -> bytes:
        *higher, result = self._peaks or [EMPTY_ROOT]
        for peak in reversed(higher):
            result = node_hash(peak, result)
        return result


def split(start: int, stop: int) -> int:
    """Where a tree divides: its left side is the largest power of two that is smaller than the tree."""
    return start + (1 << (stop - start - 1).bit_length() - 1)


def _siblings(index: int, size: int) -> Iterator[tuple[int, int]]:
    """The leaf ranges that hang beside the path from the root down to one leaf."""
    start, stop = 0, size
    while stop - start > 1:
        middle = split(start, stop)
        if index < middle:
            yield middle, stop
            stop = middle
        else:
            yield start, middle
            start = middle


def prove_inclusion(index: int, size: int, subtree: Subtree) -> list[bytes]:
    return [subtree(*sibling) for sibling in _siblings(index, size)][::-1]


def check_inclusion(
    hashed_leaf: bytes, index: int, size: int, proof: Sequence[bytes], tree_root: bytes
) -> None:
    """Raises unless leaf number `index` of the tree with this size and root has this hash."""
    if not 0 <= index < size:
        raise ProofError(f"a tree of {size} entries has no entry {index}")
    siblings = list(_siblings(index, size))[::-1]
    _check_length(proof, len(siblings))
    result = hashed_leaf
    for (start, _), sibling in zip(siblings, proof, strict=True):
        result = node_hash(result, sibling) if index < start else node_hash(sibling, result)
    if result != tree_root:
        raise ProofError("the inclusion proof does not lead to the checkpoint's root")


def _consistency_ranges(old_size: int, size: int) -> list[tuple[int, int]]:
    """The largest subtree that ends where the old tree does, then its siblings up to the new root."""
    last = old_size - (old_size & -old_size), old_size
    above = [
        (start, stop) for start, stop in _siblings(old_size - 1, size) if not last[0] <= start < old_size
    ]
    return [last, *reversed(above)]


def prove_consistency(old_size: int, size: int, subtree: Subtree) -> list[bytes]:
    if old_size in (0, size):
        return []
    # The checker knows the old root already, so a proof never repeats it.
    return [subtree(*part) for part in _consistency_ranges(old_size, size) if part != (0, old_size)]


def check_consistency(
    old_size: int, old_root: bytes, size: int, new_root: bytes, proof: Sequence[bytes]
) -> None:
    """Raises unless the new tree starts with all the leaves of the old one."""
    if not 0 < old_size <= size:
        raise ProofError(f"a tree of {size} entries cannot extend one of {old_size}")
    (first, _), *siblings = [(0, size)] if old_size == size else _consistency_ranges(old_size, size)
    hashes = list(proof) if first else [old_root, *proof]
    _check_length(hashes, len(siblings) + 1)
    old = new = hashes[0]
    for (start, _), sibling in zip(siblings, hashes[1:], strict=True):
        if start < old_size:
            old, new = node_hash(sibling, old), node_hash(sibling, new)
        else:
            new = node_hash(new, sibling)
    if (old, new) != (old_root, new_root):
        raise ProofError("the consistency proof does not join the two roots")


def _check_length(proof: Sequence[bytes], expected: int) -> None:
    if len(proof) != expected or any(len(item) != HASH_BYTES for item in proof):
        raise ProofError("the proof has the wrong length for a tree of this size")
