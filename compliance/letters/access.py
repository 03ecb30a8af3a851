"""The reply to an access request, with the copy in it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from compliance.access.copy import AccessCopy, DataUse, HeldItem
from compliance.deadlines import Regime
from compliance.letters.wording import day, received
from compliance.models.requests import Request
from compliance.reports.documents import (
    Block,
    Bullets,
    Paragraph,
    Quote,
    Section,
    Table,
    Text,
    Value,
    counted,
)

# With more, the letter refers to the JSON file, which has them all.
MOST_ITEMS = 2_000
USES = {
    "recall": "recalled for a conversation",
    "decision": "used in an automated decision",
    "export": "exported",
}
STATES = {
    "masked": "Hidden from our assistants.",
    "deleted": "Marked as deleted, and still stored.",
    "superseded": "Replaced by a later version.",
    "merged": "Merged with a duplicate.",
}
SCOPE = (
    "This reply covers what our automated assistants keep under your id. It does not cover the conversations "
    "themselves, our file on your requests, mentions of you in other people's records, or our other systems."
)


def nothing_held(request: Request) -> list[Section]:
    found = "We searched, and found nothing under the id that you gave."
    return [Section("", [Paragraph(received(request)), Paragraph(found), Paragraph(SCOPE)])]


def sections(request: Request, copy: AccessCopy) -> list[Section]:
    zone = ZoneInfo(request.tenant.time_zone)
    opening = [
        received(request),
        f"The copy that comes with this letter has {counted(len(copy.items))}, as held on {_day(copy.as_of, zone)}.",
        *_gaps(copy),
        SCOPE,
    ]
    rights = "correct or erase your data"
    if request.regime != Regime.CCPA:
        rights += ", or to restrict its use, and you can object to its use"
    return [
        Section("", [Paragraph(text) for text in opening]),
        *([Section("Why we hold it", [Paragraph(copy.purposes)])] if copy.purposes else []),
        Section("How long we keep it", _retention(copy)),
        Section("Who has read it", [_uses(copy.read_by, zone)]),
        Section("Your rights", [Paragraph(f"You can ask us to {rights}.")]),
    ]


def enclosure(request: Request, copy: AccessCopy) -> list[Section]:
    if len(copy.items) > MOST_ITEMS:
        return [
            Section("Your data", [Paragraph("It is too much to print, so it is enclosed as a JSON file.")])
        ]
    zone, kinds = ZoneInfo(request.tenant.time_zone), defaultdict(list)
    for item in sorted(copy.items, key=lambda item: item.written_at is None):
        kinds[item.kind].append(item)
    return [Section(f"Your data: {kind.lower()}", _items(kind, items, zone)) for kind, items in kinds.items()]


def _gaps(copy: AccessCopy) -> Iterator[str]:
    if copy.withheld:
        yield f"We left out {counted(copy.withheld)} to protect the rights of others."
    if copy.erased_since:
        yield f"Since that day we have erased {counted(copy.erased_since)}, which the copy therefore lacks."


def _retention(copy: AccessCopy) -> list[Block]:
    if not copy.retention:
        return [Paragraph("No automatic time limit is set. It is kept until we erase it.")]
    return [
        Paragraph("Unless a hold applies, we erase the following automatically:"),
        Bullets(copy.retention),
    ]


def _uses(uses: list[DataUse], zone: ZoneInfo) -> Block:
    rows = []
    for use in uses:
        times: defaultdict[str, int] = defaultdict(int)
        for kind, number in use.times.items():
            times[USES.get(kind, "looked at")] += number
        how = ", ".join(
            f"{verb} {'once' if n == 1 else counted(n, 'time')}" for verb, n in sorted(times.items())
        )
        rows.append((use.by, how.capitalize(), _day(use.last, zone)))
    return Table("Who has read it", ("Who", "How", "Last on"), rows, (3, 5, 3))


def _items(kind: str, items: list[HeldItem], zone: ZoneInfo) -> list[Block]:
    if items[0].written_at is None:
        return [Quote(_text(item)) for item in items]
    rows = [
        (
            _text(item),
            item.source or ("A summary of other records" if item.is_summary else "Not recorded"),
            _day(datetime.fromisoformat(item.written_at), zone) if item.written_at else "",
        )
        for item in items
    ]
    return [Table(kind, ("What we hold", "Source", "Written on"), rows, (6, 3, 3))]


def _text(item: HeldItem) -> Value:
    if item.text is None:
        return Text("A record that has no readable text", "absent")
    return Text(item.text, "quote", note=STATES.get(item.state or "", ""))


def _day(moment: datetime, zone: ZoneInfo) -> str:
    return day(moment.astimezone(zone).date())
