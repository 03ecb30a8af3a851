"""A memory as a row of a file, and the checks that one row can be given by itself."""

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, tzinfo
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from ledger import ids, limits
from ledger.errors import Refused
from ledger.limits import Label, Text
from memory.models.memories import Memory
from memory.statements import Confidence, Digest, SubjectName, Turn

MAX_ROWS = 1_000_000
MAX_MISTAKES = 100
STATES = frozenset(Memory.State.values)
SLASHED = re.compile(r"^(\d{4})/(\d\d)/")
IN_UTC = re.compile(r"(\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):\d\d:\d\d)(\.\d{6})?(?:Z|\+00:00)")
LAYER = re.compile(r"\s*[Ll]?([123])([.,]0+)?\s*")
SEPARATOR = re.compile(r"[,;|\n]")
TURNS = re.compile(r"(\d+)(?:\.0)?(?:\s*[-–,;]\s*(\d+)(?:\.0)?)?")


class Row(msgspec.Struct, kw_only=True, gc=False):
    """In a file, `memory_id` can be any label. It only serves the pointers of the subject's other rows."""

    memory_id: Label | None = None
    subject: SubjectName
    text: Text
    confidence: Confidence = 1.0
    layer: Annotated[int, Meta(ge=1, le=3)] | None = None
    state: str | None = None
    source: Label | None = None
    conversation: Label | None = None
    message_ids: Annotated[tuple[Label | int, ...], Meta(max_length=limits.POINTERS)] = ()
    message_digests: Annotated[dict[Label, Digest], Meta(max_length=limits.POINTERS)] | None = None
    turns: tuple[Turn, Turn] | None = None
    derived_from: Annotated[tuple[Label, ...], Meta(max_length=limits.POINTERS)] = ()
    replaced_by: Label | None = None
    written_at: str | None = None


COLUMNS = Row.__struct_fields__
_LABEL = f"text of up to {limits.LABEL} characters"
_LIST = f"a list of up to {limits.POINTERS:,} ids"
EXPECTED = {
    "memory_id": _LABEL,
    "subject": _LABEL,
    "text": f"text of up to {limits.TEXT:,} characters",
    "confidence": "a number from 0 to 1",
    "layer": "1, 2 or 3",
    "state": f"one of {', '.join(Memory.State.values)}",
    "source": _LABEL,
    "conversation": _LABEL,
    "message_ids": _LIST,
    "message_digests": "a JSON object from message id to SHA-256 in hex",
    "turns": "the first turn and the last, such as 31-48",
    "derived_from": _LIST,
    "replaced_by": _LABEL,
    "written_at": "a date or time with the year first, such as 2026-03-11 or 2026-03-11T14:22:00Z",
}


class Mistake(msgspec.Struct):
    """`row` is the line of a JSON Lines file, or the row as a spreadsheet numbers it. It quotes no value."""

    row: int
    column: str | None
    detail: str

    def __str__(self) -> str:
        return f"Row {self.row}{f', column {self.column}' if self.column else ''}: {self.detail}"


class BadFile(Refused):
    def __init__(self, mistakes: list[Mistake]) -> None:
        self.errors = sorted(mistakes, key=lambda mistake: mistake.row)[:MAX_MISTAKES]
        more = " There are more mistakes." if len(mistakes) > 5 else ""
        super().__init__(f"Nothing was imported. {' '.join(map(str, self.errors[:5]))}{more}", field="file")


def make(values: dict[str, Any], zone: tzinfo) -> Row:
    """A row from values that may be spelt as text. Raises Refused with the column as its field."""
    try:
        row = msgspec.convert(values, Row)  # Most rows of most JSON files need no more than this.
    except msgspec.ValidationError:
        row = None
    if row is None or not _is_plain(row):
        row = _respelt(values)
    _check(row)
    if row.written_at:
        row.written_at = _timestamp(row.written_at, zone)
    return row


def _is_plain(row: Row) -> bool:
    """Whether `_respelt` would give this very row."""
    for id in (row.memory_id, row.replaced_by, *row.derived_from):
        if id is not None and (not id.strip() or id.endswith(".0")):
            return False
    if row.conversation is not None and not row.conversation.strip():
        return False
    return (row.state is None or row.state in STATES) and not (row.subject.isspace() or row.text.isspace())


