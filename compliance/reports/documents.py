"""What a report or a letter says, apart from how it looks. The page and the PDF both render this."""

from collections.abc import Mapping, Sequence
from typing import Literal

import msgspec

Tone = Literal["neutral", "info", "good", "warn", "bad"]


class Text(msgspec.Struct, frozen=True):
    """A value with a look of its own, and an optional second line. `quote` is for text from users."""

    text: str
    style: Literal["plain", "quote", "code", "badge", "absent"] = "plain"
    tone: Tone = "neutral"
    note: str = ""
    href: str = ""  # followed on the page only


Value = str | Text
ERASED = Text("Erased", "absent")
WITHHELD = Text("Withheld from your role", "absent")
DAMAGED = Text("Changed or lost since it was written", "absent")


class Part(msgspec.Struct, tag=str.lower):
    @property
    def template(self) -> str:
        return f"reports/blocks/{type(self).__name__.lower()}.html"


class Paragraph(Part):
    text: Value


class Bullets(Part):
    items: Sequence[Value]


class Quote(Part):
    text: Value


class Notice(Part):
    tone: Tone
    title: str
    text: str = ""


class Facts(Part):
    rows: Sequence[tuple[str, Value]]


class Table(Part):
    """`widths` are the columns' shares of the printed page. Without them, they are equal."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]
    widths: Sequence[int] = ()


class Chart(Part):
    """Values from 0 to 1, as level bars for each label or as a line that holds until the next value."""

    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float | None]]
    shape: Literal["bars", "steps"] = "bars"


class Node(msgspec.Struct):
    text: Value
    note: str = ""
    children: "Sequence[Node]" = ()


class Tree(Part):
    nodes: Sequence[Node]


Block = Paragraph | Bullets | Quote | Notice | Facts | Table | Chart | Tree


class Section(msgspec.Struct):
    """A `technical` one is folded away on the page and set small in the PDF.

    `closing` ones that follow each other share a page of the PDF, so that its last page is not nearly empty.
    Together they must fit on one.
    """

    title: str
    blocks: Sequence[Block]
    technical: bool = False
    closing: bool = False


class Document(msgspec.Struct):
    title: str
    sections: Sequence[Section]
    verdict: Notice | None = None


def counted(number: int, noun: str = "record") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
