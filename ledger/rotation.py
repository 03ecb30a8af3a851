"""Replacing the master key and the signing key while the product serves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout
from msgspec.structs import replace

from ledger import anchors, chain, keyring, sql, vault
from ledger.actions import Action
from ledger.actors import Actor
from ledger.errors import Conflict
from ledger.models.tenants import Tenant
from ledger.recovery import backups
from ledger.sql import VAULT

STEP = 2_000


def rotate_master(progress: Callable[[int], None] = lambda done: None) -> int:
    """Wrap every key under a new master key, and return how many were rewrapped.

    While an older master key is in the keyring, this carries on with that rotation and starts no other.
    """
    with _keyring_to_ourselves() as keys:
        if len(keys.master) == 1:
            keyring.save(
                replace(keys, master=(*keys.master, keyring.new_key())), keyring.location(), replace=True
            )
        done = _rewrap(progress)
    _record("master", "rewrapped")
    return done


def retire_old_master() -> None:
    """Destroy the older master key, and with it the erased keys that dead pages and old backups still hold."""
    with _keyring_to_ourselves() as keys:
        if len(keys.master) == 1:
            raise Conflict("There is no older master key. Start with `mnemosyne rotate master`.")
        if not backups.verified_under_current_master():
            raise Conflict(
                "No backup under the new master key has been verified, and the older backups die with the old key. "
                "Finish `mnemosyne rotate master`, then make and verify a backup."
            )
        _rewrap(lambda done: None)  # a write that was under way when the rotation began used the old key
        keyring.save(replace(keys, master=keys.master[-1:]), keyring.location(), replace=True)
    _record("master", "retired")


def rotate_signing() -> None:
    """The earlier signing keys stay in the keyring, to check the checkpoints that they signed."""
    with _keyring_to_ourselves() as keys:
        keyring.save(
            replace(keys, signing=(*keys.signing, keyring.new_key())), keyring.location(), replace=True
        )
    _record("signing", "replaced")
    anchors.publish_all()


def _rewrap(progress: Callable[[int], None]) -> int:
    master, done = vault.current_master(), 0
    for table, identity in vault.WRAPPED_TABLES.items():
        query = f"SELECT id, {identity}, wrapped FROM {table} WHERE id > %s ORDER BY id LIMIT {STEP}"
        last = 0
        while rows := sql.fetch(query, [last], using=VAULT):
            last = rows[-1][0]
            changes = [
                (master.wrap(name, key), id, wrapped)
                for id, name, wrapped in rows
                if not wrapped.startswith(master.id)
                for key in vault.unwrap([(name, wrapped)]).values()
            ]
            # Comparing with the old bytes leaves destroyed a key that was destroyed since it was read.
            statement = f"UPDATE {table} SET wrapped = %s WHERE id = %s AND wrapped = %s"
            sql.execute_many(statement, changes, using=VAULT)
            done += len(changes)
            progress(done)
    vault.purge_journal()
    return done


def _record(secret: str, step: str) -> None:
    for tenant in Tenant.objects.all():
        chain.append(
            Action.SECRET_ROTATED, tenant.ref, actor=Actor.command_line(tenant.pk), secret=secret, step=step
        )


@contextmanager
def _keyring_to_ourselves() -> Iterator[keyring.Keyring]:
    try:
        with FileLock(keyring.location().with_suffix(".lock"), blocking=False):
            yield keyring.current()
    except Timeout:
        raise Conflict("Another rotation is running.") from None
