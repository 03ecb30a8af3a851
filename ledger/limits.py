"""The stated limits on what a caller may send."""

from typing import Annotated

from msgspec import Meta

from ledger import ids
from ledger.errors import Refused

TEXT = 20_000
LABEL = 500
BATCH = 5_000
POINTERS = 1_000
NESTING = 32
BODY_BYTES = 32 * 2**20
UPLOAD_BYTES = 128 * 2**20

Text = Annotated[str, Meta(min_length=1, max_length=TEXT)]
Label = Annotated[str, Meta(max_length=LABEL)]
Id = Annotated[str, Meta(pattern=f"^{ids.PATTERN}$")]


def check_text(text: str, *, field: str, limit: int = TEXT) -> None:
    if not text or text.isspace():
        raise Refused(f"The {field} is blank.", field=field)
    if len(text) > limit:
        raise Refused(f"The {field} has {len(text):,} characters; the limit is {limit:,}.", field=field)
    if "\0" in text:
        raise Refused(f"The {field} holds a NUL character.", field=field)
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Refused(f"The {field} holds a lone surrogate, which is not text.", field=field) from None
