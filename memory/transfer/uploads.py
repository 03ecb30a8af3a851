"""A file's new rows, sealed by subject from the time they are read until their import ends."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

import msgspec
from django.utils import timezone

from ledger import chain, records, sql, tombstones
from ledger.actions import Action
from ledger.actors import Actor
from ledger.models.sealed import Note, Sealed
from memory import holds, subjects
from memory.models.memories import Subject
from memory.models.transfer import Import, Upload
from memory.transfer.linking import Pending
from memory.transfer.sieve import Group

# Rows stored under one hold of the tenant's lock.
PORTION = 5_000
KEPT_FOR = timedelta(hours=1)
LISTED_ROWS = 1_000


def expiry() -> datetime:
    return timezone.now() + KEPT_FOR


def seal(started: Import, groups: Iterable[Group], *, actor: Actor) -> None:
    """The uploads are entered as the system's, or erasing them would void the caller's Idempotency-Key."""
    for number, portion in enumerate(_portions(groups)):
        with chain.writing(actor.tenant_id):
            refs = subjects.ensure([name for name, _ in portion], actor=actor)
            drafts = [draft(started.id, number, refs[name], rows) for name, rows in portion]
            records.create_many(Upload, drafts, actor=Actor.system(actor.tenant_id))


def draft(import_id: str, number: int, subject: str, rows: Sequence[Pending]) -> records.Draft:
    return records.Draft(msgspec.msgpack.encode(rows), subject, {"import_id": import_id, "number": number})


def rows_of(uploads: Iterable[Sealed]) -> dict[str, list[Pending]]:
    decode = msgspec.msgpack.Decoder(list[Pending]).decode
    return {id: decode(plain) for id, plain in records.open_many(uploads, bytes).items()}


def portion(started: Import, number: int) -> list[Group]:
    uploads = list(Upload.objects.filter(import_id=started.id, number=number).order_by("written"))
    opened = rows_of(uploads)
    names = subjects.names([upload.subject for upload in uploads], actor=Actor.system(started.tenant_id))
    return [
        Group(names[upload.subject], upload.subject, opened[upload.id])
        for upload in uploads
        if upload.id in opened and upload.subject in names
    ]


def note_erased(started: Import, numbers: Iterable[int]) -> None:
    started.erased_rows = sorted({*started.erased_rows, *numbers})[:LISTED_ROWS]


def end(started: Import, state: Import.State, *, actor: Actor) -> None:
    """Inside `chain.writing`: erase the uploads, and record what came in.

    A hold does not stop this. It keeps what is held about a person, and an upload is only on its way there.
    """
    system = Actor.system(started.tenant_id)
    filed = dict(Upload.objects.filter(import_id=started.id).values_list("id", "subject"))
    refs = set(filed.values())
    tombstones.erase(Upload, list(filed), actor=system, cause="import_ended")
    if unused := _unused(started, refs):
        tombstones.erase(Subject, unused, actor=system, cause="import_ended")
    started.state, started.expires = state, expiry() if started.ignored else None
    started.save()
    if state == Import.State.DONE or started.imported:
        chain.append(
            Action.IMPORTED,
            started.id,
            actor=actor,
            format=started.format,
            rows=started.rows,
            count=started.imported,
            duplicates=started.duplicates,
            subjects=started.subjects,
            into=sorted(refs) if len(refs) <= 100 else "many",
            complete=state == Import.State.DONE,
        )


def expire() -> None:
    """End the imports that have been idle too long. Names of columns are kept as long again, for the result."""
    due = Import.objects.filter(expires__lt=timezone.now())
    for id, tenant_id in list(due.values_list("id", "tenant_id")):
        with chain.writing(tenant_id):
            started, system = due.filter(id=id).first(), Actor.system(tenant_id)
            if started and started.has_ended:
                tombstones.erase(Note, [started.ignored], actor=system, cause="import_ended")
                due.filter(id=id).update(expires=None)
            elif started:
                end(started, Import.State.EXPIRED, actor=system)


def _portions(groups: Iterable[Group]) -> Iterator[list[tuple[str, Sequence[Pending]]]]:
    portion: list[tuple[str, Sequence[Pending]]] = []
    size = 0
    for group in groups:
        for rows in sql.chunks(group.rows, PORTION):
            if size + len(rows) > PORTION:
                yield portion
                portion, size = [], 0
            portion.append((group.name, rows))
            size += len(rows)
    if portion:
        yield portion


def _unused(started: Import, refs: set[str]) -> list[str]:
    """The subjects that came into being with this upload, and have nothing else to their name."""
    query = "SELECT id FROM memory_subject WHERE written >= %s AND revision = 0 AND id IN ({})"
    unused = {id for (id,) in sql.fetch_in(query, list(refs), started.since)}
    for model in records.sealed_models().values():
        if model is not Subject:
            query = f"SELECT DISTINCT subject FROM {model._meta.db_table} WHERE subject IN ({{}})"
            unused -= {id for (id,) in sql.fetch_in(query, list(unused))}
    return list(unused - holds.held((id, id) for id in unused))
