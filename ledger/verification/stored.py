"""The stored records against the entries of one stretch of the chain.

Writes go on meanwhile. A row and its entry commit together, so a row that points into the stretch must match
its entry whenever it is read; and an entry with no row must be followed by one that moved or erased the row.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any

from cryptography.exceptions import InvalidTag

from ledger import access, ids, links, records, sealing, sql, vault
from ledger.actions import TOMBSTONES, Action
from ledger.findings import MAX_FINDINGS, Finding, FindingKind
from ledger.models.sealed import Sealed
from ledger.verification.contents import Content, last_words


def check_stretch(
    tenant_id: int, start: int, contents: Sequence[Content], times: Sequence[str]
) -> Iterator[Finding]:
    """`contents` and `times` are those of the genuine entries from `start` on."""
    unclaimed = {position: said for position, said in enumerate(contents, start) if said.record}
    for model in records.sealed_models().values():
        if rows := links.fetch(_rows_query(model), [tenant_id, start, start + len(contents)]):
            yield from _check_rows(tenant_id, model, rows, unclaimed, dict(enumerate(times, start)))
    yield from _check_accounted_for(tenant_id, unclaimed)
    yield from _check_erased(
        {at: said for at, said in enumerate(contents, start) if said.action in TOMBSTONES}
    )
    yield from _check_reads(tenant_id, start, contents)


def check_strays(tenant_id: int) -> Iterator[Finding]:
    """Rows that point outside the chain, and so into no stretch."""
    tables = [(model._meta.db_table, "position") for model in records.sealed_models().values()]
    last = f"(SELECT coalesce(max(position), -1) FROM ledger_entry WHERE tenant_id = {tenant_id:d})"
    for table, column in [*tables, ("ledger_read", "sealed_in")]:
        for outside in ("< 0", f"> {last}"):
            # Without the order, PostgreSQL expects early matches and reads the whole table to find none.
            strays = f"tenant_id = %s AND {column} {outside} ORDER BY {column} LIMIT {MAX_FINDINGS}"
            query = f"SELECT id FROM {table} WHERE {strays}"
            for (id,) in links.fetch(query, [tenant_id]):
                yield _finding(id, None, f"is in the table {table}, but has no entry in the ledger")


def _finding(id: Any, position: int | None, how: str, kind: FindingKind = FindingKind.RECORD) -> Finding:
    id = str(id)[:64]
    model = records.sealed_models().get(id.partition("_")[0])
    name = str(model._meta.verbose_name).capitalize() if model else "Row"
    return Finding(kind, position, f"{name} {id} {how}.", id)


@cache
def _rows_query(model: type[Sealed]) -> str:
    columns = "".join(f', "{fact}"' for fact in model.FACTS)
    return (
        f"SELECT id, position, written, CAST(created AS text), sealed, subject{columns} FROM {model._meta.db_table} "
        "WHERE tenant_id = %s AND position >= %s AND position < %s"
    )


def _check_rows(
    tenant_id: int,
    model: type[Sealed],
    rows: Sequence[Any],
    unclaimed: dict[int, Content],
    times: dict[int, str],
) -> Iterator[Finding]:
    """Takes out of `unclaimed` each entry that has its row."""
    names, first_action = ("subject", *model.FACTS), model.CREATED.value
    blanks = ("",) * len(names)
    keys = vault.keys([str(row[0]) for row in rows])
    keyless, changed = {}, {}
    for row in rows:
        id, position, written, created, sealed = row[:5]
        said = unclaimed.get(position)
        if said is None or said.target != id:
            yield _finding(id, int(position), "was added behind the ledger's back: no entry records it")
            continue
        del unclaimed[position]
        if (recorded := tuple(map(said.record.get, names, blanks))) != row[5:]:
            wrong = " and ".join(name for name, a, b in zip(names, recorded, row[5:], strict=True) if a != b)
            yield _finding(id, position, f"has a different {wrong} from what entry {position} recorded")
        elif id not in keys:
            keyless[id] = position
        elif _commitment(keys[id], id, sealed) != said.record["commitment"]:
            yield _finding(id, position, f"does not hold the text that entry {position} committed to")
        elif written != position or said.action != first_action or _spelt(created) != times[position]:
            changed[id] = position, written, _spelt(created)
    yield from _check_first_entries(tenant_id, model, changed)
    yield from _check_keyless(tenant_id, model, keyless)


def _commitment(key: bytes, id: str, sealed: bytes) -> str | None:
    try:
        return sealing.commit(key, sealing.unseal(key, id, sealed))
    except (InvalidTag, TypeError, ValueError):
        return None


@lru_cache(maxsize=64)  # the rows of a batch share their time
def _spelt(created: str) -> str | None:
    """A row's time as an entry spells it."""
    try:
        return ids.timestamp(datetime.fromisoformat(created).replace(tzinfo=UTC))
    except (TypeError, ValueError):
        return None


