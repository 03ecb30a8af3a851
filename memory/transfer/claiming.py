"""Taking a subject, or an export of one, over into another subject."""

from collections.abc import Callable

import msgspec

from ledger import chain, jobs, limits, records, refiling, sql
from ledger.actions import Action
from ledger.actors import WRITERS, Actor
from ledger.errors import Conflict, Refused
from ledger.models.calls import Job
from memory import erasing, holds, listing, subjects
from memory.models.memories import Memory, Subject
from memory.models.transfer import Import
from memory.transfer import importing, replay, uploads
from memory.transfer.reading import Options

JOB, MOVE_JOB = "claim", "move"
AT_ONCE = 5_000  # The most lines that a request moves itself.
# Called with the two references in the claiming transaction, before anything moves. Each may refuse.
before_claiming: list[Callable[[str, str], None]] = []


class Claimed(msgspec.Struct):
    """`moved` counts the memories that changed subject, and `other_records` what went with them.

    `file` says what became of an export's rows. Those that were moved count there as duplicates.
    """

    moved: int = 0
    other_records: int = 0
    file: importing.ImportResult | None = None


def claim_subject(name: str, into: str, *, actor: Actor) -> Claimed | Job:
    """Move all that is held on one subject to another, and erase the first one's id. Nothing is copied."""
    actor.require(WRITERS)
    if name == into:
        raise Refused("A subject cannot be claimed into itself.", field="subject")
    with chain.writing(actor.tenant_id):
        source = subjects.find(name, tenant_id=actor.tenant_id)
        if source is None:
            return Claimed()
        target = subjects.ensure([into], actor=actor)[into]
        if _is_large(source.id):
            return jobs.start(MOVE_JOB, actor=actor, source=source.id, target=target)
        return move(source.id, target, actor=actor)


def claim_export(data: bytes, into: str, *, actor: Actor) -> Job:
    """Import one subject's file into another subject.

    If its lines are still here under their first subject, that subject is claimed: importing them again would
    leave two copies, of which an erasure would reach one.
    """
    limits.check_text(into, field="subject", limit=limits.LABEL)
    file = importing.read(data, Options(subject=into), actor=actor)
    former = {row.subject for row in file.rows.values()} - {into}
    query = "SELECT DISTINCT subject, tenant_id FROM memory_memory WHERE id IN ({})"
    named = [row.memory_id for row in file.rows.values() if row.memory_id]
    owners = {ref for ref, tenant_id in sql.fetch_in(query, named) if tenant_id == actor.tenant_id}
    if len(former) > 1 or len(owners) > 1:
        raise Refused("This file holds more than one subject. Claim an export of one.", field="export")
    source = next((ref for ref, name in subjects.names(owners, actor=actor).items() if name != into), "")
    for row in file.rows.values():
        row.subject = into
    planned = importing.plan(file, actor=actor, former_names=tuple(former), claimed=source)
    arguments: dict[str, int | str] = {"moved": 0, "others": 0}
    if source:
        with chain.writing(actor.tenant_id):
            target = subjects.ensure([into], actor=actor)[into]
            if _is_large(source):
                arguments = {"source": source, "target": target}
            else:
                arguments = _counts(move(source, target, actor=actor))
    return importing.start(importing.stage(planned, actor=actor).id, actor=actor, kind=JOB, **arguments)


def move_for_import(
    job: Job, import_id: str, source: str, target: str, *, actor: Actor
) -> dict[str, int | str]:
    """Move a large subject, or discard the import if that is refused. Returns the counts.

    They take the subjects' place among the job's arguments, so a job that starts again answers the same.
    """
    try:
        with chain.writing(actor.tenant_id):
            importing.require_open(records.get(Import, import_id, actor=actor))
            counts = _counts(move(source, target, actor=actor))
            Job.objects.filter(id=job.id).update(arguments={"import_id": import_id, **counts})
    except Refused:
        with chain.writing(actor.tenant_id):
            if not (started := records.get(Import, import_id, actor=actor)).has_ended:
                uploads.end(started, Import.State.DISCARDED, actor=actor)
        raise
    return counts


def move(source: str, target: str, *, actor: Actor) -> Claimed:
    """Inside `chain.writing`: `claim_subject` by references. Either may have been erased while a job waited."""
    if not Subject.objects.filter(id=source).exists():
        return Claimed()
    if not Subject.objects.filter(id=target).exists():
        raise Conflict("The claiming subject has just been erased, so nothing was moved.", field="subject")
    if holds.held([(source, source)]):
        raise Conflict("A hold covers the subject to be claimed. An officer must release it first.")
    listing.require_unrestricted(target, actor=actor)
    for hook in before_claiming:
        hook(source, target)
    kinds = [model for model in records.sealed_models().values() if model is not Subject]
    moved = {model: refiling.refile(model, source, target, actor=actor) for model in kinds}
    lines = moved.pop(Memory)
    others = sum(map(len, moved.values()))
    # Otherwise an old file would bring the lines back under the old id, out of reach of the new one's erasure.
    replay.remember(actor.tenant_id, {source: replay.texts_of(lines)[target]}, filed_under=target)
    chain.append(
        Action.CLAIMED, target, actor=actor, count=len(lines), other_records=others, **{"from": source}
    )
    subjects.touch([target])
    erasing.erase(Subject, [source], actor=actor, cause="claim")
    return Claimed(len(lines), others)


def _is_large(subject: str) -> bool:
    return Memory.objects.filter(subject=subject)[AT_ONCE:].exists()


def _counts(claimed: Claimed) -> dict[str, int | str]:
    return {"moved": claimed.moved, "others": claimed.other_records}
