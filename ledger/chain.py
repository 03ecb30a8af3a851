"""Appending to a tenant's chain."""

import hashlib
import hmac
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from django.db import connections, transaction
from django.utils import timezone

from ledger import ids, keyring, sql
from ledger.actions import Action
from ledger.actors import Actor
from ledger.errors import TooLarge
from ledger.models.entries import Entry
from ledger.proofs.hashing import GENESIS, MAX_ENTRY_BYTES, entry_hash, hashed_text

FORMAT = 1
LAST = "FROM ledger_entry WHERE tenant_id = %s ORDER BY position DESC LIMIT 1"

Authenticator = Callable[[int, str], str]
Head = tuple[int, str]

_locked: ContextVar[int | None] = ContextVar("locked", default=None)
canonical = msgspec.json.Encoder(order="sorted").encode


class Row(NamedTuple):
    """An entry's columns."""

    tenant_id: int
    position: int
    content: str
    ts: str
    prev: str
    hash: str
    mac: str
    action: str
    actor: str
    target: str


@contextmanager
def writing(tenant_id: int) -> Iterator[None]:
    """A transaction that has the tenant to itself: what it reads stays true until it commits.

    SQLite gives this through BEGIN IMMEDIATE, for all tenants at once. Keep slow work outside.
    """
    with transaction.atomic(savepoint=False):
        if connections[sql.MAIN].vendor != "postgresql" or _locked.get() == tenant_id:
            yield
            return
        sql.fetch("SELECT pg_advisory_xact_lock(%s)", [tenant_id])
        outer = _locked.set(tenant_id)
        try:
            yield
        finally:
            _locked.reset(outer)


def head(tenant_id: int) -> Head:
    """The next free position, and the hash that an entry there must name as `prev`."""
    last = sql.fetch(f"SELECT position, hash {LAST}", [tenant_id])
    return (last[0][0] + 1, last[0][1]) if last else (0, GENESIS)


def authenticator(tenant_id: int) -> Authenticator:
    """Gives the MAC of an entry from its position and hash."""
    keyed = hashlib.blake2b(b"%d|" % tenant_id, key=keyring.current().mac, digest_size=16)

    def mac(position: int, hash: str) -> str:
        state = keyed.copy()
        state.update(f"{position}|{hash}".encode())
        return state.hexdigest()

    return mac


def is_authentic(entry: Entry) -> bool:
    """Whether this server wrote this content at this position. It says nothing of the look-up columns."""
    expected = authenticator(entry.tenant_id)(entry.position, entry_hash(entry.prev, entry.content, entry.ts))
    return hmac.compare_digest(expected.encode(), str(entry.mac).encode())


def append(action: Action, target: str, *, actor: Actor, **details: Any) -> int:
    """Record one event and return its position. `details` holds ids, numbers and commitments only."""
    with writing(actor.tenant_id):
        return append_many(action, [{**details, "target": target}], actor=actor)


def append_many(action: Action, events: Sequence[dict[str, Any]], *, actor: Actor) -> int:
    """Inside `writing`: one entry per event, each of which names its `target`. Returns the first position."""
    after = head(actor.tenant_id)
    insert(linked(after, action, events, actor=actor, now=timezone.now()))
    return after[0]


def linked(
    after: Head, action: Action, events: Iterable[dict[str, Any]], *, actor: Actor, now: datetime
) -> list[Row]:
    """The entries that would follow that head."""
    (first, prev), tenant_id, by = after, actor.tenant_id, actor.id
    ts, name, mac = ids.timestamp(now), action.value, authenticator(tenant_id)
    shared = {"v": FORMAT, "action": name, "actor": by}
    rows = []
    for position, event in enumerate(events, first):
        content = canonical(event | shared).decode()
        hashed = hashed_text(prev, content, ts)
        if len(hashed) > MAX_ENTRY_BYTES:
            raise TooLarge("This change is too large for one ledger entry (64 KiB).")
        hash = hashlib.sha256(hashed).hexdigest()
        rows.append(
            Row(tenant_id, position, content, ts, prev, hash, mac(position, hash), name, by, event["target"])
        )
        prev = hash
    return rows


def insert(rows: Sequence[Row]) -> None:
    sql.insert("ledger_entry", Row._fields, rows)


def appending(row: Row) -> sql.Step:
    """Appends the entry only if the one that it follows is still the last."""
    statement = f"{sql.inserting('ledger_entry', Row._fields)} AND %s = (SELECT hash {LAST})"
    # PostgreSQL reads the last entry as it was just before it took the lock. The unique position has the last word.
    return sql.Step(f"{statement} ON CONFLICT DO NOTHING", [*row, row.prev, row.tenant_id])


def entries_about(tenant_id: int, target: str) -> list[Entry]:
    return list(Entry.objects.filter(tenant_id=tenant_id, target=target).order_by("position"))


def genuine_about(tenant_id: int, target: str) -> list[Entry]:
    """Those that this server wrote, and whose content names the target that they are filed under."""
    genuine = filter(is_authentic, entries_about(tenant_id, target))
    return [entry for entry in genuine if entry.data["target"] == target]
