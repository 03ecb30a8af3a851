"""Opening a review and writing in it.

A review can span subjects, so its notes name none. `compliance.places.reviews` finds them for an erasure.
"""

from collections.abc import Sequence

from django.db.models import Max, QuerySet

from compliance.models.reviews import Review, ReviewedLine
from ledger import chain, ids, limits, notes, records, tombstones
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor
from ledger.errors import Conflict, NotFound, Refused
from ledger.models.reads import Read
from ledger.models.sealed import Note
from memory import holds
from memory.models.memories import Memory

MEMORIES = 100
FINDINGS = 100
SUMMARY, FINDING = "summary", "finding"


def open_review(memory_ids: Sequence[str], summary: str, *, read: int | None = None, actor: Actor) -> Review:
    """`read` is the access-log row of the recall that gave the harmful answer, if it is known."""
    actor.require(OFFICERS)
    limits.check_text(summary, field=SUMMARY)
    wanted = list(dict.fromkeys(memory_ids))
    if not 0 < len(wanted) <= MEMORIES:
        raise Refused(f"A review takes from 1 to {MEMORIES} memories.", field="memory_ids")
    with chain.writing(actor.tenant_id):
        subjects = {id: _subject_of(id, actor) for id in wanted}
        if read is not None and subjects.keys().isdisjoint(find_read(read, actor=actor).record_ids):
            raise Refused("That recall returned none of these memories.", field="memory_ids")
        last = Review.objects.filter(tenant_id=actor.tenant_id).aggregate(last=Max("number"))["last"]
        review = Review.objects.create(
            id=ids.new_id("rev"),
            tenant_id=actor.tenant_id,
            number=(last or 0) + 1,
            opened_by=actor.id,
            read=read,
        )
        ReviewedLine.objects.bulk_create(
            ReviewedLine(review=review, memory=id, subject=subject) for id, subject in subjects.items()
        )
        chain.append(Action.REVIEW_OPENED, review.id, actor=actor, number=review.number, memories=wanted)
        notes.add(summary, about=review.id, kind=SUMMARY, subject="", actor=actor)
    return review


def add_finding(review: Review, text: str, *, actor: Actor) -> str:
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        _require_open(review)
        if notes_of(review).filter(kind=FINDING).count() >= FINDINGS:
            raise Refused(f"A review holds at most {FINDINGS} findings.", field=FINDING)
        return notes.add(text, about=review.id, kind=FINDING, subject="", actor=actor)


def withdraw_finding(review: Review, note_id: str, *, actor: Actor) -> None:
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        _require_open(review)
        if is_held(review):
            raise Conflict("A hold covers this review's memories, so its findings must be kept.")
        found = notes_of(review).filter(kind=FINDING, id=note_id).values_list("id", flat=True)
        tombstones.erase(Note, list(found), actor=actor, cause="withdrawn")


def notes_of(review: Review) -> QuerySet[Note]:
    return Note.objects.filter(about=review.id).order_by("written")


def is_held(review: Review) -> bool:
    return bool(holds.held(review.lines.values_list("memory", "subject")))


def find_read(id: int, *, actor: Actor) -> Read:
    if read := Read.objects.filter(id=id, tenant_id=actor.tenant_id).first():
        return read
    raise NotFound("The access log has no such recall.")


def _subject_of(memory_id: str, actor: Actor) -> str:
    try:
        return records.get(Memory, memory_id, actor=actor).subject
    except NotFound as missing:
        raise NotFound(f"{memory_id}: {missing.detail}", field="memory_ids") from None


def _require_open(review: Review) -> None:
    review.refresh_from_db()
    if review.sealed_at:
        raise Conflict(f"{review} is sealed and cannot be changed. Open a new review.")
