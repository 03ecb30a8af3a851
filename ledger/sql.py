"""Plain SQL for the hot paths, where building a query or a model instance costs more than running it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db import connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from psycopg.pq import Format

T = TypeVar("T")
MAIN, VAULT = "default", "vault"
WORTH_A_THREAD = 50  # rows


class Step(NamedTuple):
    """An INSERT or UPDATE for `cascade`. Its WHERE clause has a `{}` for one more condition."""

    statement: str
    params: Sequence[Any]


def chunks(items: Sequence[T], size: int = 900) -> Iterator[Sequence[T]]:
    """Slices that are small enough for one IN clause."""
    return (items[start : start + size] for start in range(0, len(items), size))


def fetch(sql: str, params: Sequence[Any] = (), *, using: str = MAIN) -> list[Any]:
    connection = connections[using]
    with connection.wrap_database_errors:
        cursor = _cursor(connection).execute(_spelled(sql, connection.vendor), params)
        no_result = connection.vendor == "postgresql" and cursor.rownumber is None
        return [] if no_result else cursor.fetchall()


def fetch_in(sql: str, values: Sequence[Any], *first: Any, using: str = MAIN) -> list[Any]:
    """Run a query that holds `IN ({})`, for any number of values. `first` are the parameters before it."""
    if len(values) > 1 and connections[using].vendor == "postgresql":
        # One statement to parse and plan, whatever the count.
        return fetch(sql.replace("IN ({})", "= ANY(%b)"), [*first, list(values)], using=using)
    return [row for part in chunks(values) for row in fetch(_marked(sql, part), [*first, *part], using=using)]


def execute_in(sql: str, values: Sequence[Any], *first: Any, using: str = MAIN) -> None:
    fetch_in(sql, values, *first, using=using)


def execute_many(sql: str, rows: Sequence[Sequence[Any]], *, using: str = MAIN) -> None:
    """Once for each row, in one transaction, without waiting for each answer."""
    connection = connections[using]
    with transaction.atomic(using, savepoint=False), connection.wrap_database_errors:
        _cursor(connection).executemany(_spelled(sql, connection.vendor), rows)


def insert(table: str, columns: tuple[str, ...], rows: Sequence[Sequence[Any]], *, using: str = MAIN) -> None:
    """All of the rows or none."""
    connection, target = connections[using], _target(table, columns)
    sql = _marked(f"INSERT INTO {target} VALUES ({{}})", columns)
    if len(rows) == 1:
        fetch(sql, rows[0], using=using)
    elif rows and connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            _copy(_cursor(connection), target, _types(table, columns, using), rows)
    elif rows:
        execute_many(sql, rows, using=using)


@contextmanager
def insert_meanwhile(
    table: str, columns: tuple[str, ...], rows: Sequence[Sequence[Any]], *, using: str
) -> Iterator[None]:
    """`insert`, done by the end of the block. PostgreSQL takes many rows while the block runs."""
    connection = connections[using]
    if connection.vendor != "postgresql" or len(rows) < WORTH_A_THREAD:
        insert(table, columns, rows, using=using)
        yield
        return
    with ThreadPoolExecutor(1) as aside:
        target, types = _target(table, columns), _types(table, columns, using)
        copied = aside.submit(_copy, _cursor(connection), target, types, rows)
        yield
    with connection.wrap_database_errors:
        copied.result()


def _copy(cursor: Any, target: str, types: list[int], rows: Sequence[Sequence[Any]]) -> None:
    with cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)


@cache
def inserting(table: str, columns: tuple[str, ...]) -> str:
    """The statement of a `Step` that inserts one row."""
    return _marked(f"INSERT INTO {_target(table, columns)} SELECT {{}}", columns) + " WHERE {}"


def cascade(steps: Sequence[Step], *, lock: int) -> bool:
    """Run each step only if the one before it changed a row, and commit. Returns whether the last did.

    On PostgreSQL this is one round trip, which does nothing while another holds the advisory `lock`.
    """
    connection = connections[MAIN]
    if connection.vendor == "postgresql":
        statement = _cascading(*(step.statement for step in steps))
        return bool(fetch(statement, [lock, *(param for step in steps for param in step.params)]))
    with transaction.atomic(), connection.wrap_database_errors:
        run = _cursor(connection).execute
        return all(run(_spelled(sql.format("TRUE"), "sqlite"), params).rowcount for sql, params in steps)


@cache
def _cascading(*statements: str) -> str:
    steps = [
        f"s{at + 1} AS ({statement.format(f'EXISTS (SELECT FROM s{at})')} RETURNING 1)"
        for at, statement in enumerate(statements)
    ]
    locking = "s0 AS (SELECT WHERE pg_try_advisory_xact_lock(%s))"
    return f"WITH {locking}, {', '.join(steps)} SELECT * FROM s{len(steps)}"


@cache
def _types(table: str, columns: tuple[str, ...], using: str) -> list[int]:
    query = "SELECT attname::text, atttypid FROM pg_attribute WHERE attrelid = %s::regclass"
    types = dict(fetch(query, [table], using=using))
    return [types[column] for column in columns]


def _target(table: str, columns: Sequence[str]) -> str:
    return '{} ("{}")'.format(table, '", "'.join(columns))


def _cursor(connection: BaseDatabaseWrapper) -> Any:
    """The driver's own cursor: Django's costs more than a short query, and prepares no statements."""
    connection.ensure_connection()
    if connection.vendor == "postgresql":
        cursor = connection.Database.Cursor(connection.connection)  # type: ignore[attr-defined]
        cursor.format = Format.BINARY
        return cursor
    return connection.connection.cursor()


def _spelled(sql: str, vendor: str) -> str:
    return sql if vendor == "postgresql" else sql.replace("%s", "?")


def _marked(sql: str, values: Sequence[Any]) -> str:
    return sql.format(", ".join(["%s"] * len(values)))
