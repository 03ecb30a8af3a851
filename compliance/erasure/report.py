"""The words of an erasure's report, for its page and its PDF."""

from collections.abc import Iterator

from compliance.deadlines import Regime
from compliance.erasure import caveats, probes
from compliance.erasure.probes import ProbeResult
from compliance.erasure.record import ErasureRecord
from compliance.erasure.results import CAUSES, Cause, ErasureResults
from compliance.models.requests import REFUSAL_GROUNDS, Request
from compliance.reports.documents import (
    Block,
    Bullets,
    Chart,
    Document,
    Facts,
    Notice,
    Paragraph,
    Section,
    Table,
    Text,
    Tone,
    Value,
    counted,
)
from compliance.reports.kinds import Kind, Reader
from ledger.actions import Action

Outcome = Request.Outcome

TONES: dict[str, Tone] = {Outcome.ERASED: "good", Outcome.NOTHING_HELD: "good", Outcome.PARTLY_ERASED: "warn"}
FINDINGS: dict[str, Text] = {
    ProbeResult.PASSED: Text(
        "Passed", "badge", "good", "Each probe used an erased record before the erasure, and none after."
    ),
    ProbeResult.FAILED: Text("Failed", "badge", "bad", "A probe still used an erased record."),
    ProbeResult.INCONCLUSIVE: Text(
        "Inconclusive", "badge", "warn", "A probe never found an erased record, or no model could answer it."
    ),
    ProbeResult.NOT_NEEDED: Text(
        "Not needed", "badge", "neutral", "Nothing that went could reach a decision."
    ),
}
ACTS: dict[str, str] = {
    Action.REQUEST_RECORDED: "Recorded the request and its date of receipt",
    Action.REQUEST_IDENTIFIED: "Confirmed the person's identity",
    Action.REQUEST_EXTENDED: "Extended the deadline",
    Action.REQUEST_APPROVED: "Approved the list",
    Outcome.REFUSED: "Refused the request",
    Outcome.WITHDRAWN: "Recorded that the person withdrew the request",
    "erase": "Chose to erase {}",
    "retrain": "Chose to retrain {}",
    "unrelated": "Judged that {} need not be erased",
    "keep": "Kept {} under an exception",
}


def document(record: ErasureRecord, reader: Reader) -> Document:
    sections = [_request(record, reader)]
    if found := record.results:
        sections += [_erased(record, found), _checked(record, found)]
    sections += [
        _attested(record, reader),
        Section("What remains", list(caveats.what_remains(record, reader))),
    ]
    sections.append(Section("What was not checked", [Bullets(list(caveats.not_checked(record, reader)))]))
    if found:
        sections.append(_technical(record, found, reader))
    return Document("Erasure report", sections, verdict(record.outcome, found, record.ground))


def verdict(outcome: str, found: ErasureResults | None, ground: str) -> Notice:
    if found is None:
        text = f"Nothing was erased. Ground: {REFUSAL_GROUNDS[ground]}." if ground else "Nothing was erased."
    elif outcome == Outcome.NOTHING_HELD:
        text = "Nothing that the request covers was found, so there was nothing to erase."
    else:
        text = f"{counted(found.counts.total(), 'record')} erased. "
        text += (
            " ".join(CAUSES[cause] for cause in found.causes) or "The checks afterwards found nothing left."
        )
    if found and found.mentions:
        text += f" Left in place: {counted(len(found.mentions), 'mention')} in other people's memories."
    return Notice(TONES.get(outcome, "neutral"), Outcome(outcome).label, text)


def _request(record: ErasureRecord, reader: Reader) -> Section:
    late = (record.closed_on - record.due_on).days
    scope = (
        "Everything about the person"
        if record.whole
        else Text("One fact", note="Its wording was erased when the request closed.")
    )
    rows: list[tuple[str, Value]] = [
        ("Reference", record.reference),
        (
            "Person",
            Text(record.subject, "code", note="An opaque reference.") if record.subject else "Not on record",
        ),
        ("To be erased", scope),
        ("Law", Regime(record.regime).label),
        ("Received", reader.when(record.received_on)),
        ("Due", reader.when(record.due_on)),
        (
            "Closed",
            Text(
                reader.when(record.closed_on),
                note=f"{counted(late, 'day')} late." if late > 0 else "In time.",
            ),
        ),
    ]
    return Section("The request", [Facts(rows)])


def _erased(record: ErasureRecord, found: ErasureResults) -> Section:
    staying = [item.place for item in (*found.leaks, *found.held)] + [item.place for item in found.kept]
    staying += ["mentions"] * len(found.mentions)
    counts = found.counts
    touched = sorted({*counts, *staying}, key=lambda name: (-counts[name], name))
    rows = [(record.places[name], f"{counts[name]:,}", f"{staying.count(name):,}") for name in touched]
    others = sorted(label for name, label in record.places.items() if name not in touched)
    blocks: list[Block] = []
    if rows:
        blocks.append(Paragraph("Erasing a record destroys its key and leaves a tombstone in the ledger."))
        blocks.append(Table("Places", ("Place", "Erased", "Still stored"), rows, (4, 1, 1)))
    if Cause.NOT_SEARCHED not in found.causes:
        blocks.append(Paragraph(f"Nothing to erase in: {'; '.join(others)}."))
    if found.late:
        blocks.append(
            Paragraph(
                f"Of these, {found.late:,} appeared after the approval and were caught while the erasure ran."
            )
        )
    if found.retrained:
        models = [
            (
                Text(model.model, "code"),
                f"{model.cases:,}" if model.cases else "None, so it was deleted",
                _share(model.accuracy_before),
                _share(model.accuracy),
            )
            for model in found.retrained
        ]
        columns = (
            "Model retrained without the person's cases",
            "Cases left",
            "Accuracy before",
            "Accuracy after",
        )
        blocks += [
            Table("Retrained models", columns, models, (3, 1, 1, 1)),
            Paragraph("Both accuracies are on the golden cases that are left."),
        ]
    return Section("What was erased", blocks)


