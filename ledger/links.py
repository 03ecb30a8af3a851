"""Reading a stretch of the chain that may have been tampered with, and finding where it first breaks."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from django.db import OperationalError, connections

from ledger import chain, sql
from ledger.findings import Finding, broken_entry
from ledger.proofs.hashing import GENESIS
from ledger.proofs.tiles import WIDTH

BLOCK = 4 * WIDTH
BEYOND = 1 << 62  # SQLite sorts text after every number, so this bound also keeps out a position that is text
STRETCH = "FROM ledger_entry WHERE tenant_id = %s AND position >= %s AND position < %s ORDER BY position"

Row = tuple[int, str, str, str, str, str, str, str, str]
"""position, content, ts, prev, hash, mac, action, actor, target, as they should be. They may be anything."""


def fetch(query: str, params: Sequence[Any]) -> list[Any]:
    """`sql.fetch`, but text that is not UTF-8, which SQLite will store, is a wrong value and not an error."""
    connection = connections[sql.MAIN]
    try:
        return sql.fetch(query, params)
    except OperationalError as error:
        if "Could not decode to UTF-8" not in str(error):
            raise
    connection.connection.text_factory = lambda data: data.decode(errors="replace")
    try:
        return sql.fetch(query, params)
    finally:
        connection.connection.text_factory = str


def length(tenant_id: int) -> int:
    """One more than the highest position."""
    query = f"SELECT position {STRETCH} DESC LIMIT 1"
    return next((int(last) + 1 for (last,) in sql.fetch(query, [tenant_id, 0, BEYOND])), 0)


def hash_before(tenant_id: int, position: int) -> str | None:
    """The hash that the entry at `position` must name as its `prev`."""
    if position == 0:
        return GENESIS
    return next(
        (str(hash) for (hash,) in fetch(f"SELECT hash {STRETCH}", [tenant_id, position - 1, position])), None
    )


def blocks(start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Stretches that fit in memory and end where tiles do."""
    while start < stop:
        yield start, (start := min(start - start % BLOCK + BLOCK, stop))


def rows(tenant_id: int, start: int, stop: int) -> list[Row]:
    columns = "position, content, ts, prev, hash, mac, action, actor, target"
    return fetch(f"SELECT {columns} {STRETCH}", [tenant_id, start, stop])


def walk(
    tenant_id: int, block: Sequence[Row], start: int, stop: int, prev: str | None
) -> tuple[list[bytes], Finding | None]:
    """The leaves of the entries that this server wrote, in this order, after `prev`; then what stopped it."""
    mac_of = chain.authenticator(tenant_id)
    leaves: list[bytes] = []
    for expected, (position, content, ts, named, hash, mac, _, _, _) in enumerate(block, start):
        leaf = f"{named}|{content}|{ts}".encode()
        if position != expected:
            if position == expected - 1:
                return leaves, broken_entry(position, "has a second row, which was inserted")
            return leaves, broken_entry(expected, "is missing")
        if sha256(leaf).hexdigest() != hash:
            return leaves, broken_entry(position, "was changed: its hash does not match what it says")
        if mac_of(position, hash) != mac:
            return leaves, broken_entry(position, "was not written there by this server: its seal is wrong")
        if named != prev:
            return leaves, broken_entry(position, "does not follow the entry before it")
        leaves.append(leaf)
        prev = hash
    return leaves, broken_entry(start + len(block), "is missing") if start + len(block) < stop else None


def screen(tenant_id: int, start: int, stop: int, prev: str | None) -> str | None:
    """The last hash if positions, hashes and links all hold. Otherwise None, and `walk` can say why.

    It recomputes every hash, as `walk` does, but fetches each column as one string, which halves the time.
    """
    join = "string_agg" if connections[sql.MAIN].vendor == "postgresql" else "group_concat"
    columns = ("CAST(position AS text)", "prev || '|' || content || '|' || ts", "prev", "hash")
    joined = ", ".join(f"{join}(coalesce({column}, ''), '\n')" for column in columns)
    query = f"SELECT {joined} FROM (SELECT position, content, ts, prev, hash {STRETCH}) AS block"
    [(positions, leaves, prevs, hashes)] = fetch(query, [tenant_id, start, stop])
    sound = (
        positions == "\n".join(map(str, range(start, stop)))
        and hashes.count("\n") == stop - start - 1
        and f"{prev}\n{hashes}" == f"{prevs}\n{hashes[-64:]}"
        and b"".join([sha256(leaf).digest() for leaf in leaves.encode().split(b"\n")]).hex("\n", 32) == hashes
    )
    return hashes[-64:] if sound else None
