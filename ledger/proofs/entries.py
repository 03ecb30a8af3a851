"""A ledger entry as it travels in an export or a bundle."""

import msgspec

from ledger.proofs.errors import ProofError
from ledger.proofs.hashing import entry_hash, hashed_text


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    position: int
    content: str
    ts: str
    prev: str
    hash: str
    checkpoint: str | None = None  # only on the last line of an export

    @classmethod
    def from_leaf(cls, position: int, leaf: bytes) -> "Entry":
        prev, _, rest = leaf.decode().partition("|")
        content, _, ts = rest.rpartition("|")
        return cls(position, content, ts, prev, entry_hash(prev, content, ts))

    @classmethod
    def from_json(cls, data: bytes | str) -> "Entry":
        """Raises unless this is an entry whose hash matches its own fields."""
        try:
            entry = _decoder.decode(data)
        except (ValueError, RecursionError) as error:
            raise ProofError(f"it is not a ledger entry ({error})") from None
        # A bar in either would let text move between fields under the same hash.
        if "|" in entry.prev + entry.ts or entry_hash(entry.prev, entry.content, entry.ts) != entry.hash:
            raise ProofError("its hash does not match its content, time and predecessor")
        return entry

    @property
    def leaf(self) -> bytes:
        return hashed_text(self.prev, self.content, self.ts)

    def to_json(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


_decoder = msgspec.json.Decoder(Entry)