def _check_first_entries(
    tenant_id: int, model: type[Sealed], rows: dict[str, tuple[int, Any, str | None]]
) -> Iterator[Finding]:
    query = "SELECT position, ts, target, action FROM ledger_entry WHERE tenant_id = %s AND position IN ({})"
    firsts = set(sql.fetch_in(query, [written for _, written, _ in rows.values()], tenant_id))
    for id, (position, written, created) in rows.items():
        if (written, created, id, model.CREATED.value) not in firsts:
            yield _finding(
                id, position, "claims another first entry, or time of writing, than the ledger has"
            )


def _check_keyless(tenant_id: int, model: type[Sealed], keyless: dict[str, int]) -> Iterator[Finding]:
    """The two databases share no snapshot, so the row may have been erased since it was read."""
    query = f"SELECT id, subject FROM {model._meta.db_table} WHERE id IN ({{}})"
    still_stored = dict(sql.fetch_in(query, list(keyless)))
    words = last_words(tenant_id, list({*still_stored, *still_stored.values()}))
    erased = {target for target, (_, said) in words.items() if said.action in TOMBSTONES}
    for id, subject in still_stored.items():
        if id not in erased and subject not in erased:
            yield _finding(
                id,
                keyless[id],
                "cannot be opened: its key is gone, and no entry erased it",
                FindingKind.NO_KEY,
            )


def _check_accounted_for(tenant_id: int, unclaimed: dict[int, Content]) -> Iterator[Finding]:
    words = last_words(tenant_id, list({said.target for said in unclaimed.values()}))
    for position, said in unclaimed.items():
        if said.target not in words or words[said.target][0] <= position:
            how = f"is not stored as entry {position} left it: its row was deleted or rolled back"
            yield _finding(said.target, position, how)


def _check_erased(tombstones: dict[int, Content]) -> Iterator[Finding]:
    erased = {said.target: position for position, said in tombstones.items()}
    # Read before the vault: a key is destroyed before its tombstone says so.
    finished = dict(
        sql.fetch_in("SELECT id, key_destroyed FROM ledger_tombstone WHERE id IN ({})", list(erased))
    )
    for prefix, model in records.sealed_models().items():
        query = f"SELECT id FROM {model._meta.db_table} WHERE id IN ({{}})"
        for (id,) in sql.fetch_in(query, [id for id in erased if id.startswith(prefix)]):
            yield _finding(id, erased[id], f"was erased by entry {erased[id]}, but its row is back")
    for id in vault.keys([id for id in erased if finished.get(id, True)]):
        yield _finding(
            id,
            erased[id],
            f"was erased by entry {erased[id]}, but its key is in the vault",
            FindingKind.OLD_KEY,
        )
    for id in erased.keys() - finished.keys():
        yield _finding(id, erased[id], f"was erased by entry {erased[id]}, but its tombstone's row is gone")


def _check_reads(tenant_id: int, start: int, contents: Sequence[Content]) -> Iterator[Finding]:
    sealing_action = Action.READS_SEALED.value
    seals = {position: said for position, said in enumerate(contents, start) if said.action == sealing_action}
    query = "SELECT DISTINCT sealed_in FROM ledger_read WHERE tenant_id = %s AND sealed_in BETWEEN %s AND %s"
    claimed = {position for (position,) in sql.fetch(query, [tenant_id, start, start + len(contents) - 1])}
    for position in claimed | seals.keys():
        rows = links.fetch(
            f"{access.SEALED_ROWS} = %s LIMIT {access.ROWS_PER_SEAL + 1}", [tenant_id, position]
        )
        seal = seals.get(position)
        if seal and (
            seal.digest == access.digest(rows) or (not rows and last_words(tenant_id, [seal.target]))
        ):
            continue
        reason = f"The access log is not as entry {position} sealed it: a row was changed, added or removed."
        yield Finding(FindingKind.RECORD, int(position), reason)
