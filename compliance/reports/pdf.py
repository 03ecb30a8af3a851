"""A document as an archival PDF. Its text reaches Typst as JSON in memory, never as markup or a file."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
import regex
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from compliance.reports.documents import Document

MEDIA_TYPE = "application/pdf"
# Controls, private and unassigned characters have no shape, and overrides would reorder what is around them.
SHAPELESS = regex.compile(r"[^\P{Cc}\n\t]|[\p{Co}\p{Cn}\u202a-\u202e\u2066-\u2069\ufeff]")
LAST_LATIN = "\u017f"
SPECIMEN = b"#for char in json(bytes(sys.inputs.data)) { par(char) }"
NO_GLYPH = re.compile(r'the text `"(.+)"` could not be displayed')
RUST_ESCAPE = re.compile(r"\\u\{(\w+)\}")


def render(
    document: Document, *, issuer: str, reference: str, footer: str = "", letter: bool = False
) -> bytes:
    """A character that no installed font can draw is spelled as its code point, and the PDF says so."""
    plain = {"issuer": issuer, "reference": reference, "footer": footer, "letter": letter}
    content = _spell(msgspec.to_builtins(document) | plain, {})
    # Each character is tried alone first: Typst can crash where a line breaks in right-to-left text with no font.
    unusual = {char for char in set(msgspec.json.encode(content).decode()) if char > LAST_LATIN}
    missing = _compile(SPECIMEN, sorted(unusual))[1] if unusual else set()
    while True:
        printable = _spell(content, {ord(char): _code_point(char) for char in missing})
        pdf, more = _compile(_layout(), printable | {"spelled": bool(missing)})
        if pdf:
            return pdf
        more = more - missing or unusual - missing  # no text may keep a report from being downloaded
        if not more:
            raise RuntimeError("Typst could not set the document.")
        missing |= more


def attachment(content: bytes, filename: str, media_type: str = MEDIA_TYPE) -> HttpResponse:
    disposition = content_disposition_header(True, filename)
    return HttpResponse(content, media_type, headers={"Content-Disposition": disposition})


@cache
def _layout() -> bytes:
    return files("compliance.reports").joinpath("layout.typ").read_bytes()


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts()


def _compile(source: bytes, data: object) -> tuple[bytes | None, set[str]]:
    """The PDF, or the characters with no font. PDF/A refuses an empty box where a plain PDF would print it."""
    import typst  # slow to import

    inputs = {"data": msgspec.json.encode(data).decode()}
    try:
        return typst.compile(source, font_paths=_fonts(), sys_inputs=inputs, pdf_standards="a-2b"), set()
    except typst.TypstError as error:
        quoted = "".join(NO_GLYPH.findall(error.diagnostic))
    except BaseException as error:
        if (
            type(error).__name__ != "PanicException"
        ):  # how a crash in Rust arrives; the class cannot be imported
            raise
        quoted = ""
    found = RUST_ESCAPE.sub(lambda match: chr(int(match[1], 16)), quoted)
    return None, {char for char in found if not char.isascii()}


def _code_point(char: str) -> str:
    return f"[U+{ord(char):04X}]"


def _spell(value: Any, spellings: dict[int, str]) -> Any:
    """Keys are printed too, as the names of a chart's series."""
    if isinstance(value, str):
        lines = value.replace("\r\n", "\n").translate(spellings)
        return SHAPELESS.sub(lambda match: _code_point(match[0]), lines)
    if isinstance(value, dict):
        return {_spell(key, spellings): _spell(item, spellings) for key, item in value.items()}
    return [_spell(item, spellings) for item in value] if isinstance(value, list | tuple) else value
