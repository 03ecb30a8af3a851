"""The shapes of a memory: as a caller sends it, as it is sealed, and as it is shown."""

from typing import Annotated

import msgspec
from msgspec import Meta

from ledger import limits
from ledger.http.bodies import Body
from ledger.limits import Id, Label, Text

SubjectName = Annotated[
    str, Meta(min_length=1, max_length=limits.LABEL, description="Your id for the person.")
]
Confidence = Annotated[float, Meta(ge=0, le=1)]
Turn = Annotated[int, Meta(ge=0, le=2**31)]
Digest = Annotated[
    str, Meta(pattern="^[0-9a-fA-F]{64}$", description="SHA-256 of the message in UTF-8, as hex.")
]


class NewMemory(Body):
    subject: SubjectName
    text: Text
    confidence: Confidence = 1.0
    source: Label | None = None
    conversation: Label | None = None
    message_ids: Annotated[tuple[Label | int, ...], Meta(max_length=limits.POINTERS)] = ()
    message_digests: Annotated[dict[Label, Digest], Meta(max_length=limits.POINTERS)] | None = None
    turns: tuple[Turn, Turn] | None = None
    layer: Annotated[int, Meta(ge=1, le=3)] | None = None
    derived_from: Annotated[tuple[Id, ...], Meta(max_length=limits.POINTERS)] = ()


class Statement(msgspec.Struct, omit_defaults=True, gc=False):
    """The sealed part of a memory."""

    text: str
    source: str | None = None
    conversation: str | None = None
    message_ids: tuple[str | int, ...] = ()
    message_digests: dict[str, str] | None = None
    turns: tuple[int, int] | None = None


class Line(msgspec.Struct):
    memory_id: str
    text: str
    confidence: float
    layer: int
    state: str
    source: str | None
    conversation: str | None
    message_ids: tuple[str | int, ...]
    turns: tuple[int, int] | None
    derived_from: list[str]
    written_at: str
