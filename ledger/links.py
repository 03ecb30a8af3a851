"""Reading a stretch of the chain that may have been tampered with, and finding where it first breaks."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from io import BytesIO
from typing import Any

from django.db import OperationalError, connections

from ledger import chain, sql
from ledger.findings import Finding, broken_entry
from ledger.proofs.hashing import GENESIS
from ledger.proofs.tiles import WIDTH

BLOCK = 4 * WIDTH
# Both databases are up to twice as quick when joined strings are short enough for the allocator to reuse.
# With more than ten pieces to a block, PostgreSQL also keeps its plan instead of making one for each block.
PIECE = WIDTH // 4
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


def blocks(start: int, stop: int, size: int = 0) -> Iterator[tuple[int, int]]:
    """Stretches that fit in memory and end where tiles do. `size` can make them shorter than a BLOCK."""
    size = min(size or BLOCK, BLOCK)
    while start < stop:
        yield start, (start := min(start - start % size + size, stop))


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


def sound_leaves(
    tenant_id: int, start: int, stop: int, prev: str | None, *, vouched: int = 0
) -> Iterator[list[bytes] | Finding]:
    """What `walk` gives, a batch of leaves at a time, and quicker. A finding is the last thing given.

    The seals of the first `vouched` entries of the chain may go unchecked.
    """
    for (first, end), columns in _joined(tenant_id, start, stop, vouched):
        leaves, broken = _screen(tenant_id, first, end, prev, *columns), None
        if leaves is None:
            leaves, broken = walk(tenant_id, rows(tenant_id, first, end), first, end, prev)
        yield leaves
        if broken:
            yield broken
            return
        prev = sha256(leaves[-1]).hexdigest()


def _screen(
    tenant_id: int, start: int, stop: int, prev: str | None, positions: str, *columns: str
) -> list[bytes] | None:
    """The leaves, if all that `walk` checks holds. Each column comes as one string, with a line for each row."""
    texts, hashes, *seals = columns
    places = range(start, stop)
    if positions != "\n".join(map(str, places)):
        return None
    leaves = [line[:-1] for line in BytesIO(texts.encode() + b"\n")]  # `split` takes twice as long
    digests = b"".join([sha256(leaf).digest() for leaf in leaves]).hex("\n", 32)
    named = b"\n".join([leaf[:64] for leaf in leaves])
    if len(leaves) != len(places) or digests != hashes or named != f"{prev}\n{hashes}"[:-65].encode():
        return None
    if seals and seals != ["\n".join(map(chain.authenticator(tenant_id), places, hashes.split()))]:
        return None
    return leaves


def _joined(tenant_id: int, start: int, stop: int, vouched: int) -> Iterator[tuple[tuple[int, int], Any]]:
    """The bounds of each piece, with its columns for `_screen`. If rows come out of order, `walk` decides."""
    for first, end in blocks(start, stop):
        pieces, seals = list(blocks(first, end, PIECE)), end > vouched
        if connections[sql.MAIN].vendor == "postgresql":
            # The limit lets a second row show, and keeps the planner from compiling so short a query.
            piece = f"SELECT * {STRETCH % ('%s', 'start', 'stop')} LIMIT {PIECE + 1}"
            query = (
                "SELECT joined.* FROM unnest(%s::bigint[], %s::bigint[]) AS bounds (start, stop), "
                f"LATERAL (SELECT {_columns('string_agg', seals)} FROM ({piece}) AS piece) AS joined"
            )
            found = fetch(query, [*map(list, zip(*pieces, strict=True)), tenant_id])
        else:
            query = f"SELECT {_columns('group_concat', seals)} {STRETCH.removesuffix('ORDER BY position')}"
            found = [fetch(query, [tenant_id, *piece])[0] for piece in pieces]
        yield from zip(pieces, found, strict=True)


def _columns(aggregate: str, seals: bool) -> str:
    columns = ["CAST(position AS text)", "prev || '|' || content || '|' || ts", "hash", "mac"][: 3 + seals]
    return ", ".join(f"{aggregate}(coalesce({column}, ''), '\n')" for column in columns)
