"""Plain SQL for the hot paths, where building a query or a model instance costs more than running it."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from django.db import connections, transaction

T = TypeVar("T")
MAIN, VAULT = "default", "vault"
COPY_FROM_ROWS = 4  # below this, COPY's extra round trip costs more than it saves


def chunks(items: Sequence[T], size: int = 900) -> Iterator[Sequence[T]]:
    """Slices that are small enough for one IN clause."""
    return (items[start : start + size] for start in range(0, len(items), size))


def fetch(sql: str, params: Sequence[Any] = (), *, using: str = MAIN) -> list[Any]:
    with connections[using].cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


def fetch_in(sql: str, values: Sequence[Any], *first: Any, using: str = MAIN) -> list[Any]:
    """Run a query that holds `IN ({})`, for any number of values. `first` are the parameters before it."""
    return [row for part in chunks(values) for row in fetch(_marked(sql, part), [*first, *part], using=using)]


def execute_in(sql: str, values: Sequence[Any], *first: Any, using: str = MAIN) -> None:
    with connections[using].cursor() as cursor:
        for part in chunks(values):
            cursor.execute(_marked(sql, part), [*first, *part])


def insert(table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], *, using: str = MAIN) -> None:
    """All of the rows or none."""
    connection = connections[using]
    target = '{} ("{}")'.format(table, '", "'.join(columns))
    sql = _marked(f"INSERT INTO {target} VALUES ({{}})", columns)
    with connection.cursor() as cursor:
        if len(rows) == 1:
            cursor.execute(sql, rows[0])
        elif connection.vendor == "postgresql" and len(rows) >= COPY_FROM_ROWS:
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            with transaction.atomic(using, savepoint=False):
                cursor.executemany(sql, rows)


def _marked(sql: str, values: Sequence[Any]) -> str:
    return sql.format(", ".join(["%s"] * len(values)))
