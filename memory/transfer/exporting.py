"""Exports. Each is streamed and never stored, and its entry is what tells a later erasure of the copy."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from ledger import access, chain, ids, limits, notes, records, sql
from ledger.actions import Action
from ledger.actors import OFFICERS, WRITERS, Actor, Role
from ledger.models.entries import Entry
from ledger.models.tenants import Tenant
from memory import listing, subjects
from memory.models.memories import Memory, Subject
from memory.statements import Statement
from memory.transfer import rows, spreadsheet
from memory.transfer.rows import Row

MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": spreadsheet.MEDIA_TYPE}
READ = ("id", "tenant_id", "subject", "created", "sealed", *Memory.FACTS)


@dataclass(frozen=True)
class ExportRecord:
    """`destination` is the id of a note, or blank if the actor named none."""

    id: str
    position: int
    ts: str
    actor: str
    count: int
    format: str
    whole_tenant: bool
    destination: str

    @classmethod
    def of(cls, entry: Entry) -> "ExportRecord":
        said = entry.data
        whole = said["scope"] == "tenant"
        return cls(
            said["export"],
            entry.position,
            entry.ts,
            entry.actor,
            said["count"],
            said["format"],
            whole,
            said.get("note", ""),
        )


def export(
    name: str | None, *, format: str, destination: str = "", masked_text: bool = False, actor: Actor
) -> StreamingHttpResponse:
    """One subject's memories in every state, or with no name the whole tenant's, as they stood at the call.

    A masked line has its placeholder for text unless an officer asks for `masked_text`.
    An unknown subject gives an empty file and no entry.
    """
    actor.require(OFFICERS if name is None or masked_text else WRITERS)
    if destination:
        limits.check_text(destination, field="destination", limit=limits.LABEL)
    id = ids.new_id("exp")
    subject = None if name is None else subjects.find(name, tenant_id=actor.tenant_id)
    portions: Iterable[list[Row]] = []
    if subject or name is None:
        lines = _lines(subject, actor)
        scope, count = (
            ("subject", lines.count())
            if subject
            else ("tenant", lines.filter(tenant_id=actor.tenant_id).count())
        )
        details = {"scope": scope, "count": count, "format": format, "masked_text": masked_text}
        with chain.writing(actor.tenant_id):
            if destination:  # filed under no subject, since it is needed after the subject has been erased
                details["note"] = notes.add(
                    destination, about=id, kind="destination", subject="", actor=actor
                )
            target = subject.id if subject else Tenant.objects.get(pk=actor.tenant_id).ref
            chain.append(Action.EXPORTED, target, actor=actor, export=id, **details)
        portions = _portions(lines, subject, masked_text, actor)
    if format == "csv":
        content = spreadsheet.write(rows.COLUMNS, (_cells(row) for portion in portions for row in portion))
    else:
        content = map(msgspec.json.Encoder().encode_lines, portions)
    headers = {"Content-Disposition": f'attachment; filename="{id}.{format}"'}
    return StreamingHttpResponse(content, content_type=MEDIA_TYPES[format], headers=headers)


def exports_of(subject: str, *, tenant_id: int) -> list[ExportRecord]:
    """Every export that may hold lines of this subject or of one that it claimed, oldest first.

    It reads only the chain, so it answers the same after the subject is erased.
    """
    tenant, refs = Tenant.objects.get(pk=tenant_id).ref, [subject]
    found: dict[int, Entry] = {}
    for ref in refs:
        entries = chain.entries_about(tenant_id, ref)
        claimed = {entry.data.get("from") for entry in entries if entry.action == Action.CLAIMED}
        refs += [other for other in claimed if other and other not in refs]
        if entries:
            of_tenant = _exports(tenant_id).filter(target=tenant, position__gt=entries[0].position)
            if entries[-1].action == Action.SUBJECT_ERASED:
                of_tenant = of_tenant.filter(position__lt=entries[-1].position)
            own = [entry for entry in entries if entry.action == Action.EXPORTED]
            found |= {entry.position: entry for entry in (*own, *of_tenant)}
    return [
        ExportRecord.of(found[position]) for position in sorted(found) if "export" in found[position].data
    ]


def latest(count: int, *, actor: Actor) -> list[ExportRecord]:
    entries = _exports(actor.tenant_id).order_by("-position")[:count]
    return [ExportRecord.of(entry) for entry in entries if "export" in entry.data]


def _exports(tenant_id: int) -> QuerySet[Entry]:
    return Entry.objects.filter(tenant_id=tenant_id, action=Action.EXPORTED)


def _lines(subject: Subject | None, actor: Actor) -> QuerySet[Memory]:
    """Not yet narrowed to the tenant: with that, SQLite would scan all of it for each group of subjects."""
    lines = Memory.objects.filter(written__lt=chain.head(actor.tenant_id)[0])
    if subject is None:
        return lines
    listing.require_unrestricted(subject.id, actor=actor)
    if actor.role == Role.INTEGRATOR:
        lines = lines.exclude(state=Memory.State.DELETED)
    return lines.filter(subject=subject.id)


def _portions(
    lines: QuerySet[Memory], subject: Subject | None, masked_text: bool, actor: Actor
) -> Iterator[list[Row]]:
    """Subject by subject, oldest line first. A line that is erased while this runs is left out."""
    everyone = Subject.objects.filter(tenant_id=actor.tenant_id).order_by("written")
    refs = [subject.id] if subject else list(everyone.values_list("id", flat=True))
    for some in sql.chunks(refs, 500):
        listed = list(
            lines.filter(subject__in=some).order_by("subject", "written").values_list("id", flat=True)
        )
        present = set(listed)
        for part in sql.chunks(listed):
            yield _rows(part, present, masked_text, actor)


def _rows(memory_ids: Sequence[str], present: set[str], masked_text: bool, actor: Actor) -> list[Row]:
    """Pointers to lines that the export lacks are left out, so that it can be imported anywhere."""
    # Named tuples, since making model instances would take as long as all the rest.
    stored = Memory.objects.values_list(*READ, named=True)
    found: dict[str, Any] = {row.id: row for row in stored.filter(id__in=memory_ids)}
    statements = records.open_many([found[id] for id in memory_ids if id in found], Statement)
    names = subjects.names({memory.subject for memory in found.values()}, actor=actor)
    memories = [found[id] for id in statements if found[id].subject in names]
    hidden = set() if masked_text else listing.masked(memories)
    with transaction.atomic():
        for ref, group in groupby(memories, lambda memory: memory.subject):
            access.record("export", ref, [memory.id for memory in group], actor=actor)
    exported = []
    for memory in memories:
        said = statements[memory.id]
        row = Row(
            memory_id=memory.id,
            subject=names[memory.subject],
            text=listing.MASK if memory.id in hidden else said.text,
            confidence=memory.confidence,
            layer=memory.layer,
            state=memory.state,
            source=said.source,
            conversation=said.conversation,
            message_ids=said.message_ids,
            message_digests=said.message_digests,
            turns=said.turns,
            derived_from=tuple(id for id in memory.derived_from.split() if id in present),
            replaced_by=memory.replaced_by if memory.replaced_by in present else None,
            written_at=listing.written_at(memory),
        )
        exported.append(row)
    return exported


def _cells(row: Row) -> list[Any]:
    return [
        (msgspec.json.encode(value).decode() if value else "") if isinstance(value, tuple | dict) else value
        for value in msgspec.structs.astuple(row)
    ]
