"""Plain SQL for the hot paths, where building a query or a model instance costs more than running it."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from django.db import connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

T = TypeVar("T")
MAIN, VAULT = "default", "vault"


def chunks(items: Sequence[T], size: int = 900) -> Iterator[Sequence[T]]:
    """Slices that are small enough for one IN clause."""
    return (items[start : start + size] for start in range(0, len(items), size))


def fetch(sql: str, params: Sequence[Any] = (), *, using: str = MAIN) -> list[Any]:
    connection = connections[using]
    with connection.wrap_database_errors:
        cursor = _cursor(connection).execute(_spelled(sql, connection.vendor), params)
        return cursor.fetchall() if cursor.description else []


def fetch_in(sql: str, values: Sequence[Any], *first: Any, using: str = MAIN) -> list[Any]:
    """Run a query that holds `IN ({})`, for any number of values. `first` are the parameters before it."""
    if values and connections[using].vendor == "postgresql":
        # One statement to parse and plan, whatever the count.
        return fetch(sql.replace("IN ({})", "= ANY(%b)"), [*first, list(values)], using=using)
    return [row for part in chunks(values) for row in fetch(_marked(sql, part), [*first, *part], using=using)]


def execute_in(sql: str, values: Sequence[Any], *first: Any, using: str = MAIN) -> None:
    fetch_in(sql, values, *first, using=using)


def insert(table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], *, using: str = MAIN) -> None:
    """All of the rows or none."""
    connection = connections[using]
    target = '{} ("{}")'.format(table, '", "'.join(columns))
    sql = _marked(f"INSERT INTO {target} VALUES ({{}})", columns)
    if len(rows) == 1:
        fetch(sql, rows[0], using=using)
    elif rows and connection.vendor == "postgresql":
        with connection.wrap_database_errors, _cursor(connection).copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    elif rows:
        with transaction.atomic(using, savepoint=False), connection.wrap_database_errors:
            _cursor(connection).executemany(_spelled(sql, connection.vendor), rows)


def _cursor(connection: BaseDatabaseWrapper) -> Any:
    """The driver's own cursor: Django's costs more than a short query, and prepares no statements."""
    connection.ensure_connection()
    if connection.vendor == "postgresql":
        return connection.Database.Cursor(connection.connection)  # type: ignore[attr-defined]
    return connection.connection.cursor()


def _spelled(sql: str, vendor: str) -> str:
    return sql if vendor == "postgresql" else sql.replace("%s", "?")


def _marked(sql: str, values: Sequence[Any]) -> str:
    return sql.format(", ".join(["%s"] * len(values)))
