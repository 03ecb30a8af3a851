"""Signed notes with Ed25519 keys, as c2sp.org/signed-note defines them."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ledger.proofs.errors import ProofError

ED25519 = b"\x01"
MAX_SIGNATURES = 100
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")
_SIGNATURE = re.compile(r"— ([^\s+]+) (\S+)")
_VERIFIER_KEY = re.compile(r"([^\s+]+)\+([0-9a-f]{8})\+(\S+)")


def encode64(data: bytes) -> str:
    return b64encode(data).decode()


def decode64(text: str, what: str) -> bytes:
    """Accepts only the one canonical spelling, so that no changed character goes unnoticed."""
    try:
        data = b64decode(text, validate=True)
    except ValueError:
        data = b""
    if encode64(data) != text:
        raise ProofError(f"{what} is not valid base64")
    return data


@dataclass(frozen=True)
class VerifierKey:
    name: str
    public: bytes

    @classmethod
    def parse(cls, text: str) -> "VerifierKey":
        parts = _VERIFIER_KEY.fullmatch(text.strip())
        if not parts:
            raise ProofError("the verifier key must be one line of the form NAME+ID+KEY")
        typed = decode64(parts[3], "the verifier key")
        key = cls(parts[1], typed[1:])
        if typed[:1] != ED25519 or len(key.public) != 32 or key.id.hex() != parts[2]:
            raise ProofError("the verifier key is mistyped: its id does not match its name and Ed25519 key")
        return key

    @property
    def id(self) -> bytes:
        return sha256(self.name.encode(errors="replace") + b"\n" + ED25519 + self.public).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{encode64(ED25519 + self.public)}"


class Signer:
    def __init__(self, name: str, seed: bytes) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(seed)
        self.key = VerifierKey(name, self._private.public_key().public_bytes_raw())

    def sign(self, text: str) -> bytes:
        """The note for a text, which must end in a newline."""
        signature = encode64(self.key.id + self._private.sign(text.encode()))
        return f"{text}\n— {self.key.name} {signature}\n".encode()


def open_note(note: bytes, keys: Iterable[VerifierKey], what: str) -> tuple[str, VerifierKey]:
    """The note's text and one of `keys` that signed it. Raises if none did, or if one of them fails."""
    try:
        whole = note.decode()
    except UnicodeDecodeError:
        raise ProofError(f"{what} is not UTF-8 text") from None
    body, _, block = whole.rpartition("\n\n")
    *lines, rest = block.split("\n", MAX_SIGNATURES)
    if not body or not lines or rest or _CONTROL.search(whole):
        raise ProofError(f"{what} is not a signed note")
    text = body + "\n"
    known = {(key.name, key.id): key for key in keys}
    signers = []
    for line in lines:
        parts = _SIGNATURE.fullmatch(line)
        if not parts:
            raise ProofError(f"{what} has a malformed signature line")
        signature = decode64(parts[2], f"a signature on {what}")
        if key := known.get((parts[1], signature[:4])):
            try:
                Ed25519PublicKey.from_public_bytes(key.public).verify(signature[4:], text.encode())
            except InvalidSignature:
                raise ProofError(f"{what} was changed after it was signed") from None
            signers.append(key)
    if not signers:
        raise ProofError(f"{what} is not signed by this key")
    return text, signers[0]
