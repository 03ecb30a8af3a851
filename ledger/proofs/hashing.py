"""The two formulas that the chain rests on."""

import hashlib
import hmac

GENESIS = "0" * 64
MAX_ENTRY_BYTES = 65_535  # the most that a C2SP entry bundle can carry


def hashed_text(prev: str, content: str, ts: str) -> bytes:
    """The bytes behind an entry's hash, which are also its leaf in the Merkle tree."""
    return f"{prev}|{content}|{ts}".encode()


def entry_hash(prev: str, content: str, ts: str) -> str:
    return hashlib.sha256(hashed_text(prev, content, ts)).hexdigest()


def commitment(salt: bytes, payload: bytes) -> str:
    """Binds an entry to sealed bytes. Once the salt is destroyed, no guess can be tested against it."""
    return hmac.digest(salt, payload, "sha256").hex()
