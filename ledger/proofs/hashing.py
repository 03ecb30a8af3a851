"""The two formulas that the chain rests on."""

import hashlib

GENESIS = "0" * 64
MAX_ENTRY_BYTES = 65_535  # the most that a C2SP entry bundle can carry
_INNER_PAD, _OUTER_PAD = (bytes(byte ^ pad for byte in range(256)) for pad in (0x36, 0x5C))


def hashed_text(prev: str, content: str, ts: str) -> bytes:
    """The bytes behind an entry's hash, which are also its leaf in the Merkle tree."""
    return f"{prev}|{content}|{ts}".encode()


def entry_hash(prev: str, content: str, ts: str) -> str:
    return hashlib.sha256(hashed_text(prev, content, ts)).hexdigest()


def commitment(salt: bytes, payload: bytes) -> str:
    """Binds an entry to sealed bytes. Once the salt is destroyed, no guess can be tested against it.

    This is HMAC-SHA-256 (RFC 2104), spelt out because `hmac` takes twice as long for each new key.
    """
    key = (hashlib.sha256(salt).digest() if len(salt) > 64 else salt).ljust(64, b"\0")
    inner = hashlib.sha256(key.translate(_INNER_PAD) + payload).digest()
    return hashlib.sha256(key.translate(_OUTER_PAD) + inner).hexdigest()
