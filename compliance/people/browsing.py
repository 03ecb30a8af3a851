"""A tenant's subjects and one subject's records, a page at a time."""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from django.db.models import QuerySet

from ledger import access
from ledger.actors import Actor
from memory import aliases, listing, rules, subjects
from memory.models.memories import Memory, Subject
from memory.statements import Line

T = TypeVar("T")
PAGE = 50
COUNTED = 1_000


@dataclass(frozen=True)
class Slice(Generic[T]):
    """Newest first. `older` is the cursor of the next page, if there is one."""

    items: list[T]
    older: int | None


@dataclass(frozen=True)
class Person:
    ref: str
    name: str | None
    since: datetime
    lines: str


@dataclass(frozen=True)
class Guidance:
    rules: list[rules.RuleText]
    aliases: list[list[str]]


def people(before: int, *, actor: Actor) -> Slice[Person]:
    found = Subject.objects.filter(tenant_id=actor.tenant_id, position__lt=before).order_by("-position")
    rows = list(found[: PAGE + 1])
    names = subjects.names([row.id for row in rows], actor=actor)
    shown = [Person(row.id, names.get(row.id), row.created, count_lines(row.id)) for row in rows[:PAGE]]
    return Slice(shown, rows[PAGE - 1].position if len(rows) > PAGE else None)


def count_lines(subject: str) -> str:
    """Counting stops early, so that a large subject does not slow a page."""
    count = Memory.objects.filter(subject=subject).values("written")[: COUNTED + 1].count()
    return f"{count:,}" if count <= COUNTED else f"over {COUNTED:,}"


def lines(subject: Subject, state: str, before: int, *, actor: Actor) -> Slice[Line]:
    """In one state, or with none named in every state."""
    found = Memory.objects.filter(subject=subject.id, written__lt=before)
    rows = list(
        (found.filter(state=state) if state else found).defer("vector").order_by("-written")[: PAGE + 1]
    )
    return Slice(shown_lines(rows[:PAGE], actor=actor), rows[PAGE - 1].written if len(rows) > PAGE else None)


def shown_lines(rows: QuerySet[Memory] | list[Memory], *, actor: Actor) -> list[Line]:
    """Lines of one subject, with the look in the access log. For one who may not read text, it is blank."""
    found = listing.lines_of(rows)
    if not actor.reads_text:
        for line in found:
            line.text, line.source, line.conversation, line.message_ids = "", None, None, ()
    elif found:
        access.record("list", rows[0].subject, [line.memory_id for line in found], actor=actor)
    return found


def guidance(subject: Subject, *, actor: Actor) -> Guidance | None:
    """None for one who may not read text."""
    if not actor.reads_text:
        return None
    standing, names = rules.of_subject(subject.id), aliases.of_subject(subject.id)
    if standing or names:
        access.record("list", subject.id, [*standing, *names], actor=actor)
    return Guidance(list(standing.values()), list(names.values()))