def _checked(record: ErasureRecord, found: ErasureResults) -> Section:
    how = _how_checked(record)
    forgotten = (
        Text("Yes", "badge", "good", how) if found.verified_forgotten else Text("No", "badge", "warn", how)
    )
    facts = Facts(
        [
            ("Verified forgotten", forgotten),
            ("Leaks", f"{len(found.leaks):,}" if found.leaks else "None"),
            ("Compare check", FINDINGS[found.compare]),
            (
                "Tombstones",
                Text(
                    "Anchored", "badge", "good", "A signed checkpoint covered them before the request closed."
                )
                if found.erased
                else "None",
            ),
        ]
    )
    return Section("What the system checked", [facts, *compare_blocks(found)])


def _how_checked(record: ErasureRecord) -> str:
    if not record.searched:
        return "No search could run: the person was not on record, or another erasure had taken the concept."
    if not record.asked_again:
        return "Every place was read again after the erasure."
    return (
        f"Every place was read again after the erasure, recall was asked {counted(record.asked_again, 'question')}, "
        "and what is left was judged by meaning. A record that no model could judge counts as a leak."
    )


def compare_blocks(found: ErasureResults) -> Iterator[Block]:
    if not found.probes:
        return
    erased = {id for ids in found.erased.values() for id in ids}
    labels = [f"Probe {number}" for number in range(1, len(found.probes) + 1)]
    yield Paragraph(
        "A probe is an erased statement, or a question of the officer's, put to the decision engine. "
        "A bar is how likely the engine found it to be true. "
        "“No memory” is its answer with no lines, and “placebo” with as many unrelated ones. "
        "The probes' wording was erased too."
    )
    yield Chart("Compare check", labels, probes.series(found.probes))
    rows = [
        (
            label if probe.built_from else Text(label, note="The officer's own"),
            *(
                Text(f"{len(used)}", note=f"{len(erased.intersection(used)) or 'None'} of them erased")
                for used in (probe.used_before, probe.used_after)
            ),
            Text(FINDINGS[probe.finding].text, "badge", FINDINGS[probe.finding].tone),
        )
        for label, probe in zip(labels, found.probes, strict=True)
    ]
    yield Table("Lines used", ("Probe", "Lines before", "Lines after", "Result"), rows)
    believed = [label for label, probe in zip(labels, found.probes, strict=True) if probe.is_still_believed]
    if believed:
        text = "The engine infers it from lines that stayed, and may be wrong in that. Their ids are in the report."
        yield Notice("warn", f"Still seems true without the erased records: {', '.join(believed)}", text)


def _attested(record: ErasureRecord, reader: Reader) -> Section:
    rows = [
        (ACTS[act.what].format(counted(act.count, "item")), reader.name(act.actor), reader.when(act.ts))
        for act in record.acts
    ]
    blocks: list[Block] = [
        Paragraph(
            "These are people's statements and judgements. The system recorded them and did not check them."
        ),
        Table("Statements", ("What", "Who", "When"), rows, (4, 3, 3)),
    ]
    if record.recipients:
        told = [
            (
                each.name,
                each.result,
                Text(
                    each.name if each.closed_by == each.recipient else reader.name(each.closed_by),
                    note=reader.when(each.closed_at) if each.closed_at else "",
                ),
            )
            for each in record.recipients
        ]
        blocks.append(Table("Recipients", ("Recipient", "Result", "On the word of"), told, (3, 4, 3)))
    return Section("What people attested", blocks)


def _technical(record: ErasureRecord, found: ErasureResults, reader: Reader) -> Section:
    steps = [
        (Text(step.label, note=step.detail), reader.when(step.finished_at or ""), f"{step.position:,}")
        for step in record.steps
    ]
    facts: list[tuple[str, Value]] = [("Digest of the approved list", Text(record.digest, "code"))]
    facts += [
        (f"Erased: {record.places[place]}", Text(caveats.some(ids), "code"))
        for place, ids in found.erased.items()
    ]
    for number, probe in enumerate(found.probes, 1):
        facts.append((f"Probe {number} used before", Text(caveats.some(probe.used_before), "code")))
        facts.append((f"Probe {number} used after", Text(caveats.some(probe.used_after), "code")))
    return Section(
        "Steps and ids",
        [Table("Steps", ("Step", "Finished", "Ledger entry"), steps, (3, 3, 1)), Facts(facts)],
        technical=True,
    )


def _share(accuracy: float | None) -> str:
    return "—" if accuracy is None else f"{accuracy:.0%}"


KIND = Kind("erasure", Request, ErasureRecord, document, api="erasures", pages="requests")
