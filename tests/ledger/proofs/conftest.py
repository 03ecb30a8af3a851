import pytest

from ledger.proofs import merkle
from ledger.proofs.checkpoints import sign_checkpoint
from ledger.proofs.entries import Entry
from ledger.proofs.hashing import GENESIS, hashed_text
from ledger.proofs.notes import Signer


class SmallLedger:
    """A chain and its checkpoint, made with no database."""

    signer = Signer("mnemosyne/clinic", bytes(32))
    other_signer = Signer("mnemosyne/clinic", bytes(range(32)))

    def __init__(self, contents):
        self.entries = []
        for position, content in enumerate(contents):
            prev = self.entries[-1].hash if position else GENESIS
            leaf = hashed_text(prev, content, "2026-03-11T14:22:00.000000Z")
            self.entries.append(Entry.from_leaf(position, leaf))
        self.hashes = [merkle.leaf_hash(entry.leaf) for entry in self.entries]
        self.checkpoint = sign_checkpoint(len(self.entries), merkle.root(self.hashes), self.signer)

    def proof(self, position):
        return merkle.prove_inclusion(position, len(self.hashes), lambda a, b: merkle.root(self.hashes[a:b]))


@pytest.fixture(scope="session")
def small_ledger():
    return SmallLedger


@pytest.fixture(scope="session")
def damage():
    """Overwrites a few bytes at one place."""

    def damaged(data, where, length, junk):
        start = where % len(data)
        return data[:start] + junk + data[start + length :]

    return damaged
