"""Reading a whole file into checked rows. It touches no database."""

import difflib
import re
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Any

from ledger import limits
from ledger.errors import Refused, TooLarge
from memory.models.transfer import Import
from memory.transfer import formats, mnemosyne_os, rows
from memory.transfer.rows import BadFile, Mistake, Row

SYNONYMS = {
    "id": "memory_id",
    "subject_id": "subject",
    "message_id": "message_ids",
    "superseded_by": "replaced_by",
    "created_at": "written_at",
}
MAX_COLUMNS = 200
# What a spreadsheet makes of an id that is all digits. Four groups with dots are left alone: an IP address.
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")
FORMATTED = re.compile(r"\d+[.,]0+|\d{1,3}([,\u00a0\u202f]\d{3})+|\d{1,3}(\.\d{3}){2}((\.\d{3}){2,})?")


@dataclass(frozen=True)
class Options:
    """`subject` is for the rows that name none. `zone` is for the times that name none."""

    subject: str = ""
    subject_column: str = ""
    zone: tzinfo = UTC


@dataclass(frozen=True)
class File:
    format: Import.Format
    rows: dict[int, Row]
    ignored_columns: list[str]


def read(data: bytes, options: Options, *, manifest: bytes | None = None) -> File:
    """All of the rows by number, or BadFile with the first hundred mistakes."""
    if options.subject:
        limits.check_text(options.subject, field="subject", limit=limits.LABEL)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        data, manifest = formats.unpack(data)
    text = formats.decode(data)
    if not text or text.isspace():
        raise Refused("The file is empty.", field="file")
    is_json = formats.is_json(text)
    reader = _Reader(options, Import.Format.JSONL if is_json else Import.Format.CSV)
    for number, record in formats.json_records(text) if is_json else formats.csv_records(text):
        reader.add(number, record)
    reader.check()
    if not reader.rows:
        raise Refused("The file has no rows.", field="file")
    if reader.is_theirs:
        if manifest is not None:
            mnemosyne_os.check_count(manifest, len(reader.rows))
        _drop_pointers_out_of_the_file(reader.rows)
    return File(reader.format, reader.rows, [name[:60] for name, ours in reader.columns.items() if not ours])


class _Reader:
    def __init__(self, options: Options, format: Import.Format) -> None:
        self.options, self.format = options, format
        self.rows: dict[int, Row] = {}
        self.mistakes: list[Mistake] = []
        self.subject_column = formats.column_name(options.subject_column)
        self.columns: dict[str, str | None] = {}
        self.spelt_as_ours: set[str] = set()
        self.is_csv, self.is_theirs = format == Import.Format.CSV, False
        self.named = self.unnamed = 0

    def add(self, number: int, record: dict[str, Any] | Mistake) -> None:
        if len(self.rows) >= rows.MAX_ROWS:
            raise TooLarge(f"A file holds at most {rows.MAX_ROWS:,} rows. Split it by subject.", field="file")
        if isinstance(record, Mistake):
            self.mistakes.append(record)
        else:
            try:
                self.rows[number] = rows.make(self._values(number, record), self.options.zone)
            except Refused as refusal:
                self.mistakes.append(Mistake(number, self._as_spelt(refusal.field), refusal.detail))
        if len(self.mistakes) > rows.MAX_MISTAKES:
            self.check()

    def check(self) -> None:
        if self.unnamed and not self.named and not self.options.subject:
            if self.subject_column:
                raise Refused("No row has a value in this column.", field="subject_column")
            raise Refused(
                "This file does not say whom its memories are about. "
                "Give a subject for all of them, or the subject column that holds each row's.",
                field="subject",
            )
        if self.mistakes:
            raise BadFile(self.mistakes)

    def _values(self, number: int, record: dict[str, Any]) -> dict[str, Any]:
        if not self.rows and self.format == Import.Format.JSONL and mnemosyne_os.recognises(record):
            self.format, self.is_theirs = Import.Format.MNEMOSYNE_OS, True
        if self.is_theirs:
            values = mnemosyne_os.values_of(record) | {
                "subject": record.get(self.subject_column or "subject")
            }
        elif self.spelt_as_ours.issuperset(record):
            values = record
        else:
            if not record.keys() <= self.columns.keys():
                self._learn_columns(number, record)
            known = [(column, value) for name, value in record.items() if (column := self.columns[name])]
            if len(values := dict(known)) < len(known):
                raise Refused("Two columns give the same thing.")
        if values.get("subject") in (None, ""):
            self.unnamed += 1
            values["subject"] = self.options.subject
        else:
            self.named += 1
            if self.is_csv:
                _check_id(str(values["subject"]), ours="memory_id" in record)
        return values

    def _learn_columns(self, number: int, record: dict[str, Any]) -> None:
        """A column that we do not know is left out and reported, unless it looks like one of ours misspelt."""
        if len(record.keys() | self.columns.keys()) > MAX_COLUMNS:
            raise Refused(f"A file has at most {MAX_COLUMNS} columns.")
        new = {name: self._column(formats.column_name(name)) for name in record if name not in self.columns}
        self.columns |= new
        self.spelt_as_ours |= {name for name, ours in new.items() if name == ours}
        absent = [column for column in rows.COLUMNS if column not in self.columns.values()]
        for name in (name[:60] for name in new if new[name] is None):
            for meant in difflib.get_close_matches(formats.column_name(name), absent, 1, 0.8):
                self.mistakes.append(Mistake(number, name, f"Is this {meant}? Spell it so, or remove it."))

    def _column(self, name: str) -> str | None:
        if self.subject_column and name == self.subject_column:
            return "subject"
        column = SYNONYMS.get(name, name)
        return (
            column if column in rows.COLUMNS and not (column == "subject" and self.subject_column) else None
        )

    def _as_spelt(self, column: str | None) -> str | None:
        if column == "subject" and self.subject_column:
            return self.subject_column
        if column and self.is_theirs:
            return mnemosyne_os.THEIR_NAMES.get(column, column)
        return column


def _check_id(subject: str, *, ours: bool) -> None:
    """Rows filed under a mangled id would escape that person's erasure, or land on someone else."""
    if ROUNDED.fullmatch(subject) or (not ours and FORMATTED.fullmatch(subject)):
        raise Refused(
            "A spreadsheet seems to have formatted this id as a number. "
            "Format the column as text, or use JSON Lines if the id is really spelt so.",
            field="subject",
        )


def _drop_pointers_out_of_the_file(numbered: dict[int, Row]) -> None:
    """That export leaves out deleted and consolidated memories, but not the pointers to them."""
    present = {row.memory_id for row in numbered.values()}
    for row in numbered.values():
        row.derived_from = tuple(id for id in row.derived_from if id in present)
        row.replaced_by = row.replaced_by if row.replaced_by in present else None
