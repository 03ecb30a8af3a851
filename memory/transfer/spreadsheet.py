"""Writing CSV that a spreadsheet will not run, and undoing that protection on the way back in."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

MEDIA_TYPE = "text/csv; charset=utf-8"
# Leading apostrophes count too, so that one which we added can be told from one that was there.
RISKY = re.compile(r"'*[=+\-@＝＋－＠\s]")


def write(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    """UTF-8 with the byte-order mark that Excel needs. Text that could be taken for a formula gets a `'`."""
    yield "\N{BYTE ORDER MARK}".encode()
    left = chain([header], rows)
    while some := list(islice(left, 1000)):
        buffer = io.StringIO()
        csv.writer(buffer).writerows(map(_protect, row) for row in some)
        yield buffer.getvalue().encode()


def unprotect(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and RISKY.match(cell) else cell


def _protect(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and RISKY.match(cell) else cell
