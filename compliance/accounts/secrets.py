"""Keeps sign-in secrets out of the main database's bytes, under a key that is in neither database."""

import base64

from allauth.mfa.adapter import DefaultMFAAdapter
from django.core.signing import JSONSerializer

from ledger import keyring, sealing


def _key() -> bytes:
    return sealing.derive(keyring.current().mac, "sign-in")


class SealedSession(JSONSerializer):
    """A session holds the TOTP seed during set-up and a password link's token during a reset."""

    def dumps(self, obj: object) -> bytes:
        return sealing.seal(_key(), "session", super().dumps(obj))

    def loads(self, data: bytes) -> object:
        return super().loads(sealing.unseal(_key(), "session", data))


class SealedAuthenticators(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return base64.b64encode(sealing.seal(_key(), "authenticator", text.encode())).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return sealing.unseal(_key(), "authenticator", base64.b64decode(encrypted_text)).decode()
