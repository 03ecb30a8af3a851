import io
import zipfile
from contextlib import suppress
from datetime import UTC

import msgspec
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from ledger import limits
from ledger.errors import Refused, TooLarge
from memory.transfer import linking, reading, rows, spreadsheet
from memory.transfer.rows import BadFile, Row
from tests.support.transfer import jsonl

CSV = b'id,subject,text,confidence,turns,written_at\n1,007,"Tea, no milk.",0.9,3-4,2026-03-11\n'
JSONL = jsonl(
    {
        "id": 1,
        "subject": "007",
        "text": "Tea, no milk.",
        "confidence": 0.9,
        "turns": [3, 4],
        "written_at": "2026-03-11",
    }
)
ROW = Row(
    memory_id="1",
    subject="007",
    text="Tea, no milk.",
    confidence=0.9,
    turns=(3, 4),
    written_at="2026-03-11T00:00:00.000000Z",
)
THEIRS = jsonl(
    {"id": "a", "mtype": "x", "content": "Tea.", "meta": {"pointer": {"children": ["a"], "turn_start": 1}}}
)


def read(data, **options):
    return list(reading.read(data, reading.Options(**options)).rows.values())


def zipped(data, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("memories.jsonl"), data, method)
    return packed.getvalue()


def mistakes(data):
    with pytest.raises(BadFile) as bad:
        read(data)
    return bad.value.errors


