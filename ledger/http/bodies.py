"""Typed request bodies."""

import re
from typing import Any, TypeVar

import msgspec
from django.http import HttpRequest

from ledger import limits
from ledger.errors import Refused, TooLarge

T = TypeVar("T")
ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


class Body(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt field is refused, since ignoring it could widen an erasure."""


def read(request: HttpRequest, limit: int = limits.BODY_BYTES) -> bytes:
    """The raw body, also when it is sent in chunks with no length, which Django would read as empty."""
    length = request.META.get("CONTENT_LENGTH") or ""
    if not (length.isdigit() and int(length) > limit):
        raw = (
            request.body
            if length
            else request.META["wsgi.input"].read(limit + 1)
            if _chunked(request)
            else b""
        )
        if len(raw) <= limit:
            return bytes(raw)
    raise TooLarge(f"The request's body is over the limit of {limit // 2**20} MiB.")


def _chunked(request: HttpRequest) -> bool:
    return "HTTP_TRANSFER_ENCODING" in request.META


def decode(raw: bytes, as_type: type[T]) -> T:
    if b"\\u0000" in raw and ESCAPED_NUL.search(raw):
        raise Refused("The body holds a NUL character (\\u0000), which text may not contain.")
    try:
        return msgspec.json.decode(raw or b"{}", type=as_type)
    except msgspec.ValidationError as error:
        raise refusal(error) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refused(
            f"The body is not valid JSON in UTF-8, which allows no NaN and no lone surrogate: {error}."
        ) from None
    except RecursionError:
        raise Refused(f"The body is nested more than {limits.NESTING} levels deep.") from None


def convert(values: dict[str, Any], as_type: type[T]) -> T:
    """The same checks for values that arrive as text, such as a query string."""
    if any("\0" in value for value in values.values() if isinstance(value, str)):
        raise Refused("A value holds a NUL character, which text may not contain.")
    try:
        return msgspec.convert(values, as_type, strict=False)
    except msgspec.ValidationError as error:
        raise refusal(error) from None


def refusal(error: msgspec.ValidationError) -> Refused:
    cause, _, path = str(error).partition(" - at `$")
    named = re.search(r"field `(.*)`$", cause)
    field = ".".join(filter(None, [path.strip("`."), named and named[1]]))
    return Refused(f"{field}: {cause}." if field else f"{cause}.", field=field or None)


def check_nesting(value: Any, *, field: str) -> None:
    """For the free-form parts of a body."""
    level = [value]
    for _ in range(limits.NESTING + 1):
        nested = [
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        ]
        if not nested:
            return
        level = [child for children in nested for child in children]
    raise Refused(f"The {field} is nested more than {limits.NESTING} levels deep.", field=field)
