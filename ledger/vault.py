"""Making, fetching and destroying the keys of records, and looking up subjects by name."""

import os
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager

from cryptography.exceptions import InvalidTag
from django.db import connections, transaction

from ledger import keyring, sealing, sql
from ledger.errors import Unavailable
from ledger.sealing import KEY_BYTES, WRAPPED_BYTES, Master
from ledger.sql import VAULT

DESTROYED = bytes(WRAPPED_BYTES)
PURGE_SECONDS = 20
# The tables with a `wrapped` column, each with the column that it is bound to.
WRAPPED_TABLES = {"ledger_vaultkey": "record", "ledger_vaultname": "subject"}


def masters() -> dict[bytes, Master]:
    return sealing.masters(keyring.current().master)


def current_master() -> Master:
    return next(reversed(masters().values()))


def create_keys(tenant_id: int, subjects: dict[str, str]) -> dict[str, bytes]:
    """A key for each record, given its subject. They are durable on return, before any row needs them."""
    made = draw_keys(subjects)
    with storing(tenant_id, subjects, made):
        return made


def draw_keys(records: Collection[str]) -> dict[str, bytes]:
    noise = os.urandom(KEY_BYTES * len(records))
    return {record: noise[at * KEY_BYTES : (at + 1) * KEY_BYTES] for at, record in enumerate(records)}


def storing(tenant_id: int, subjects: dict[str, str], made: dict[str, bytes]) -> AbstractContextManager[None]:
    """The keys are durable only once the block has ended, so it must commit nothing that needs them."""
    wrap, columns = current_master().wrap, ("record", "tenant_id", "subject", "wrapped")
    rows = [(record, tenant_id, subjects[record], wrap(record, key)) for record, key in made.items()]
    return sql.insert_meanwhile("ledger_vaultkey", columns, rows, using=VAULT)


def keys(records: Sequence[str]) -> dict[str, bytes]:
    """The live keys among those of these records."""
    query = "SELECT record, wrapped FROM ledger_vaultkey WHERE record IN ({})"
    return unwrap(sql.fetch_in(query, records, using=VAULT))


def unwrap(rows: Iterable[tuple[str, bytes]]) -> dict[str, bytes]:
    """A destroyed key is left out. So is a damaged one, which must not block the rest; verification reports it."""
    known, found = masters(), {}
    for record, wrapped in rows:
        if master := known.get(wrapped[:4]):
            try:
                found[record] = master.unwrap(record, wrapped)
            except (InvalidTag, ValueError):
                continue
    return found


def check_keyring() -> None:
    """With the wrong keyring, every subject would look as if nothing were held on it."""
    query = "SELECT record, wrapped FROM ledger_vaultkey WHERE wrapped != %s ORDER BY id DESC LIMIT 5"
    newest = sql.fetch(query, [DESTROYED], using=VAULT)
    if newest and not unwrap(newest):
        raise Unavailable("The keyring does not open this vault. Put back the keyring that belongs to it.")


def destroy(records: Sequence[str], subjects: Sequence[str] = ()) -> None:
    """Destroy the keys of these records, and every key and name of these subjects, orphans included."""
    statements = {
        "UPDATE ledger_vaultkey SET wrapped = %s WHERE record IN ({})": records,
        "UPDATE ledger_vaultkey SET wrapped = %s WHERE subject IN ({})": subjects,
        "UPDATE ledger_vaultname SET wrapped = %s, bucket = '----' WHERE subject IN ({})": subjects,
    }
    with transaction.atomic(VAULT):
        for statement, values in statements.items():
            sql.execute_in(statement, values, DESTROYED, using=VAULT)
    purge_journal()


def purge_journal() -> None:
    """Empty SQLite's write-ahead log, which still holds the pages as they were."""
    if connections[VAULT].vendor != "sqlite":
        return
    deadline = time.monotonic() + PURGE_SECONDS
    while sql.fetch("PRAGMA wal_checkpoint(TRUNCATE)", using=VAULT)[0][0]:
        if time.monotonic() > deadline:
            raise Unavailable(
                "The records are erased, but a long read of the vault keeps their keys in its journal. "
                "The erasure will be finished as soon as that read ends."
            )
        time.sleep(0.01)


def add_names(tenant_id: int, subjects: dict[str, str]) -> None:
    """Remember which reference each subject id has."""
    wrap = current_master().wrap
    rows = [
        (subjects[name], tenant_id, digest[:2].hex(), wrap(subjects[name], digest))
        for digest, name in _digests(tenant_id, subjects).items()
    ]
    sql.insert("ledger_vaultname", ("subject", "tenant_id", "bucket", "wrapped"), rows, using=VAULT)


def look_up(tenant_id: int, names: Iterable[str]) -> dict[str, str]:
    """The newest reference given to each of these subject ids, if any."""
    wanted = _digests(tenant_id, names)
    query = (
        "SELECT subject, wrapped FROM ledger_vaultname WHERE tenant_id = %s AND bucket IN ({}) ORDER BY id"
    )
    rows = sql.fetch_in(query, list({digest[:2].hex() for digest in wanted}), tenant_id, using=VAULT)
    return {wanted[digest]: subject for subject, digest in unwrap(rows).items() if digest in wanted}


def _digests(tenant_id: int, names: Iterable[str]) -> dict[bytes, str]:
    secret = keyring.current().mac
    return {sealing.derive(secret, f"name|{tenant_id}|{name}", KEY_BYTES): name for name in names}
