"""The secrets that are in neither database, kept in one file that every process reads."""

import os
import secrets
import tempfile
from functools import lru_cache
from pathlib import Path

import msgspec


class Keyring(msgspec.Struct, frozen=True):
    """In `master` and `signing`, the last key is the one in use."""

    django: str
    mac: bytes
    master: tuple[bytes, ...]
    signing: tuple[bytes, ...]


def new_key() -> bytes:
    return secrets.token_bytes(32)


def location() -> Path:
    return Path(os.environ["MNEMOSYNE_KEYRING"])


def current() -> Keyring:
    """The file as it is now, so that a rotation reaches running processes."""
    path = os.environ["MNEMOSYNE_KEYRING"]
    status = os.stat(path)
    return _read(path, status.st_ino, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1)
def _read(path: str, *version: int) -> Keyring:
    return msgspec.json.decode(Path(path).read_bytes(), type=Keyring)


def create(path: Path) -> None:
    """Raises FileExistsError rather than replace a keyring."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    keys = Keyring(secrets.token_urlsafe(50), new_key(), (new_key(),), (new_key(),))
    save(keys, path, replace=False)


def save(keys: Keyring, path: Path, *, replace: bool) -> None:
    """Write the whole file or none of it, and durably: data sealed under a lost key is lost."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(msgspec.json.format(msgspec.json.encode(keys)))
            draft.flush()
            os.fsync(draft.fileno())
        (os.replace if replace else os.link)(draft.name, path)
    parent = os.open(path.parent, os.O_RDONLY)
    os.fsync(parent)
    os.close(parent)
