"""Making a backup of the embedded databases, and verifying any backup."""

import hashlib
import hmac
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.db import DatabaseError, connections, transaction
from django.db.utils import ConnectionHandler
from django.utils import timezone

from ledger import anchors, chain, ids, keyring, links, sealing, sql, vault
from ledger.actions import Action
from ledger.actors import Actor
from ledger.anchor_storage import Shelf
from ledger.errors import Conflict, Refused
from ledger.findings import Finding, FindingKind
from ledger.models.anchors import Anchor
from ledger.models.entries import Entry, Tombstone
from ledger.models.tenants import Tenant
from ledger.proofs.errors import ProofError
from ledger.sql import MAIN, VAULT
from ledger.verification import anchored, stored, stretches

FILES = {VAULT: "vault.sqlite3", MAIN: "main.sqlite3"}
MANIFEST = "backup.json"

Databases = dict[str, dict[str, Any]]


class Manifest(msgspec.Struct):
    """`anchored` gives each tenant's anchored size. `seal` shows that this keyring wrote the rest."""

    made: datetime
    digests: dict[str, str]
    anchored: dict[str, int]
    masters: list[str]
    seal: str = ""

    def right_seal(self) -> str:
        unsealed = msgspec.json.encode(msgspec.structs.replace(self, seal="")).decode()
        return sealing.derive(keyring.current().mac, f"backup|{unsealed}").hex()


def make(folder: Path) -> None:
    """Copy both databases, also while serving, and verify the copy. The keyring and the anchors stay out."""
    if settings.PRODUCTION:
        raise Refused("Back up PostgreSQL with its own tools, then run `mnemosyne verify_backup`.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Conflict(f"{folder} is in use. Name a new or empty folder.")
    anchors.publish_all()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    sizes = dict(Anchor.objects.values_list("tenant__ref", "size"))
    _copy(folder)
    copies = {
        alias: {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / FILES[alias]} for alias in FILES
    }
    with _looking_at(copies):
        masters = _masters_in_use()
    manifest = Manifest(
        timezone.now(), {name: _digest(folder / name) for name in FILES.values()}, sizes, masters
    )
    manifest.seal = manifest.right_seal()
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
    verify(copies)


def read_manifest(folder: Path) -> Manifest:
    """Raises unless the backup is whole and today's keyring can open it."""
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        changed = [name for name in FILES.values() if _digest(folder / name) != manifest.digests.get(name)]
    except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refused(f"{folder} is not a whole backup: {error}.") from None
    if not hmac.compare_digest(manifest.seal.encode(), manifest.right_seal().encode()):
        raise Refused(
            f"{MANIFEST} was changed, or the backup belongs to another keyring than {keyring.location()}. "
            "Put the installation's own keyring there."
        )
    if changed:
        raise Refused(f"{changed[0]} has changed since the backup was made.")
    return manifest


def verify(copies: Databases) -> None:
    """Verify a copy of both databases in full, and record in each tenant's ledger that it holds."""
    live = _identities()
    try:
        with _looking_at(copies):
            if live & _identities():
                raise Refused("That is the live database. Restore the backup into another one.")
            found = {tenant.ref: list(_inspect(tenant)) for tenant in Tenant.objects.all()}
            masters = _masters_in_use()
    except (DatabaseError, ProofError) as error:
        raise Conflict(f"The backup could not be verified: {error}") from None
    tenants = Tenant.objects.filter(ref__in=found)
    if not tenants and Tenant.objects.exists():
        raise Conflict("The backup holds none of this installation's tenants.")
    for finding in (finding for findings in found.values() for finding in findings):
        # The vault is copied second, so it may lack a key that was erased after the main database's copy.
        if finding.kind != FindingKind.NO_KEY or not Tombstone.objects.filter(id=finding.record).exists():
            raise Conflict(f"The backup does not verify. {finding.reason}")
    backup_id, current = ids.new_id("bak"), vault.current_master().id.hex()
    for tenant in tenants:
        actor = Actor.command_line(tenant.pk)
        chain.append(Action.BACKUP_MADE, backup_id, actor=actor, masters=masters or [current])


def verified_under_current_master() -> bool:
    """Whether every tenant is in a verified backup that needs no master key but today's."""
    current = [vault.current_master().id.hex()]

    def is_backed_up(tenant: Tenant) -> bool:
        entries = Entry.objects.filter(tenant=tenant, action=Action.BACKUP_MADE).order_by("-position")
        return any(chain.is_authentic(entry) and entry.data.get("masters") == current for entry in entries)

    return all(map(is_backed_up, Tenant.objects.all()))


def _copy(folder: Path) -> None:
    with ExitStack() as stack:
        sources = {alias: sqlite3.connect(connections[alias].settings_dict["NAME"]) for alias in FILES}
        with transaction.atomic():  # holds off writers for an instant, so that the two snapshots agree
            for source in sources.values():
                stack.callback(source.close)
                source.execute("BEGIN")
                source.execute("SELECT count(*) FROM sqlite_master").fetchall()
        for alias, source in sources.items():  # the vault first: an erasure has to wait for its readers
            with closing(source), closing(sqlite3.connect(folder / FILES[alias])) as target:
                source.backup(target)
                target.execute("PRAGMA journal_mode=DELETE")


def _inspect(tenant: Tenant) -> Iterator[Finding]:
    length, shelf = links.length(tenant.pk), Shelf(tenant)
    for finding in stretches.check_everything(tenant.pk, 0, length):
        yield finding
        if finding.kind != FindingKind.NO_KEY:
            return
    yield from stored.check_strays(tenant.pk)
    tree = shelf.tree(shelf.checkpoint())
    # A backup may end before the anchors do.
    if departure := anchored.foreign(tenant) or anchored.first_difference(tenant, tree, length):
        yield departure


def _identities() -> set[Any]:
    """Which PostgreSQL databases this thread is connected to, however their addresses are spelt."""
    query = "SELECT pg_postmaster_start_time(), current_database()::text"
    return {sql.fetch(query, using=alias)[0] for alias in FILES if connections[alias].vendor == "postgresql"}


def _masters_in_use() -> list[str]:
    query = "SELECT DISTINCT substr(wrapped, 1, 4) FROM {} WHERE wrapped <> %s"
    found = [sql.fetch(query.format(table), [vault.DESTROYED], using=VAULT) for table in vault.WRAPPED_TABLES]
    return sorted({bytes(id).hex() for rows in found for (id,) in rows})


@contextmanager
def _looking_at(copies: Databases) -> Iterator[None]:
    """Points this thread's two connections at the copies, so that the usual checks read those."""
    others, live = ConnectionHandler(copies), {alias: connections[alias] for alias in copies}
    try:
        for alias in copies:
            connections[alias] = others[alias]
        yield
    finally:
        others.close_all()
        for alias, connection in live.items():
            connections[alias] = connection


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
