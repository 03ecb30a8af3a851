"""Importing a file: plan it, seal its new rows, then store them a portion at a time."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import msgspec
from django.db.models import Max

from ledger import access, chain, ids, jobs, notes, records, sql, tombstones, vault
from ledger.actions import Action
from ledger.actors import WRITERS, Actor
from ledger.errors import Conflict, Refused
from ledger.models.calls import Job
from ledger.models.tenants import Tenant
from memory import retaining
from memory.models.memories import Memory
from memory.models.transfer import Import, Upload
from memory.transfer import linking, reading, uploads
from memory.transfer.reading import File, Options
from memory.transfer.sieve import Group, Sieve

State = Import.State
JOB = "import"
OUR_ID = re.compile(ids.PATTERN)


class ImportResult(msgspec.Struct):
    """`erased` counts the rows that were skipped because they hold an erased line or derive from one.

    `erased_rows` gives the first 1,000 of their numbers. A dry run has no `id`.
    """

    id: str | None
    format: str
    rows: int
    subjects: int
    imported: int
    duplicates: int
    erased: int
    erased_rows: list[int]
    ignored_columns: list[str]


@dataclass(frozen=True)
class Plan:
    """What importing a file would do now. Nothing of it is stored."""

    summary: Import
    groups: list[Group]
    ignored_columns: list[str]

    def result(self) -> ImportResult:
        return _result(self.summary, self.ignored_columns)


def read(data: bytes, options: Options, *, actor: Actor, manifest: bytes | None = None) -> File:
    """A time that names no zone is taken to be in the tenant's."""
    actor.require(WRITERS)
    zone = ZoneInfo(Tenant.objects.get(pk=actor.tenant_id).time_zone)
    return reading.read(data, replace(options, zone=zone), manifest=manifest)


def plan_of(data: bytes, options: Options, *, actor: Actor, manifest: bytes | None = None) -> Plan:
    file = read(data, options, actor=actor, manifest=manifest)
    if options.subject and all(row.subject != options.subject for row in file.rows.values()):
        raise Refused(
            "Every row of this file names its own subject. To put them under another one, claim the file.",
            field="subject",
        )
    return plan(file, actor=actor)


def plan(file: File, *, actor: Actor, former_names: tuple[str, ...] = (), claimed: str = "") -> Plan:
    """The last two are for the claim of a file of one subject.

    Lines that were erased under one of `former_names` stay erased under the new one. The lines of the subject
    whose reference is `claimed` count as already here, since they will have moved before any row is stored.
    """
    since, _ = chain.head(actor.tenant_id)
    new_ids = ids.new_ids(Memory.PREFIX, len(file.rows))
    refs = dict.fromkeys((row.subject for row in file.rows.values()), "")
    refs |= vault.look_up(actor.tenant_id, refs)
    moving = {claimed: next(iter(refs.values()))} if claimed else {}
    stored, erased = _named_memories(file, refs, moving, actor)
    linked = linking.link(file.rows, new_ids, stored)
    groups = [Group(name, refs[name], rows, former_names) for name, rows in linked.items()]
    sieve = Sieve(actor.tenant_id, moving=moving)
    for row, new_id in zip(file.rows.values(), new_ids, strict=True):
        if row.memory_id in erased:
            sieve.suspect.add(new_id)
        elif row.memory_id and (row.subject, row.memory_id) in stored:
            sieve.match(new_id, row.memory_id)
    sieve.sift(groups)
    new = sum(len(group.rows) for group in groups)
    summary = Import(tenant_id=actor.tenant_id, actor=actor.id, format=file.format.value, since=since)
    summary.rows, summary.subjects, summary.new = len(file.rows), len(groups), new
    summary.duplicates, summary.erased_rows = len(file.rows) - new - len(sieve.erased), []
    summary.first_id, summary.last_id = new_ids[0], new_ids[-1]
    uploads.note_erased(summary, sieve.erased.values())
    return Plan(summary, groups, file.ignored_columns)


def stage(planned: Plan, *, actor: Actor) -> Import:
    """Seal the new rows. They wait an hour for `start`, `run` or `discard`."""
    actor.require(WRITERS)
    started = planned.summary
    started.id, started.expires = ids.new_id("imp"), uploads.expiry()
    with chain.writing(actor.tenant_id):
        if planned.ignored_columns:
            names, system = (
                msgspec.json.encode(planned.ignored_columns).decode(),
                Actor.system(actor.tenant_id),
            )
            started.ignored = notes.add(names, about=started.id, kind="columns", subject="", actor=system)
        started.save(force_insert=True)
        chain.append(Action.FILE_UPLOADED, started.id, actor=actor, format=started.format, rows=started.rows)
    uploads.seal(started, planned.groups, actor=actor)
    Import.objects.filter(id=started.id, state=State.READING).update(state=State.PENDING)
    return records.get(Import, started.id, actor=actor)


def start(import_id: str, *, actor: Actor, kind: str = JOB, **arguments: int | str) -> Job:
    """Hand the import to a worker. Safe to repeat."""
    actor.require(WRITERS)
    with chain.writing(actor.tenant_id):
        started = records.get(Import, import_id, actor=actor)
        if started.job:
            return records.get(Job, started.job, actor=actor)
        require_open(started)
        job = jobs.start(kind, actor=actor, import_id=import_id, **arguments)
        started.state, started.job, started.expires = State.RUNNING, job.id, uploads.expiry()
        started.save()
    return job


def discard(import_id: str, *, actor: Actor) -> None:
    actor.require(WRITERS)
    with chain.writing(actor.tenant_id):
        started = records.get(Import, import_id, actor=actor)
        if started.state in (State.RUNNING, State.DONE):
            raise Conflict("This import has already been started.")
        if not started.has_ended:
            uploads.end(started, State.DISCARDED, actor=actor)