def _respelt(given: dict[str, Any]) -> Row:
    values = {}
    for column, value in given.items():
        if value is None:
            continue
        if (spelling := SPELLINGS.get(column)) is None:
            values[column] = value
        elif not isinstance(value, str) or value.strip():
            try:
                values[column] = spelling(value)
            except (ValueError, RecursionError):
                raise _wrong(column) from None
    for column in ("subject", "text"):
        if not (value := values.get(column)) or (isinstance(value, str) and value.isspace()):
            raise Refused("This is missing or blank.", field=column)
    try:
        return msgspec.convert(values, Row)
    except msgspec.ValidationError as error:
        raise _wrong(next(iter(re.findall(r"`\$\.(\w+)", str(error))), "text")) from None


def _check(row: Row) -> None:
    if b"\\u0000" in msgspec.json.encode(row):
        for column in COLUMNS:
            value = getattr(row, column)
            if any("\0" in str(part) for part in (value if isinstance(value, tuple | dict) else [value])):
                raise Refused("This holds a NUL character, which text may not contain.", field=column)
    if row.turns and row.turns[0] > row.turns[1]:
        raise Refused("The first turn comes after the last.", field="turns")
    if row.state and row.state not in STATES:
        raise _wrong("state")
    if row.replaced_by and row.state == Memory.State.ACTIVE:
        raise Refused("A memory that was replaced cannot be active.", field="state")


def _wrong(column: str) -> Refused:
    return Refused(f"This must be {EXPECTED[column]}.", field=column)


def _timestamp(text: str, zone: tzinfo) -> str:
    try:
        spelt = text.strip().replace(" UTC", "Z")
        moment = datetime.fromisoformat(SLASHED.sub(r"\1-\2-", spelt) if "/" in spelt else spelt)
        if utc := IN_UTC.fullmatch(spelt):  # Formatting a time takes longer than all the rest of a row.
            return f"{utc[1]}{utc[2] or '.000000'}Z"
        return ids.timestamp(moment if moment.tzinfo else moment.replace(tzinfo=zone))
    except (ValueError, OverflowError):
        raise _wrong("written_at") from None


def _label(value: Any) -> Any:
    whole = type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53)
    return str(int(value)) if whole else value


def _id(value: Any) -> Any:
    """A column of numbers with gaps comes out of many tools as 1.0, 2.0."""
    value = _label(value)
    return value[:-2] if isinstance(value, str) and value.endswith(".0") and value[:-2].isdigit() else value


def _confidence(value: Any) -> Any:
    """A decimal comma cannot be mistaken here, since no confidence has thousands."""
    if not isinstance(value, str):
        return value
    number = unicodedata.normalize("NFKC", value).strip().replace(",", ".").replace("_", "?")
    return round(float(number[:-1]) / 100, 12) if number.endswith("%") else float(number)


def _layer(value: Any) -> Any:
    spelt = LAYER.fullmatch(str(value))
    return int(spelt[1]) if spelt else value


def _list(value: Any) -> Any:
    if not isinstance(value, str):
        return [value] if type(value) in (int, float) else value
    if value.lstrip().startswith("["):
        return msgspec.json.decode(value)
    return [part.strip() for part in SEPARATOR.split(value) if part.strip()]


def _pointers(value: Any) -> Any:
    value = _list(value)
    return list(map(_id, value)) if isinstance(value, list) else value


def _turns(value: Any) -> Any:
    text = "-".join(map(str, value)) if isinstance(value, list) else str(value).strip("[] ")
    if spelt := TURNS.fullmatch(text):
        return int(spelt[1]), int(spelt[2] or spelt[1])
    return value


SPELLINGS: dict[str, Callable[[Any], Any]] = {
    "memory_id": _id,
    "subject": _label,
    "confidence": _confidence,
    "layer": _layer,
    "state": lambda value: value.strip().lower() if isinstance(value, str) else value,
    "conversation": _label,
    "message_ids": _list,
    "message_digests": lambda value: msgspec.json.decode(value) if isinstance(value, str) else value,
    "turns": _turns,
    "derived_from": _pointers,
    "replaced_by": _id,
}
