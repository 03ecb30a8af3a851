"""A dossier in words: the three questions, the write record, confidence, the trace, and who read it."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from compliance.provenance.dossiers import Dossier, Event, Origin, Use
from compliance.reports.documents import Block, Chart, Facts, Node, Paragraph, Table, Text, Tone, Tree, Value
from compliance.reports.kinds import Reader
from ledger.actions import Action
from memory.statements import Line, Statement

LAYERS = {1: "Fact (L1)", 2: "Summary (L2)", 3: "Summary of summaries (L3)"}
STATES: dict[str, tuple[str, Tone]] = {
    "active": ("In use", "good"),
    "masked": ("Masked", "warn"),
    "deleted": ("Soft-deleted", "warn"),
    "superseded": ("Superseded", "neutral"),
    "merged": ("Merged", "neutral"),
    "erased": ("Erased", "neutral"),
    "lost": ("Lost", "bad"),
}
READS = {
    "recall": "Recalled",
    "decision": "Used in a decision",
    "list": "Listed",
    "view": "Looked at",
    "trace": "Traced",
    "audit": "Audited",
    "search": "Found by a search",
    "export": "Exported",
    "report": "Shown in a report",
}
NOT_GIVEN = Text("Not given by the writer", "absent")
SHOWN_MESSAGES = 20


def state(name: str) -> Text:
    label, tone = STATES[name]
    return Text(label, "badge", tone)


def labelled(lines: Iterable[Line]) -> list[tuple[Line, Text, str]]:
    """Each with its state and its layer in words."""
    return [(each, state(each.state), LAYERS[each.layer]) for each in lines]


def line(id: str, reader: Reader) -> Text:
    statement = reader.opened(id, Statement)
    return Text(statement.text, "quote") if statement else reader.absent(id)


def answers(dossier: Dossier, reader: Reader) -> list[Facts]:
    """Which conversation wrote it, who the writer was, and who set its confidence."""
    return [Facts([*authorship(dossier, reader).rows, *trust(dossier, reader).rows])]


def authorship(dossier: Dossier, reader: Reader) -> Facts:
    statement, first = reader.opened(dossier.id, Statement), dossier.events[0]
    source = _given(statement.source) if statement else reader.absent(dossier.id)
    how = "Imported" if dossier.imported else "Written"
    by = f"{how} by {reader.name(first.actor)} on {reader.when(first.ts)}"
    if dossier.first_written:
        by += f". Said to date from {reader.when(dossier.first_written)}"
    conversation = _conversation(dossier, reader)
    return Facts(
        [("Which conversation wrote it?", conversation), ("Who was the source?", replace(source, note=by))]
    )


def trust(dossier: Dossier, reader: Reader) -> Facts:
    first = dossier.events[0]
    setter = f"{reader.name(first.actor)} set it to {_number(first.confidence)}."
    return Facts([("Who set its confidence?", setter), ("Was it lowered?", _lowering(dossier, reader))])


def standing(dossier: Dossier, reader: Reader) -> list[Facts]:
    rows: list[tuple[str, Value]] = [
        ("Person", replace(reader.text(dossier.subject), href=f"/people/{dossier.subject}")),
        ("State", state(dossier.state)),
        ("Kind", LAYERS[dossier.layer]),
        ("Confidence", _number(dossier.confidence)),
    ]
    if newer := dossier.replaced_by:
        rows.append(("Replaced by", replace(line(newer, reader), href=f"/memories/{newer}")))
    rows += [("Summed up in", replace(line(id, reader), href=f"/memories/{id}")) for id in dossier.summaries]
    return [Facts(rows)]


def fingerprints(dossier: Dossier) -> list[Facts]:
    return [
        Facts([("Memory id", Text(dossier.id, "code")), ("Commitment", Text(dossier.commitment, "code"))])
    ]


def write_record(dossier: Dossier, reader: Reader) -> list[Block]:
    rows = [_event_row(event, reader) for event in dossier.events]
    return [
        Table("Ledger entries", ["When", "What", "Who", "Entry"], rows, [5, 8, 5, 2]),
        *_left_out(dossier),
    ]


def confidence(dossier: Dossier, reader: Reader) -> list[Block]:
    changes = [event for event in dossier.events if event.confidence is not None]
    rows: list[list[Value]] = [
        [reader.when(event.ts), _move(event), reader.name(event.actor), _reason(event, reader)]
        for event in changes
    ]
    labels = [reader.when(event.ts, "j M, H:i") for event in changes]
    chart = Chart(
        "Confidence over time", labels, {"Confidence": [event.confidence for event in changes]}, "steps"
    )
    table = Table("Changes of confidence", ["When", "Confidence", "Who", "Why"], rows, [6, 3, 6, 8])
    return [chart, table, *_left_out(dossier)]


def trace(dossier: Dossier, reader: Reader) -> list[Block]:
    end = (
        "The trace ends at message ids. The messages themselves are in the system that held the conversation."
    )
    return [Tree([_node(dossier.trace, reader)]), Paragraph(end)]


def audience(dossier: Dossier, reader: Reader) -> list[Block]:
    rows = [
        [reader.name(row.actor), READS.get(row.kind, row.kind), f"{row.times:,}", reader.when(row.last)]
        for row in dossier.audience
    ]
    table = Table("Who read it", ["Who", "How", "Times", "Last time"], rows, [6, 5, 2, 6])
    return [table if rows else Paragraph("Nobody had read it before now.")]


def timeline(dossiers: Sequence[Dossier], recall: Use | None, reader: Reader) -> list[Block]:
    """The entries, the writes of the sources and the latest uses of all the memories, in order of time."""
    rows: list[tuple[str, list[Value]]] = []
    for number, dossier in enumerate(dossiers, 1):
        name = f"Memory {number}" if len(dossiers) > 1 else "The memory"
        for event in dossier.events:
            rows.append((event.ts, _event_row(event, reader, name if len(dossiers) > 1 else "")))
        for node in {node.id: node for node in dossier.trace.walk() if node.id != dossier.id}.values():
            if node.written_at and node.writer:
                what = Text(f"Source of {name.lower()} written", note=line(node.id, reader).text)
                rows.append(
                    (node.written_at, [reader.when(node.written_at), what, reader.name(node.writer), ""])
                )
    uses = {use.read: use for dossier in dossiers for use in dossier.uses} | (
        {recall.read: recall} if recall else {}
    )
    for use in uses.values():
        what = Text(READS.get(use.kind, use.kind), note="The recall under review" if use is recall else "")
        rows.append((use.ts, [reader.when(use.ts), what, reader.name(use.actor), "Access log"]))
    ordered = [cells for _, cells in sorted(rows, key=lambda row: row[0])]
    return [Table("Timeline", ["When", "What", "Who", "Entry"], ordered, [10, 15, 11, 5])]


def _given(label: str | None) -> Text:
    return Text(label, "quote") if label else NOT_GIVEN


def _number(value: float | None) -> str:
    return f"{value:.2f}" if value == round(value or 0, 2) else f"{value:.6g}"


def _entry(position: int) -> Value:
    return Text(f"{position:,}", href=f"/ledger/entries/{position}")


def _conversation(dossier: Dossier, reader: Reader) -> Text:
    own = reader.opened(dossier.id, Statement)
    if own is None:
        return reader.absent(dossier.id)
    if own.conversation:
        return Text(own.conversation, "quote", note=_sentence(_whereabouts(own)))
    sources = (reader.opened(node.id, Statement) for node in dossier.trace.walk())
    named = dict.fromkeys(source.conversation for source in sources if source and source.conversation)
    if named:
        return Text(", ".join(named), "quote", note="Through its sources: see the trace")
    return replace(NOT_GIVEN, note=_sentence(_whereabouts(own)))


def _whereabouts(statement: Statement) -> list[str]:
    parts = []
    if statement.turns:
        first, last = statement.turns
        parts.append(f"turn {first}" if first == last else f"turns {first} to {last}")
    if ids := statement.message_ids:
        more = f" and {len(ids) - SHOWN_MESSAGES} more" * (len(ids) > SHOWN_MESSAGES)
        parts.append(f"message{'s' * (len(ids) > 1)} {', '.join(map(str, ids[:SHOWN_MESSAGES]))}{more}")
    return parts


def _sentence(parts: Iterable[str]) -> str:
    joined = " · ".join(parts)
    return joined[:1].upper() + joined[1:]


def _lowering(dossier: Dossier, reader: Reader) -> Value:
    lowered = [event for event in dossier.events if (event.previous or 0) > (event.confidence or 0)]
    now = _number(dossier.confidence)
    if not lowered:
        return f"{'Not in the changes shown' if dossier.feedback_left_out else 'No'}. It stands at {now}."
    last = lowered[-1]
    often = f"Yes, {len(lowered)} times; last" if len(lowered) > 1 else "Yes:"
    moved = f"from {_number(last.previous)} to {_number(last.confidence)}"
    said = f"{often} {moved}, by {reader.name(last.actor)} on {reader.when(last.ts)}. It stands at {now}."
    return Text(said, note=f"Reason: {_reason(last, reader).text}")


def _move(event: Event) -> str:
    return " → ".join(_number(value) for value in (event.previous, event.confidence) if value is not None)


def _reason(event: Event, reader: Reader) -> Text:
    if event.note:
        return reader.text(event.note)
    return Text(f"Feedback: {event.feedback}" if event.feedback else "The writer's first value")


def _event_row(event: Event, reader: Reader, name: str = "") -> list[Value]:
    what = [name, str(Action(event.action).label)]
    if event.confidence is not None:
        what.append(_move(event) if event.previous is not None else f"confidence {_move(event)}")
    why = _reason(event, reader).text if event.note or event.feedback else ""
    said = Text(" · ".join(filter(None, what)), note=why)
    return [reader.when(event.ts), said, reader.name(event.actor), _entry(event.position)]


def _left_out(dossier: Dossier) -> list[Block]:
    count = dossier.feedback_left_out
    return [
        Paragraph(f"{count:,} earlier changes by feedback are in the ledger and not listed here.")
    ] * bool(count)


def _node(origin: Origin, reader: Reader) -> Node:
    parts = [LAYERS[origin.layer]] if origin.layer else []
    if origin.state not in ("active", "erased"):
        parts.append(STATES[origin.state][0].lower())
    if statement := reader.opened(origin.id, Statement):
        parts += [f"source {statement.source}"] * bool(statement.source)
        parts += [f"conversation {statement.conversation}"] * bool(statement.conversation)
        parts += _whereabouts(statement)
    if origin.messages_kept_until:
        day = reader.when(origin.messages_kept_until)
        gone = origin.messages_probably_expired
        parts.append(f"the messages probably expired on {day}" if gone else f"messages kept until {day}")
    parts += ["it has more sources than are shown"] * origin.partial
    text = replace(line(origin.id, reader), href=f"/memories/{origin.id}")
    return Node(text, _sentence(parts), [_node(source, reader) for source in origin.sources])