def run(import_id: str, *, actor: Actor, progress: Callable[[int, int], None]) -> ImportResult:
    """Store the rows. After an interruption it starts again from the top, and stores none twice."""
    actor.require(WRITERS)
    started = records.get(Import, import_id, actor=actor)
    sieve = Sieve(actor.tenant_id, since=started.since, own=(started.first_id, started.last_id))
    last = Upload.objects.filter(import_id=import_id).aggregate(last=Max("number"))["last"] or 0
    replaced: dict[str, str] = {}
    for number in range(last + 2):
        with chain.writing(actor.tenant_id):
            started.refresh_from_db()
            if started.state == State.DONE:
                break
            require_open(started)
            if number <= last:
                _store(started, uploads.portion(started, number), sieve, replaced, actor)
            else:
                _finish(started, sieve, replaced, actor)
        progress(started.new if number > last else started.imported + len(sieve.same_as), started.new)
    return result(import_id, actor=actor)


def result(import_id: str, *, actor: Actor) -> ImportResult:
    started = records.get(Import, import_id, actor=actor)
    names = notes.texts([started.ignored], actor=actor).get(started.ignored, "[]")
    return _result(started, msgspec.json.decode(names))


def preview(import_id: str, count: int, *, actor: Actor) -> list[tuple[str, linking.Pending]]:
    """The first of the rows that wait, each with its subject's id. None for one who may not read text."""
    started = records.get(Import, import_id, actor=actor)
    shown: list[tuple[str, linking.Pending]] = []
    for group in uploads.portion(started, 0) if actor.reads_text else ():
        if rows := group.rows[: count - len(shown)]:
            access.record("view", group.ref, [row.id for row in rows], actor=actor)
            shown += [(group.name, row) for row in rows]
    return shown


def latest(count: int, *, actor: Actor) -> list[Import]:
    return list(Import.objects.filter(tenant_id=actor.tenant_id).order_by("-id")[:count])


def _result(started: Import, ignored_columns: list[str]) -> ImportResult:
    """Until the import has ended, `imported` is what it expects to store."""
    imported = started.imported if started.state == State.DONE else started.new
    return ImportResult(
        id=started.id or None,
        format=started.format,
        rows=started.rows,
        subjects=started.subjects,
        imported=imported,
        duplicates=started.duplicates,
        erased=max(started.rows - imported - started.duplicates, 0),
        erased_rows=started.erased_rows,
        ignored_columns=ignored_columns,
    )


def _store(
    started: Import, groups: list[Group], sieve: Sieve, replaced: dict[str, str], actor: Actor
) -> None:
    """The sieve sees the rows again, now under the lock, for what was written or erased since the plan."""
    planned = [row.id for group in groups for row in group.rows]
    done = {row.id for row in tombstones.stored(actor.tenant_id, Memory, planned)}
    for group in groups:
        replaced |= {row.id: row.replaced_by for row in group.rows if row.replaced_by}
        group.rows = [row for row in group.rows if row.id not in done]
    sieve.sift(groups)
    details = {"import": started.id}
    drafts = [
        records.Draft(row.statement, group.ref, _columns(row), details, row.id)
        for group in groups
        for row in group.rows
    ]
    started.imported += len(retaining.store(drafts, actor=actor))
    started.state, started.expires = State.RUNNING, uploads.expiry()
    started.save()


def _columns(row: linking.Pending) -> dict[str, object]:
    return {
        "layer": row.layer,
        "confidence": row.confidence,
        "state": row.state,
        "derived_from": " ".join(row.sources),
        "replaced_by": row.replaced_by,
        "origin_time": row.written_at,
    }


def _finish(started: Import, sieve: Sieve, replaced: dict[str, str], actor: Actor) -> None:
    """A row may have been stored pointing at a later one, which another import then brought in first."""
    stale = [id for id, by in replaced.items() if by in sieve.same_as]
    for memory in Memory.objects.defer("vector").in_bulk(stale).values():
        if by := sieve.same_as.get(memory.replaced_by):
            records.update(memory, Action.MEMORY_SUPERSEDED, {"replaced_by": by}, actor=actor, by=by)
    started.duplicates += len(sieve.same_as)
    uploads.note_erased(started, sieve.erased.values())
    uploads.end(started, State.DONE, actor=actor)


def require_open(started: Import) -> None:
    if started.state not in (State.PENDING, State.RUNNING):
        raise Conflict(
            "This upload has expired or was discarded. Upload the file again; nothing will be doubled."
        )


def _named_memories(
    file: File, refs: dict[str, str], moving: dict[str, str], actor: Actor
) -> tuple[dict[tuple[str, str], int], set[str]]:
    """Of our own ids in the file: the layers by subject and id (0 if erased), and those that are erased."""
    named = {
        (row.subject, id)
        for row in file.rows.values()
        for id in (row.memory_id, row.replaced_by, *row.derived_from)
        if id and OUR_ID.fullmatch(id)
    }
    wanted = list({id for _, id in named})
    query = "SELECT id, subject, layer FROM memory_memory WHERE id IN ({})"
    layers = {(moving.get(ref, ref), id): layer for id, ref, layer in sql.fetch_in(query, wanted)}
    query = "SELECT id, tenant_id FROM ledger_tombstone WHERE id IN ({})"
    erased = {id for id, owner in sql.fetch_in(query, wanted) if owner == actor.tenant_id}
    stored = {
        (name, id): layers.get((refs[name], id), 0)
        for name, id in named
        if id in erased or (refs[name], id) in layers
    }
    return stored, erased
