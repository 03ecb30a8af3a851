"""The reply to an erasure that was carried out. Every statement in it comes from the sealed report."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

import msgspec

from compliance.erasure.record import ErasureRecord
from compliance.erasure.results import Cause, ErasureResults
from compliance.letters.wording import GROUNDS, day, received
from compliance.models.recipients import Notice
from compliance.models.requests import Request
from compliance.reports import sealing
from compliance.reports.documents import Bullets, Paragraph, Section, counted
from ledger.actors import Actor
from ledger.errors import Conflict

RECIPIENTS: dict[str, str] = {
    Notice.State.CONFIRMED: "We told {}, which confirmed that it has erased its copy. We have not checked this.",
    Notice.State.ATTESTED: "We told {}.",
    Notice.State.SKIPPED: "We decided that {} did not need to be told.",
}
SCOPE = (
    "This reply covers what our automated assistants remember about you. "
    "It does not cover the conversations themselves, or our other systems."
)


def sections(request: Request, *, actor: Actor) -> list[Section]:
    report = sealing.latest(request.id, actor=actor)
    record = msgspec.convert(report.body.content, ErasureRecord, str_keys=True) if report else None
    if record is None or record.results is None:
        raise Conflict(f"{request} has no report for a reply to rest on.")
    lists = {
        "What we still hold, and why": list(_still_held(record.results)),
        "Others who had your data": list(_recipients(record)),
        "What else you should know": list(_remains(record, record.results)),
    }
    opening = [Paragraph(received(request)), Paragraph(_result(record, record.results)), Paragraph(SCOPE)]
    return [
        Section("", opening),
        *(Section(title, [Bullets(items)]) for title, items in lists.items() if items),
    ]


def _result(record: ErasureRecord, found: ErasureResults) -> str:
    if record.outcome == Request.Outcome.NOTHING_HELD:
        return "We searched, and found nothing that your request covers. There was nothing to erase."
    erased = f"We erased {counted(found.counts.total())}" if found.erased else "We erased no records"
    if record.outcome == Request.Outcome.ERASED:
        return f"We have carried it out. {erased}, then searched again and found nothing left."
    if not found.erased:
        return "We have not erased anything. The reasons are below."
    if found.causes == [Cause.INCONCLUSIVE]:
        return (
            f"{erased}, then searched again and found nothing left. One further check gave no clear result."
        )
    return f"We have carried it out in part. {erased}, but not everything is gone."


def _still_held(found: ErasureResults) -> Iterator[str]:
    kept: defaultdict[tuple[str, date | None], int] = defaultdict(int)
    for item in found.kept:
        kept[item.ground, item.review_on] += 1
    for (ground, review_on), number in kept.items():
        why = (
            f" because {GROUNDS[ground]}"
            if ground in GROUNDS
            else " that we judged to be outside your request"
        )
        review = f" We will review this on {day(review_on)}." if review_on else ""
        yield f"We are keeping {counted(number)}{why}.{review}"
    if found.held:
        yield f"A legal hold or a restriction stops us from erasing {counted(len(found.held))} for now."
    if Cause.LEAK in found.causes:
        left = counted(len(found.leaks)) if found.leaks else "something"
        yield f"Our check afterwards found {left} that may still hold the information."
    if Cause.NOT_SEARCHED in found.causes:
        yield "We could not complete the search for this information. Please tell us again what you want erased."
    if found.id_stays:
        yield "We keep the id that we know you by, because what remains is filed under it."
    if found.mentions:
        yield f"You are mentioned in {counted(len(found.mentions))} about other people, which we have not erased."


def _recipients(record: ErasureRecord) -> Iterator[str]:
    for told in record.recipients:
        silent = (
            "We told {}, but it has not confirmed erasure."
            if told.reached
            else "We have no confirmation that {} was told."
        )
        yield RECIPIENTS.get(told.state, silent).format(told.name)
    if record.remains.readers_not_told:
        yield "Your data was also read by other systems or staff of ours, which were not sent a notice."
    if record.remains.copies:
        yield "Files that were exported or downloaded earlier were outside the reach of this erasure."


def _remains(record: ErasureRecord, found: ErasureResults) -> Iterator[str]:
    remains = record.remains
    if Cause.INCONCLUSIVE in found.causes:
        yield "We test whether our assistants' answers still draw on what was erased. That test gave no clear result."
    if not record.whole:
        yield "Our search is automatic, and can miss the same information in very different words."
    if not record.searched:
        yield "We did not search our records about other people for mentions of you."
    if remains.decisions_until:
        yield (
            f"Until {day(remains.decisions_until)} we keep the results of automated decisions about you "
            "that used nothing we erased."
        )
    if found.erased:
        until = f"they expire, by {day(remains.backups_until)}" if remains.backups_until else "they expire"
        yield f"Earlier backups may hold the data until {until}. If we restore one, the erasure is repeated."
    if found.erased and remains.dead_pages:
        yield "Encrypted traces can stay in our database's unused space until we next replace our encryption key."
    if remains.fingerprints_until:
        yield (
            f"Until {day(remains.fingerprints_until)} we keep coded fingerprints of what was erased, "
            "only so that an old file cannot bring it back."
        )
    if remains.who_asked_until:
        yield f"We keep a record of your request and our answer until {day(remains.who_asked_until)}."
    if found.erased:
        yield "Our audit log permanently shows that records existed and were erased. It does not hold what they said."
