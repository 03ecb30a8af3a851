"""The chain against its anchors."""

from bisect import bisect_left
from contextlib import suppress
from hashlib import sha256

from ledger import links
from ledger.anchor_storage import Shelf
from ledger.findings import Finding, broken_entry, damaged_anchors
from ledger.models.anchors import Anchor
from ledger.models.tenants import Tenant
from ledger.proofs import merkle
from ledger.proofs.checkpoints import Checkpoint
from ledger.proofs.errors import ProofError
from ledger.proofs.hashing import GENESIS, hashed_text
from ledger.proofs.tiles import WIDTH, Tree


def remembered(tenant: Tenant, shelf: Shelf) -> Checkpoint | None:
    """The database's copy of the last checkpoint. Read it before the storage's, which is written first."""
    for note in Anchor.objects.filter(tenant=tenant).values_list("checkpoint", flat=True):
        with suppress(ProofError):
            return shelf.open(note.encode())
    return None


def lost_checkpoint(earlier: Checkpoint) -> Finding:
    return damaged_anchors(
        f"the checkpoint of {earlier.size} entries was removed or replaced by an older one"
    )


def check_extends(checkpoint: Checkpoint, tree: Tree, earlier: Checkpoint) -> None:
    if 0 < earlier.size <= checkpoint.size:
        proof = merkle.prove_consistency(earlier.size, checkpoint.size, tree.subtree)
        with suppress(ProofError):
            return merkle.check_consistency(
                earlier.size, earlier.root, checkpoint.size, checkpoint.root, proof
            )
    if earlier.size:
        raise ProofError(
            f"it does not extend the checkpoint of {earlier.size} entries that was signed before"
        )


def last_hash(tree: Tree) -> str:
    return sha256(next(tree.leaves(tree.size - 1, tree.size))).hexdigest() if tree.size else GENESIS


def first_difference(tenant: Tenant, tree: Tree, sound: int) -> Finding | None:
    """The first of the chain's first `sound` entries that differs from its anchor.

    Each entry names the hash of the one before, so one that matches its anchor vouches for all before it,
    and the first that does not can be found by halving.
    """

    def differs(position: int) -> bool:
        found = links.fetch(f"SELECT prev, content, ts {links.STRETCH}", [tenant.pk, position, position + 1])
        return not found or merkle.leaf_hash(hashed_text(*found[0])) != tree.leaf_hash(position)

    shared = min(sound, tree.size)
    if shared and differs(shared - 1):
        position = bisect_left(range(shared), True, key=differs)
        return broken_entry(position, "is not the one that was anchored: it was changed, and hashed again")
    return None


def cut(position: int, anchored: int) -> Finding:
    return broken_entry(
        position, f"is missing: {anchored} entries were anchored, so the ledger's end was cut off"
    )


def foreign(tenant: Tenant) -> Finding | None:
    """A tenant's reference names its anchors, so changing it must not start a fresh history."""
    first = links.fetch(f"SELECT content {links.STRETCH}", [tenant.pk, 0, 1])
    if first and f'"target":"{tenant.ref}"' in str(first[0][0]):
        return None
    return broken_entry(0, "is not the entry that created this tenant" if first else "is missing")


def quick_departure(tenant: Tenant, tree: Tree) -> Finding | None:
    """Why the chain cannot be anchored further, judging by its last anchored entry alone."""
    if tree.size == 0:
        return foreign(tenant)
    if links.hash_before(tenant.pk, tree.size) == last_hash(tree):
        return None
    length = links.length(tenant.pk)
    return first_difference(tenant, tree, length) or (cut(length, tree.size) if length < tree.size else None)


def check_copies(tree: Tree, start: int, stop: int) -> None:
    """Raises `ProofError` unless the anchor storage still holds whole its copy of these entries."""
    for index in range(start // WIDTH, -(-min(stop, tree.size) // WIDTH)):
        tree.bundle(index)
