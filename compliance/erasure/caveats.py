"""The part of an erasure's report that says what remains, and what was not checked."""

from collections.abc import Iterator, Sequence

from compliance.erasure.record import ErasureRecord
from compliance.erasure.results import ErasureResults
from compliance.models.requests import REFUSAL_GROUNDS
from compliance.reports.documents import (
    Block,
    Table,
    Text,
    Value,
    counted,
)
from compliance.reports.kinds import Reader

# The JSON and the bundle have them all.
LISTED_IDS = 40


def what_remains(record: ErasureRecord, reader: Reader) -> Iterator[Block]:
    found, remains = record.results, record.remains
    until = reader.when(remains.who_asked_until) if remains.who_asked_until else ""
    rows: list[Sequence[Value]] = [
        (
            "Who asked, and the request's remaining notes",
            "Sealed, as the record that the request was answered.",
            until,
        ),
        (
            "The ledger's entries, and the access log",
            "Opaque ids, times and commitments. A commitment cannot be tested once its key is destroyed.",
            "Permanently",
        ),
    ]
    if remains.other_requests:
        others = _listed("The record of the person's other requests", remains.other_requests)
        rows.append(
            (others, "Who asked, and the remaining notes, sealed.", "24 months after each one closes")
        )
    if remains.decisions_until:
        why = "Sealed answers that used no erased record. They hold no state and no question's wording."
        decisions = f"{counted(remains.decisions, 'decision record')} about the person"
        rows.append((decisions, why, f"{reader.when(remains.decisions_until)}, unless a hold applies"))
    if found:
        rows += _still_stored(found, reader)
    if found and found.erased:
        rows += _traces(record, reader)
    yield Table("What remains", ("What", "Why", "Until"), rows, (4, 5, 3))


def _still_stored(found: ErasureResults, reader: Reader) -> Iterator[Sequence[Value]]:
    exceptions: dict[tuple[str, str], list[str]] = {}
    for item in found.kept:
        why = REFUSAL_GROUNDS.get(item.ground, "Made from an erased line, and kept by the officer")
        review = f"Review on {reader.when(item.review_on)}" if item.review_on else "No date set"
        exceptions.setdefault((f"{why}. Decided by {reader.name(item.decided_by)}.", review), []).append(
            item.id
        )
    for (why, review), ids in exceptions.items():
        yield _listed(f"{counted(len(ids), 'item')} kept", ids), why, review
    if found.held:
        held = _listed(f"{counted(len(found.held), 'item')} on hold", [item.id for item in found.held])
        yield held, "A legal hold or a restriction forbids erasure.", "Released, and erased by a new request"
    if found.leaks:
        leaks = _listed(counted(len(found.leaks), "leak"), [item.id for item in found.leaks])
        yield (
            leaks,
            " ".join(list(dict.fromkeys(item.why for item in found.leaks))[:3]),
            "Erased by a new request",
        )
    if found.id_stays:
        yield "The person's id", "What stays is filed under it.", "The rest has gone"
    if found.judged_unrelated:
        unrelated = _listed(
            f"{counted(len(found.judged_unrelated), 'item')} judged unrelated", found.judged_unrelated
        )
        yield (
            unrelated,
            "The search flagged them. In the officer's judgement they do not state the fact.",
            "Not part of this request",
        )
    if found.mentions:
        mentions = _listed(
            f"{counted(len(found.mentions), 'mention')} in other people's memories", found.mentions
        )
        yield (
            mentions,
            "They belong to somebody else, and were not chosen for erasure.",
            "Erased with their own subject",
        )


def _traces(record: ErasureRecord, reader: Reader) -> Iterator[Sequence[Value]]:
    remains = record.remains
    if remains.fingerprints_until:
        what = f"{counted(remains.fingerprints, 'keyed fingerprint')} in the vault"
        yield (
            what,
            "So that importing an old file does not bring an erased line back.",
            reader.when(remains.fingerprints_until),
        )
    expiry = (
        f"{reader.when(remains.backups_until)}, by your stated period"
        if remains.backups_until
        else "No backup period is set"
    )
    yield (
        "Backups made before the erasure",
        "A vault backup holds the keys until it expires or the master key is rotated and the old one destroyed. "
        "A restore repeats this erasure.",
        expiry,
    )
    if remains.dead_pages:
        yield (
            "Dead pages of the PostgreSQL vault",
            "They can still hold the destroyed keys, wrapped under the master key.",
            "The master key is rotated and the old one destroyed",
        )
    for copy in remains.copies:
        what = f"A download of {copy.reference}" if copy.reference else "An export"
        made = f"{reader.name(copy.actor)}, {reader.when(copy.ts)}"
        yield (
            Text(what, note=made),
            "A copy outside the system, which this erasure cannot reach.",
            "Its holder deletes it",
        )
    for told in record.recipients:
        if told.state == "abandoned":
            yield f"Whatever {told.name} holds", told.result, "Unknown"


def not_checked(record: ErasureRecord, reader: Reader) -> Iterator[str]:
    if record.results:
        moment = next(step.finished_at for step in record.steps if step.name == "residue")
        yield f"Anything written after {reader.when(moment or '')}, when the residue check ended."
        if not record.whole:
            yield "A paraphrase that the language models miss. They judge meaning, and can be wrong."
        if record.mentions_searched_at:
            searched = reader.when(record.mentions_searched_at)
            yield f"Other people's memories, beyond a search for the person's name on {searched}."
        else:
            yield "Other people's memories, which may mention the person. They were not searched."
        yield "The raw conversations, and whatever your agents and recipients keep in their own systems."
        if others := record.remains.readers_not_told:
            names = ", ".join(map(reader.name, others))
            yield f"What these readers hold. They are not in the register of recipients, and were not told: {names}."
        if record.open_alarms:
            yield "The soundness of the ledger itself: an alarm about it was open when this report was sealed."
    yield "Whether the law required this outcome. Article numbers are for reference, and this is not legal advice."


def _listed(title: str, ids: Sequence[str]) -> Text:
    return Text(title, note=some(ids, 5))


def some(ids: Sequence[str], most: int = LISTED_IDS) -> str:
    more = f" and {len(ids) - most:,} more in the report's JSON" if len(ids) > most else ""
    return " ".join(ids[:most]) + more or "None"
