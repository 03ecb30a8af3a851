"""From a file's bytes to numbered records: zip, JSON Lines and CSV."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import msgspec

from ledger import limits
from ledger.errors import Refused, TooLarge
from memory.transfer import rows, spreadsheet
from memory.transfer.rows import BadFile, Mistake

Records = Iterator[tuple[int, dict[str, Any] | Mistake]]
MEMORIES, MANIFEST = "memories.jsonl", "manifest.json"
ENDINGS = (".jsonl", ".ndjson", ".csv", ".tsv")
ROWS_ABOVE_HEADER = 20

csv.field_size_limit(limits.UPLOAD_BYTES)


def column_name(spelt: str) -> str:
    return re.sub(r"[\s_-]+", "_", spelt.strip().lower())


def unpack(data: bytes) -> tuple[bytes, bytes | None]:
    """The file of memories in a zip, and the manifest beside it if there is one."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if not PurePosixPath(name).name.startswith(".")]
            found = [name for name in names if name.lower().endswith(ENDINGS)]
            if len(found) != 1:
                raise Refused(
                    f"A zip must hold one .jsonl or .csv file, and this has {len(found)}. "
                    "If it is a workbook, save its sheet as CSV UTF-8.",
                    field="file",
                )
            manifest = str(PurePosixPath(found[0]).with_name(MANIFEST))
            return _member(archive, found[0]), _member(archive, manifest) if manifest in names else None
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OverflowError):
        raise Refused("This zip is damaged or has a password.", field="file") from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Only deflate can be made to stop at a size, whatever size the zip itself states."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused("This zip is compressed by a method other than deflate. Unpack it first.", field="file")
    if member.file_size > limits.UPLOAD_BYTES:
        raise TooLarge(f"This zip unpacks to more than {limits.UPLOAD_BYTES // 2**20} MiB.", field="file")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        detail = "This is not UTF-8 text. Save the file as UTF-8 (in a spreadsheet, as CSV UTF-8)."
        raise BadFile([Mistake(line, None, detail)]) from None


def is_json(text: str) -> bool:
    """Also where a stray line stands above the first object, so that the mistake is told by its number."""
    if re.match(r"\s*(\{|\[\s*[{\]])", text):
        return True
    return _find_header(text) is None and any(line.startswith("{") for line in _top(text))


def json_records(text: str) -> Records:
    """One object a line, or one array of objects."""
    if re.match(r"\s*\[", text):
        items = _parsed(1, text)
        for number, item in enumerate(items if isinstance(items, list) else [items], 1):
            yield number, _object(number, item)
    else:
        for number, line in enumerate(io.StringIO(text, newline=None), 1):
            if not line.isspace():
                yield number, _object(number, _parsed(number, line))


def _parsed(number: int, text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        cause = "It is nested too deeply" if isinstance(error, RecursionError) else error
        detail = f"This is not one whole JSON object, which allows no NaN and no lone surrogate. {cause}."
        return Mistake(number, None, detail)


def _object(number: int, item: Any) -> dict[str, Any] | Mistake:
    return item if isinstance(item, dict | Mistake) else Mistake(number, None, "This is not a JSON object.")


def csv_records(text: str) -> Records:
    """Cells lose the white space around them, except under the very header that our export writes."""
    if (found := _find_header(text)) is None:
        raise Refused(
            "This is neither JSON Lines nor a CSV file whose header has a column named text.", field="file"
        )
    delimiter, above = found
    lines = io.StringIO(text, newline="")
    for _ in range(above):
        next(lines)
    table = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = above
    try:
        header = next(table)
        number += 1
        tidy = str if tuple(header) == rows.COLUMNS else str.strip
        named = [name for name in map(column_name, header) if name]
        if len(set(named)) < len(named):
            raise BadFile([Mistake(number, None, "Two columns of the header have the same name.")])
        names = [header[0].strip() or "(the first)", *header[1:]]
        for cells in table:
            number += 1
            if cells == header or not any(map(str.strip, cells)):
                continue
            record = {
                name: spreadsheet.unprotect(tidy(cell))
                for name, cell in zip(names, cells, strict=False)
                if cell.strip()
            }
            if any(map(str.strip, cells[len(header) :])) or not all(map(str.strip, record)):
                detail = "A cell has no column above it. Put text that holds the separator in double quotes."
                yield number, Mistake(number, None, detail)
            else:
                yield number, record
    except csv.Error:
        detail = "A double quote is out of place or never closed. Inside quotes, write it twice."
        yield number + 1, Mistake(number + 1, None, detail)


def _find_header(text: str) -> tuple[str, int] | None:
    """The separator, and how many lines of title stand above the first one that names a `text` column."""
    for above, line in enumerate(_top(text)):
        for delimiter in ",;\t|":
            if "text" in (column_name(cell.strip().strip('"')) for cell in line.split(delimiter)):
                return delimiter, above
    return None


def _top(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text[:100_000])[:ROWS_ABOVE_HEADER]