@pytest.mark.parametrize(
    "data",
    [
        CSV,
        JSONL,
        zipped(JSONL),
        b"[" + JSONL + b"]",
        b"\xef\xbb\xbf" + CSV.replace(b"\n", b"\r\n"),
        b"\n" + JSONL.replace(b"\n", b"\r\r"),
        CSV.replace(b"\n", b"\r") + b",,,,,\r",
        b"Memories, March\n\n" + CSV,
        b"sep=;\nID;Subject ID; TEXT ;Confidence;Turns;Written at\n1.0;007 ; Tea, no milk.;0,9;[3, 4];2026/03/11\n",
        b"id\tsubject\ttext\tconfidence\tturns\tcreated_at\n1\t007\tTea, no milk.\t90%\t3-4\t2026-03-11 01:00+01:00",
        JSONL.replace(b"0.9", b'"0.9"').replace(b"[3, 4]", b'["3", 4.0], "layer": null'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert read(data) == [ROW]


@pytest.mark.parametrize(
    ("data", "row", "column", "cause"),
    [
        (CSV.replace(b"0.9", b"NaN"), 2, "confidence", "from 0 to 1"),
        (JSONL + JSONL.replace(b"0.9", b"NaN"), 2, None, "NaN"),
        (JSONL.replace(b"Tea", rb"\ud800"), 1, None, "lone surrogate"),
        (JSONL.replace(b"Tea", rb"\u0000"), 1, "text", "NUL"),
        (CSV.replace(b"007", b"0\x007"), 2, "subject", "NUL"),
        (CSV.replace(b"Tea", b"Th\xe9"), 2, None, "UTF-8"),
        (CSV.replace(b"2026-03-11", b"11/03/2026"), 2, "written_at", "year first"),
        (CSV.replace(b"3-4", b"4-3"), 2, "turns", "after the last"),
        (CSV.replace(b"007", b"1.23E+11"), 2, "subject", "as a number"),
        (CSV.replace(b"007", b'"1,234,567"'), 2, "subject", "as a number"),
        (CSV.replace(b'."', b"."), 2, None, "never closed"),
        (CSV.replace(b'"', b""), 2, None, "no column above"),
        (CSV.replace(b"confidence", b"confidnce"), 2, "confidnce", "Is this confidence?"),
        (CSV.replace(b"turns", b"Text"), 1, None, "same name"),
        (CSV.replace(b"Tea", b"a" * limits.TEXT), 2, "text", "20,000"),
        (b"# exported\n" + JSONL, 1, None, "JSON object"),
        (JSONL + b'{"text":' + b"[" * 100_000, 2, None, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_told_by_row_and_column(data, row, column, cause):
    (mistake,) = mistakes(data)
    assert (mistake.row, mistake.column) == (row, column) and cause in mistake.detail
    assert "milk" not in str(mistake)


def test_unknown_columns_are_named():
    file = reading.read(
        b",Customer,text,Remarks\n0,007,Tea.,Seen\n", reading.Options(subject_column="customer")
    )
    assert (file.rows[2].subject, file.ignored_columns) == ("007", ["(the first)", "Remarks"])


@pytest.mark.parametrize(
    "data", [b"", b"subject,text\n", b"%PDF-1.7", zipped(JSONL)[:-30], zipped(JSONL, zipfile.ZIP_BZIP2)]
)
def test_a_file_without_readable_rows_is_refused(data):
    with pytest.raises(Refused) as refusal:
        read(data)
    assert refusal.value.field == "file"


def test_a_zip_that_unpacks_too_large_is_refused_whatever_size_it_states(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 2**20)
    size = 2 * 2**20
    large = zipped(b" " * size)
    with pytest.raises(TooLarge, match="unpacks to more than 1 MiB"):
        read(large)
    with pytest.raises(Refused, match="damaged"):
        read(large.replace(size.to_bytes(4, "little"), (10).to_bytes(4, "little")))


def test_reading_stops_at_the_limits(monkeypatch):
    assert len(mistakes(b"{]\n" * 1_000)) == rows.MAX_MISTAKES
    monkeypatch.setattr(rows, "MAX_ROWS", 2)
    with pytest.raises(TooLarge):
        read(JSONL * 3)


@settings(max_examples=300)
@given(st.text(st.sampled_from("'=+-@ \t\r\n\",;a1\u00a0＝"), min_size=1).filter(str.strip))
def test_any_text_stays_text_in_a_spreadsheet_and_comes_back_the_same(text):
    cells = dict.fromkeys(rows.COLUMNS, "") | {"memory_id": "1", "subject": text, "text": text}
    (row,) = read(b"".join(spreadsheet.write(rows.COLUMNS, [cells.values()])))
    assert row.subject == row.text == text


def read_and_link(data):
    with suppress(Refused):
        found = reading.read(data, reading.Options(subject="mira")).rows
        linking.link(found, [f"mem_{number}" for number in found], {})


@settings(max_examples=500)
@given(st.sampled_from([CSV, JSONL, THEIRS, zipped(JSONL)]), st.data())
def test_a_damaged_file_is_read_or_refused(data, draw):
    start = draw.draw(st.integers(0, len(data)))
    end = draw.draw(st.integers(start, min(start + 4, len(data))))
    read_and_link(data[:start] + draw.draw(st.binary(max_size=4)) + data[end:])


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(["1", "[1]", "0001-01-01T00:00+05:00"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["pointer", "children", "a"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=300)
@given(
    st.sampled_from([{"text": "Tea."}, {"content": "Tea.", "mtype": "x"}]),
    st.lists(
        st.dictionaries(st.sampled_from([*rows.COLUMNS, "meta", "id", "status"]), VALUES, max_size=2),
        max_size=3,
    ),
)
def test_a_row_with_any_values_is_read_or_refused(base, changes):
    read_and_link(jsonl(*(base | change for change in changes)))


ODD = st.sampled_from(
    [None, "", " ", "1.0", "7", 7, 1.0, "x", "Active ", "masked", [], ["1.0"], [" "], [3, 4]]
)


@settings(max_examples=500)
@given(st.dictionaries(st.sampled_from(rows.COLUMNS[:-1]), ODD, max_size=2))
def test_a_row_that_skips_respelling_is_the_one_that_respelling_gives(odd):
    values = {"subject": "mira", "text": "Tea."} | odd
    try:
        made = rows.make(values, UTC)
    except Refused:
        reject()
    assert made == rows._respelt(values)


def test_a_row_of_the_right_types_is_not_respelt(monkeypatch):
    monkeypatch.delattr(rows, "_respelt")
    assert read(msgspec.json.encode(ROW)) == [ROW]


@pytest.mark.parametrize("spelt", ["T14:22:00Z", "T14:22:00+00:00", "T14:22:00.000000Z", "T15:22:00+01:00"])
def test_every_spelling_of_a_time_is_stored_alike(spelt):
    (row,) = read(jsonl({"subject": "mira", "text": "Tea.", "written_at": f"2026-03-11{spelt}"}))
    assert row.written_at == "2026-03-11T14:22:00.000000Z"
