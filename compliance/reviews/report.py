"""A review's casefile in words."""

from msgspec.structs import replace

from compliance.models.reviews import Review
from compliance.provenance import wording
from compliance.reports.documents import (
    ERASED,
    Block,
    Bullets,
    Document,
    Facts,
    Notice,
    Paragraph,
    Quote,
    Section,
    Text,
    counted,
)
from compliance.reports.kinds import Kind, Reader
from compliance.reviews import reviewing
from compliance.reviews.casefile import Casefile, LedgerCheck, Remark

ATTESTED = (
    "The summary and the findings are the words of the people named under them. The source, conversation and "
    "messages of a memory are as its writer gave them. The system checked whether any of this has changed since it "
    "was written, and not whether it is true."
)


def document(casefile: Casefile, reader: Reader) -> Document:
    findings: list[Block] = [Quote(remark(each, reader)) for each in casefile.findings]
    sections = [Section("What happened", incident(casefile, reader))]
    if findings:
        sections.append(Section("Findings", findings))
    for number, dossier in enumerate(casefile.memories, 1):
        name = f"Memory {number}" if len(casefile.memories) > 1 else "The memory"
        line = Quote(wording.line(dossier.id, reader))
        facts = [
            *wording.answers(dossier, reader),
            *wording.standing(dossier, reader),
            *wording.fingerprints(dossier),
        ]
        sections += [
            Section(name, [line, Facts([row for block in facts for row in block.rows])]),
            Section(f"{name}: confidence", wording.confidence(dossier, reader)),
            Section(f"{name}: where it came from", wording.trace(dossier, reader)),
            Section(f"{name}: who read it", wording.audience(dossier, reader)),
        ]
    sections += [
        Section("Timeline", wording.timeline(casefile.memories, casefile.recall, reader)),
        Section("What was checked", [Paragraph(ATTESTED), *not_covered(casefile.verification)]),
    ]
    return Document("Incident review", sections, verdict(casefile.verification, reader))


def incident(casefile: Casefile, reader: Reader) -> list[Block]:
    summaries = [remark(each, reader) for each in casefile.remarks if each.kind == reviewing.SUMMARY]
    rows = [("Review opened", f"{reader.when(casefile.opened_at)}, by {reader.name(casefile.opened_by)}")]
    if recall := casefile.recall:
        lines = counted(recall.lines, "line")
        rows.append(
            ("Recall under review", f"{reader.when(recall.ts)}: {lines} to {reader.name(recall.actor)}")
        )
    return [Quote(summaries[0] if summaries else ERASED), Facts(rows)]


def remark(remark: Remark, reader: Reader) -> Text:
    return replace(reader.text(remark.id), note=f"{reader.name(remark.actor)}, {reader.when(remark.ts)}")


def verdict(check: LedgerCheck | None, reader: Reader) -> Notice:
    if check is None:
        return Notice("info", "The ledger has not been verified in full yet")
    run = f"A full verification on {reader.when(check.finished)}"
    if check.valid:
        return Notice(
            "good", "The record is intact", f"{run} checked {check.total:,} entries and found no change."
        )
    where = "" if check.first_broken_at is None else f" at entry {check.first_broken_at:,}"
    return Notice("bad", "The record is not intact", f"{run} failed{where}. {check.reason}")


def not_covered(check: LedgerCheck | None) -> list[Block]:
    return [Bullets(check.not_covered)] if check and check.not_covered else []


KIND = Kind("review", Review, Casefile, document, api="reviews", pages="reviews")
