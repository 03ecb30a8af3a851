"""Making, fetching and destroying the keys of records, and looking up subjects by name."""

import os
import time
from collections.abc import Iterable, Sequence

from cryptography.exceptions import InvalidTag
from django.db import connections, transaction

from ledger import keyring, sealing, sql
from ledger.errors import Unavailable
from ledger.sealing import KEY_BYTES, WRAPPED_BYTES, Master
from ledger.sql import VAULT

DESTROYED = bytes(WRAPPED_BYTES)
PURGE_SECONDS = 20


def masters() -> dict[bytes, Master]:
    return sealing.masters(keyring.current().master)


def current_master() -> Master:
    return next(reversed(masters().values()))


def create_keys(tenant_id: int, subjects: dict[str, str]) -> dict[str, bytes]:
    """A key for each record, given its subject. They are durable on return, before any row needs them."""
    noise, wrap = os.urandom(KEY_BYTES * len(subjects)), current_master().wrap
    made = {record: noise[at * KEY_BYTES : (at + 1) * KEY_BYTES] for at, record in enumerate(subjects)}
    rows = [(record, tenant_id, subjects[record], wrap(record, key)) for record, key in made.items()]
    sql.insert("ledger_vaultkey", ("record", "tenant_id", "subject", "wrapped"), rows, using=VAULT)
    return made


def keys(records: Sequence[str]) -> dict[str, bytes]:
    """The live keys among those of these records."""
    rows = sql.fetch_in(
        "SELECT record, wrapped FROM ledger_vaultkey WHERE record IN ({})", records, using=VAULT
    )
    known, found = masters(), {}
    for record, wrapped in rows:
        if master := known.get(wrapped[:4]):
            try:
                found[record] = master.unwrap(record, wrapped)
            except (InvalidTag, ValueError):
                continue  # damaged: it must not block the others, and verification reports it
    return found


def destroy(records: Sequence[str], subjects: Sequence[str] = ()) -> None:
    """Destroy the keys of these records, and every key and name of these subjects, orphans included."""
    with transaction.atomic(VAULT):
        for column, values in (("record", records), ("subject", subjects)):
            statement = f"UPDATE ledger_vaultkey SET wrapped = %s WHERE {column} IN ({{}})"
            sql.execute_in(statement, values, DESTROYED, using=VAULT)
        statement = "UPDATE ledger_vaultname SET digest = %s, bucket = '----' WHERE subject IN ({})"
        sql.execute_in(statement, subjects, bytes(32), using=VAULT)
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
    master = current_master()
    digests = {subject: master.name_digest(tenant_id, name) for name, subject in subjects.items()}
    rows = [(subject, tenant_id, digest[:2].hex(), digest) for subject, digest in digests.items()]
    sql.insert("ledger_vaultname", ("subject", "tenant_id", "bucket", "digest"), rows, using=VAULT)


def look_up(tenant_id: int, names: Iterable[str]) -> dict[str, str]:
    """The newest reference given to each of these subject ids, if any."""
    known = masters().values()
    wanted = {master.name_digest(tenant_id, name): name for name in names for master in known}
    rows = sql.fetch_in(
        "SELECT id, digest, subject FROM ledger_vaultname WHERE tenant_id = %s AND bucket IN ({})",
        list({digest[:2].hex() for digest in wanted}),
        tenant_id,
        using=VAULT,
    )
    return {wanted[digest]: subject for _, digest, subject in sorted(rows) if digest in wanted}
