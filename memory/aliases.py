"""Other names for the people and things in a subject's lines. Recall and forget see through them."""

from collections.abc import Mapping, Sequence

from ledger import chain, limits, records
from ledger.actors import WRITERS, Actor
from ledger.errors import TooLarge
from memory import erasing, subjects
from memory.language import words
from memory.models.rules import Alias

PER_SUBJECT = 1_000


def set_aliases(name: str, aliases: Mapping[str, Sequence[str]], *, actor: Actor) -> int:
    """Replace the other names of each name given, and leave the rest. An empty list removes a name.

    Returns how many names now have aliases.
    """
    actor.require(WRITERS)
    groups: dict[str, list[str]] = {}
    for first, others in aliases.items():
        for each in (first, *others):
            limits.check_text(each, field="aliases", limit=limits.LABEL)
        groups.setdefault(words.fold(first), [first]).extend(others)
    with chain.writing(actor.tenant_id):
        subject = subjects.ensure([name], actor=actor)[name]
        existing = of_subject(subject)
        stale = [id for id, old in existing.items() if groups.get(words.fold(old[0]), old) != old]
        new = [group for group in groups.values() if len(group) > 1 and group not in existing.values()]
        count = len(existing) - len(stale) + len(new)
        if count > PER_SUBJECT:
            raise TooLarge(f"A subject has aliases for at most {PER_SUBJECT:,} names.", field="aliases")
        if stale:
            erasing.erase(Alias, stale, actor=actor, cause="replaced")
        records.create_many(Alias, [records.Draft(group, subject) for group in new], actor=actor)
        subjects.touch([subject])
    return count


def of_subject(subject: str) -> dict[str, list[str]]:
    """Each group of names by its id, oldest first."""
    return records.open_many(Alias.objects.filter(subject=subject).order_by("written"), list[str])
