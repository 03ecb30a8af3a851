"""Helping the officer to get a person's id right, since a mistyped one would end as "nothing held"."""

from ledger.actors import OFFICERS, Actor
from memory import subjects
from memory.language import words
from memory.models.memories import Subject

# No index holds ids in the clear, so only this many are opened.
NEWEST = 2_000
SUGGESTED = 8


def as_typed(typed: str, *, actor: Actor) -> str:
    """Space round a pasted id is dropped, unless somebody's id really has it."""
    return typed if not typed.strip() or subjects.find(typed, tenant_id=actor.tenant_id) else typed.strip()


def suggest(typed: str, *, actor: Actor) -> list[str]:
    """Ids that contain what was typed, among the people who were first recorded most recently."""
    actor.require(OFFICERS)
    newest = Subject.objects.filter(tenant_id=actor.tenant_id).order_by("-position")[:NEWEST]
    names, wanted = (
        subjects.names(newest.values_list("id", flat=True), actor=actor),
        words.fold(typed.strip()),
    )
    return sorted(name for name in names.values() if wanted in words.fold(name))[:SUGGESTED]
