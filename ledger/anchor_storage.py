"""One tenant's files in anchor storage, and the keys that sign its checkpoints."""

import os
import tempfile
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, storages

from ledger import keyring
from ledger.errors import Unavailable
from ledger.models.tenants import Tenant
from ledger.proofs.checkpoints import Checkpoint, open_checkpoint
from ledger.proofs.merkle import EMPTY_ROOT
from ledger.proofs.notes import Signer
from ledger.proofs.tiles import Tree, Write

CHECKPOINT = "checkpoint"
WRITERS = 8


class FolderStorage(FileSystemStorage):
    """A folder in which a file is replaced whole, and no checkpoint reaches the disk before its tiles do."""

    _unsynced: set[Path] = set()
    _syncing = threading.Lock()

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: Any) -> str:
        path, is_tile = Path(self.path(name)), "/tile/" in name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not is_tile:
            self._sync_folders()
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".")
        try:
            with open(handle, "wb") as file:
                file.write(content.read())
                file.flush()
                os.fchmod(handle, self.file_permissions_mode or 0o644)
                os.fsync(handle)
            os.replace(draft, path)
        except OSError:
            os.unlink(draft)
            raise
        with self._syncing:
            self._unsynced.update(path.parents[: name.count("/") + 1])
        if not is_tile:
            self._sync_folders()
        return name

    def _sync_folders(self) -> None:
        """Once for many tiles, since it costs as much as writing one."""
        with self._syncing:
            while self._unsynced:
                with suppress(FileNotFoundError), ExitStack() as closing:
                    folder = os.open(self._unsynced.pop(), os.O_RDONLY)
                    closing.callback(os.close, folder)
                    os.fsync(folder)


class Shelf:
    """Every method raises `Unavailable` when the storage is out of reach."""

    def __init__(self, tenant: Tenant) -> None:
        self._storage = storages["anchors"]
        self._folder = tenant.ref
        self._signers = [Signer(f"mnemosyne/{tenant.ref}", seed) for seed in keyring.current().signing]
        self.signer = self._signers[-1]

    def open(self, note: bytes) -> Checkpoint:
        """A checkpoint that today's signing key, or an earlier one, signed for this tenant."""
        return open_checkpoint(note, [signer.key for signer in self._signers])

    def checkpoint(self) -> Checkpoint | None:
        note = self.read(CHECKPOINT)
        return None if note is None else self.open(note)

    def tree(self, checkpoint: Checkpoint | None) -> Tree:
        size, root = (checkpoint.size, checkpoint.root) if checkpoint else (0, EMPTY_ROOT)
        return Tree(size, root, self.read)

    def read(self, path: str) -> bytes | None:
        with _reaching(), suppress(FileNotFoundError), self._storage.open(f"{self._folder}/{path}") as file:
            return bytes(file.read())
        return None

    def write(self, path: str, data: bytes) -> None:
        name = f"{self._folder}/{path}"
        with _reaching():
            saved = self._storage.save(name, ContentFile(data))
        if saved != name:
            raise Unavailable("The anchor storage renames a file that exists. Set it to overwrite files.")

    @contextmanager
    def writing_several(self) -> Iterator[Write]:
        """Gives a `write` that overlaps its waits for the disk or the network. All is written on leaving."""
        pending: deque[Future[None]] = deque()

        def write(path: str, data: bytes) -> None:
            pending.append(pool.submit(self.write, path, data))
            if len(pending) > 2 * WRITERS:
                pending.popleft().result()

        with ThreadPoolExecutor(WRITERS) as pool:
            yield write
        for written in pending:
            written.result()

    def discard(self, folder: str) -> None:
        """Only saves space, so a storage that forbids deleting is no trouble."""
        with suppress(Unavailable), _reaching():
            for name in self._storage.listdir(f"{self._folder}/{folder}")[1]:
                self._storage.delete(f"{self._folder}/{folder}/{name}")
            self._storage.delete(f"{self._folder}/{folder}")


def is_local() -> bool:
    return isinstance(storages["anchors"], FileSystemStorage)


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each storage backend has errors of its own
        raise Unavailable(f"The anchor storage is out of reach ({type(error).__name__}).") from error
