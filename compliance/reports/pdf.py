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
NO_GLYPH = re.compile(r'the text `"(.+)"` could not be displayed')
RUST_ESCAPE = re.compile(r"\\u\{(\w+)\}")


def render(document: Document, *, issuer: str, reference: str, footer: str = "", letter: bool = False) -> bytes:
    """A character that no installed font can draw is spelled as its code point, and the PDF says so."""
    import typst  # slow to import

    plain = {"issuer": issuer, "reference": reference, "footer": footer, "letter": letter}
    content, missing = msgspec.to_builtins(document) | plain, set[str]()
    while True:
        printable = _spell(content, {ord(char): _code_point(char) for char in missing})
        data = msgspec.json.encode(printable | {"spelled": bool(missing)}).decode()
        try:
            return typst.compile(_layout(), font_paths=_fonts(), sys_inputs={"data": data}, pdf_standards="a-2b")
        except typst.TypstError as error:
            # PDF/A refuses an empty box where a plain PDF would print it. The diagnostic quotes the text.
            found = _without_glyph(error.diagnostic) - missing
        if not found:
            raise RuntimeError("Typst could not set the document.")
        missing |= found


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


def _without_glyph(diagnostic: str) -> set[str]:
    quoted = RUST_ESCAPE.sub(lambda match: chr(int(match[1], 16)), "".join(NO_GLYPH.findall(diagnostic)))
    return {char for char in quoted if not char.isascii()}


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
