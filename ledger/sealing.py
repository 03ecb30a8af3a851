"""The cryptography of one record's key, and of the master keys that wrap it."""

import hashlib
import os
from functools import lru_cache

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from ledger.proofs.hashing import commitment

KEY_BYTES = 48  # 32 for AES-256, then 16 of salt
WRAPPED_BYTES = 4 + 12 + KEY_BYTES + 16  # master id, nonce, key, tag


def seal(key: bytes, identity: str, plain: bytes) -> bytes:
    """`identity` is authenticated, so sealed bytes do not open in another row or column."""
    nonce = os.urandom(12)
    return nonce + AESGCM(key[:32]).encrypt(nonce, plain, identity.encode())


def unseal(key: bytes, identity: str, sealed: bytes) -> bytes:
    """Raises cryptography's InvalidTag if anything was changed."""
    return AESGCM(key[:32]).decrypt(sealed[:12], sealed[12:], identity.encode())


def salt(key: bytes) -> bytes:
    """Can be disclosed: it opens the commitment and tells nothing of the cipher key."""
    return key[32:]


def commit(key: bytes, plain: bytes) -> str:
    return commitment(salt(key), plain)


def derive(secret: bytes, purpose: str, size: int = 32) -> bytes:
    return hashlib.blake2b(purpose.encode(), key=secret, digest_size=size).digest()


class Master:
    def __init__(self, secret: bytes) -> None:
        self.id = derive(secret, "id")[:4]
        self._cipher = AESGCM(derive(secret, "wrap"))

    def wrap(self, record: str, key: bytes) -> bytes:
        nonce = os.urandom(12)
        return self.id + nonce + self._cipher.encrypt(nonce, key, record.encode())

    def unwrap(self, record: str, wrapped: bytes) -> bytes:
        return self._cipher.decrypt(wrapped[4:16], wrapped[16:], record.encode())


@lru_cache(maxsize=2)
def masters(secrets: tuple[bytes, ...]) -> dict[bytes, Master]:
    """By id, oldest first."""
    return {master.id: master for master in map(Master, secrets)}
