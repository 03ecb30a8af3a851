"""Free text from a caller or an officer. Entries and rows point at a note and never copy it."""

from collections.abc import Iterable

from ledger import records, sql
from ledger.actors import Actor
from ledger.limits import check_text
from ledger.models.sealed import Note


def add(text: str, *, about: str, kind: str, subject: str, actor: Actor) -> str:
    """Returns the note's id. With a `subject`, the note is erased with that subject."""
    check_text(text, field=kind)
    draft = records.Draft(text, subject, {"about": about, "kind": kind})
    return records.create_many(Note, [draft], actor=actor)[0]


def texts(ids: Iterable[str], *, actor: Actor) -> dict[str, str]:
    """By id. An erased note is left out, and so is every note for an actor who may not read text."""
    wanted = [id for id in ids if id] if actor.reads_text else []
    rows = [row for part in sql.chunks(wanted) for row in Note.objects.filter(id__in=part)]
    return records.open_many([row for row in rows if row.tenant_id == actor.tenant_id], str)
