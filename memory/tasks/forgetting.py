"""Forget and delete as jobs, for subjects too large to handle within a request."""

from functools import partial
from typing import Any

import msgspec

from ledger import chain, jobs, notes, sql, tombstones
from ledger.actors import WRITERS, Actor
from ledger.errors import Conflict
from ledger.models.calls import Job
from ledger.models.sealed import Note
from memory import deleting, forgetting, inventory, subjects
from memory.deleting import Deleted
from memory.forgetting import Forgotten, Options, Outcome

# The most sealed bytes that a request works through itself: about 400 and 5,000 lines.
FORGET_AT_ONCE = 60_000
DELETE_AT_ONCE = 750_000
CONCEPT = "forget concept"


def forget_or_start(name: str, concept: str, options: Options, *, actor: Actor) -> Forgotten | Job:
    """A job's arguments are stored in the clear, so the concept waits for it in a sealed note."""
    actor.require(WRITERS)
    inventory.parse(concept)
    subject = subjects.find(name, tenant_id=actor.tenant_id)
    if subject is None or not _is_larger(subject.id, FORGET_AT_ONCE):
        return forgetting.forget(name, concept, options, actor=actor)
    with chain.writing(actor.tenant_id):
        job = jobs.start("forget", actor=actor, subject=subject.id, options=msgspec.to_builtins(options))
        notes.add(concept, about=job.id, kind=CONCEPT, subject="", actor=actor)
    return job


def delete_or_start(name: str, *, actor: Actor) -> Deleted | Job:
    actor.require(WRITERS)
    subject = subjects.find(name, tenant_id=actor.tenant_id)
    if subject is None or not _is_larger(subject.id, DELETE_AT_ONCE):
        return deleting.delete_subject(name, actor=actor)
    return jobs.start("delete", actor=actor, subject=subject.id)


def _present(actor: Actor, result: Any) -> Forgotten:
    return forgetting.present(msgspec.convert(result, Outcome), actor=actor)


@jobs.kind("forget", present=_present)
def forget(job: Job, actor: Actor, subject: str, options: dict[str, Any]) -> Outcome:
    waiting = list(Note.objects.filter(about=job.id).values_list("id", flat=True))
    try:
        for concept in notes.texts(waiting, actor=actor).values():
            chosen, progress = msgspec.convert(options, Options), partial(jobs.report_progress, job)
            return forgetting.run(subject, concept, chosen, actor=actor, progress=progress)
        raise Conflict("This job was interrupted, and its concept is erased. Send the call again.")
    finally:
        tombstones.erase(Note, waiting, actor=actor, cause="finished")


@jobs.kind("delete")
def delete(job: Job, actor: Actor, subject: str) -> Deleted:
    return deleting.run(subject, actor=actor)


@jobs.periodic(3600)
def erase_abandoned_concepts() -> None:
    """A job that is given up after many dead workers never reaches its own clean-up."""
    failed = Job.objects.filter(state=Job.State.FAILED, kind="forget").values("id")
    for note in Note.objects.filter(about__in=failed):
        tombstones.erase(Note, [note.id], actor=Actor.system(note.tenant_id), cause="finished")


def _is_larger(subject: str, size: int) -> bool:
    sample = f"SELECT length(sealed) AS size FROM memory_memory WHERE subject = %s LIMIT {size // 40}"
    return bool((sql.fetch(f"SELECT sum(size) FROM ({sample}) AS sample", [subject])[0][0] or 0) > size)
