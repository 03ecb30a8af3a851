"""Legal holds and restriction of processing. `memory.erasing` asks here before anything is erased."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils import timezone

from ledger import chain, ids, notes, records, sql
from ledger.actions import Action
from ledger.actors import OFFICERS, REVIEWERS, Actor
from ledger.errors import NotFound, Refused
from ledger.models.entries import Entry
from memory import subjects
from memory.models.holds import Hold
from memory.models.memories import Memory, Subject

# The subject, the one record that is covered or "" for all of them, and the note that gives the reason.
Cover = tuple[str, str, str]


def held(rows: Iterable[tuple[str, str]], covers: Iterable[Cover] | None = None) -> set[str]:
    """Of these (id, subject) pairs, the ids that may not be erased.

    Any hold keeps its subject's own row and its own reason.
    """
    rows = list(rows)
    if covers is None:
        query = "SELECT subject, record, note FROM memory_hold WHERE released_at IS NULL AND subject IN ({})"
        covers = sql.fetch_in(query, list({subject for _, subject in rows}))
    kept = {(subject, id) for subject, record, note in covers for id in (record, subject, note or subject)}
    return {id for id, subject in rows if (subject, "") in kept or (subject, id) in kept}


def is_restricted(subject: str) -> bool:
    query = "SELECT 1 FROM memory_hold WHERE subject = %s AND kind = %s AND released_at IS NULL"
    return bool(sql.fetch(query, [subject, Hold.Kind.RESTRICTION.value]))


class LedgerHolds:
    """The holds in force by the genuine entries, whatever was done to the table. Each entry is read once."""

    def __init__(self, tenant_id: int) -> None:
        self._entries = Entry.objects.filter(
            tenant_id=tenant_id, action__in=[Action.HOLD_PLACED, Action.HOLD_RELEASED]
        )
        self._read_to = -1
        self._by_subject: defaultdict[str, dict[str, Cover]] = defaultdict(dict)

    def covers(self, refs: Iterable[str] | None = None) -> list[Cover]:
        """As of now: those on these subjects, or on all."""
        for entry in sorted(self._entries.filter(position__gt=self._read_to), key=lambda each: each.position):
            if chain.is_authentic(entry):
                self._read_to, said = entry.position, entry.data
                if said["action"] == Action.HOLD_PLACED:
                    cover = said["subject"], said["covers"], said["note"]
                    self._by_subject[said["subject"]][said["target"]] = cover
                elif said["action"] == Action.HOLD_RELEASED:
                    self._by_subject[said["subject"]].pop(said["target"], None)
        wanted = self._by_subject if refs is None else refs
        return [cover for ref in wanted for cover in self._by_subject.get(ref, {}).values()]


def listed(*, released: bool = False, before: str | None = None, actor: Actor) -> QuerySet[Hold]:
    """Newest first."""
    actor.require(REVIEWERS)
    found = Hold.objects.filter(tenant_id=actor.tenant_id, released_at__isnull=not released).order_by("-id")
    return found.filter(id__lt=before) if before else found


def subject_named(name: str, *, actor: Actor) -> str:
    """An unknown id is refused, since a hold on a misspelt one would protect nobody."""
    if subject := subjects.find(name, tenant_id=actor.tenant_id):
        return subject.id
    raise NotFound("Nobody has this id. It must be spelt exactly as your agents send it.", field="subject")


def place(kind: str, target: str, reason: str, *, actor: Actor) -> Hold:
    """`target` is a subject's reference or a memory's id. Each hold stands until it is itself released."""
    actor.require(OFFICERS)
    if kind not in Hold.Kind.values:
        raise Refused(f"The kind must be one of {', '.join(Hold.Kind.values)}.", field="kind")
    one_line = target.startswith(Memory.PREFIX)
    if one_line and kind == Hold.Kind.RESTRICTION:
        raise Refused(
            "A restriction covers a whole person. To take one line out of use, mask it.", field="kind"
        )
    with chain.writing(actor.tenant_id):
        subject = records.get(Memory if one_line else Subject, target, actor=actor).subject
        hold = Hold(
            id=ids.new_id("hld"),
            tenant_id=actor.tenant_id,
            kind=str(kind),
            subject=subject,
            record=target if one_line else "",
            placed_by=actor.id,
        )
        hold.note = notes.add(reason, about=hold.id, kind="reason", subject=subject, actor=actor)
        hold.save(force_insert=True)
        facts = {"kind": hold.kind, "subject": subject, "covers": hold.record, "note": hold.note}
        chain.append(Action.HOLD_PLACED, hold.id, actor=actor, **facts)
        subjects.touch([subject])
    return hold


def release(hold_id: str, reason: str, *, actor: Actor) -> Hold:
    """Releasing twice changes nothing."""
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        hold = records.get(Hold, hold_id, actor=actor)
        if hold.released_at is None:
            note = notes.add(reason, about=hold.id, kind="reason", subject=hold.subject, actor=actor)
            hold.released_at, hold.released_by, hold.release_note = timezone.now(), actor.id, note
            hold.save()
            chain.append(Action.HOLD_RELEASED, hold.id, actor=actor, subject=hold.subject, note=note)
            subjects.touch([hold.subject])
    return hold
