import json
from base64 import b64decode
from hashlib import sha256

import pytest

from ledger.proofs import merkle
from ledger.proofs.errors import ProofError

LEAVES = [bytes([number]) for number in range(20)]
HASHES = [merkle.leaf_hash(leaf) for leaf in LEAVES]


def subtree(start, stop):
    return merkle.root(HASHES[start:stop])


def spoiled(proof):
    """The proof with one bit flipped in each hash in turn, then too long, then too short."""
    for index, item in enumerate(proof):
        yield [*proof[:index], bytes([item[0] ^ 1]) + item[1:], *proof[index + 1 :]]
    yield [*proof, bytes(32)]
    if proof:
        yield proof[:-1]


def published(shared_data, kind):
    cases = [json.loads(path.read_text()) for path in (shared_data / "merkle").glob(f"{kind}-*.json")]
    assert len(cases) == 5
    return [(case, [b64decode(item) for item in case["proof"] or []]) for case in cases]


def test_the_published_inclusion_proofs_verify(shared_data):
    for case, proof in published(shared_data, "inclusion"):
        claim = b64decode(case["leafHash"]), case["leafIdx"], case["treeSize"]
        merkle.check_inclusion(*claim, proof, b64decode(case["root"]))
        for bad in spoiled(proof):
            with pytest.raises(ProofError):
                merkle.check_inclusion(*claim, bad, b64decode(case["root"]))


def test_the_published_consistency_proofs_verify(shared_data):
    for case, proof in published(shared_data, "consistency"):
        claim = case["size1"], b64decode(case["root1"]), case["size2"], b64decode(case["root2"])
        merkle.check_consistency(*claim, proof)
        for bad in spoiled(proof):
            with pytest.raises(ProofError):
                merkle.check_consistency(*claim, bad)


def test_roots_follow_the_recursive_definition():
    def defined(leaves):
        if len(leaves) < 2:
            return sha256(b"\x00" + leaves[0] if leaves else b"").digest()
        half = max(power for power in (1, 2, 4, 8, 16) if power < len(leaves))
        return sha256(b"\x01" + defined(leaves[:half]) + defined(leaves[half:])).digest()

    growing = merkle.GrowingRoot()
    for size, leaf in enumerate(LEAVES):
        assert subtree(0, size) == growing.root() == defined(LEAVES[:size])
        growing.add(leaf)


def test_every_inclusion_proof_holds_for_its_own_leaf_only():
    for size in range(1, len(LEAVES)):
        for index in range(size):
            proof = merkle.prove_inclusion(index, size, subtree)
            merkle.check_inclusion(HASHES[index], index, size, proof, subtree(0, size))
            for claimed, bad in [(index + 1, proof), *((index, bad) for bad in spoiled(proof))]:
                with pytest.raises(ProofError):
                    merkle.check_inclusion(HASHES[index], claimed, size, bad, subtree(0, size))


def test_every_consistency_proof_holds_for_its_own_roots_only():
    for size in range(1, len(LEAVES)):
        for old in range(1, size + 1):
            proof = merkle.prove_consistency(old, size, subtree)
            merkle.check_consistency(old, subtree(0, old), size, subtree(0, size), proof)
            for old_root, bad in [(bytes(32), proof), *((subtree(0, old), bad) for bad in spoiled(proof))]:
                with pytest.raises(ProofError):
                    merkle.check_consistency(old, old_root, size, subtree(0, size), bad)
