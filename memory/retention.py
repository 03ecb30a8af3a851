"""Rules that erase old memories on schedule.

Nobody watches this erasure, so it believes no table: the rules, the holds and each line's age and state
are read from genuine ledger entries.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta

import msgspec
from django.utils import timezone

from ledger import chain, ids, jobs, sql
from ledger.actions import Action
from ledger.actors import ADMINS, OFFICERS, Actor
from ledger.errors import NotFound, Refused
from ledger.models.calls import Job
from ledger.models.entries import Entry
from ledger.models.sealed import Note
from memory import erasing, holds
from memory.models.memories import Memory

BATCH = 500
MOST_DAYS = 36_500
MOST_RULES = 20
CAUSE = "retention"
PREVIEW, APPLY = "retention.preview", "retention.apply"
RETIRED = (Memory.State.DELETED, Memory.State.SUPERSEDED, Memory.State.MERGED)

Pair = tuple[str, str]  # a record's id and its subject


class Terms(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Lines first written here more than `days` ago; if asked, only of one layer, or only retired ones.

    A retired line is one that was soft-deleted, superseded or merged.
    """

    days: int
    layer: int | None = None
    only_retired: bool = False

    def __str__(self) -> str:
        layers = {None: "memories", 1: "facts (layer 1)", 2: "summaries (layer 2)", 3: "summaries (layer 3)"}
        which = "Soft-deleted, superseded and merged" if self.only_retired else "All"
        return f"{which} {layers[self.layer]} older than {self.days:,} day{'s' * (self.days != 1)}"


class RetentionRule(msgspec.Struct):
    id: str
    terms: Terms
    added_at: str
    added_by: str


class Expiry(msgspec.Struct):
    """`doubtful` lines look old in their row, but the ledger does not agree. They are left alone."""

    lines: int = 0
    subjects: int = 0
    held: int = 0
    doubtful: int = 0


def rules(tenant_id: int) -> list[RetentionRule]:
    found = {}
    for entry in Entry.objects.filter(tenant_id=tenant_id, action=Action.RETENTION_CHANGED).order_by(
        "position"
    ):
        if chain.is_authentic(entry) and (said := entry.data)["action"] == Action.RETENTION_CHANGED:
            terms = said["terms"] and msgspec.convert(said["terms"], Terms)
            found[said["target"]] = terms and RetentionRule(said["target"], terms, entry.ts, said["actor"])
    return [rule for rule in found.values() if rule]


def _check(terms: Terms) -> None:
    if not 1 <= terms.days <= MOST_DAYS:
        raise Refused(f"The age must be from 1 to {MOST_DAYS:,} days.", field="days")
    if terms.layer not in (None, 1, 2, 3):
        raise Refused("The layer must be 1, 2 or 3.", field="layer")


def add(terms: Terms, *, actor: Actor) -> RetentionRule:
    """It takes effect at the next turn of the schedule. Adding the same terms twice gives the same rule."""
    actor.require(ADMINS)
    _check(terms)
    with chain.writing(actor.tenant_id):
        if terms not in (present := [rule.terms for rule in rules(actor.tenant_id)]):
            if len(present) >= MOST_RULES:
                raise Refused(f"There can be at most {MOST_RULES} rules. Remove one first.")
            chain.append(Action.RETENTION_CHANGED, ids.new_id("ret"), actor=actor, terms=terms)
        return next(rule for rule in rules(actor.tenant_id) if rule.terms == terms)


def remove(rule_id: str, *, actor: Actor) -> None:
    actor.require(ADMINS)
    with chain.writing(actor.tenant_id):
        if _in_force(rule_id, actor.tenant_id):
            chain.append(Action.RETENTION_CHANGED, rule_id, actor=actor, terms=None)
        elif not (rule_id.startswith("ret") and chain.entries_about(actor.tenant_id, rule_id)):
            raise NotFound("There is no such rule.")


def last_applied(rule: RetentionRule, tenant_id: int) -> Entry | None:
    """The entry of the last turn that erased something."""
    last = Entry.objects.filter(tenant_id=tenant_id, target=rule.id).order_by("-position").first()
    return last if last and last.action == Action.RETENTION_APPLIED else None


def start_preview(terms: Terms, *, actor: Actor) -> Job:
    actor.require(OFFICERS)
    _check(terms)
    return jobs.start(PREVIEW, actor=actor, **msgspec.structs.asdict(terms))


def preview(terms: Terms, *, actor: Actor, progress: Callable[[int], None]) -> Expiry:
    """What a rule with these terms would erase now. It reads every old line, so it belongs in a job."""
    run = _Run(actor.tenant_id, terms)
    for batch in run.candidates():
        run.sift(batch)
        progress(run.expiry.lines)
    return run.expiry


def apply(rule: RetentionRule, *, actor: Actor) -> Expiry:
    """Summaries made from an expired line stay until a rule reaches them. Notes about the line go with it."""
    run = _Run(actor.tenant_id, rule.terms)
    for batch in run.candidates():
        with chain.writing(actor.tenant_id):
            if not _in_force(rule.id, actor.tenant_id):
                break
            if doomed := run.sift(batch):
                # By `about` alone: given the subjects too, a database may read all their notes each time.
                notes = sql.fetch_in(
                    "SELECT id, subject, about FROM ledger_note WHERE about IN ({})", list(doomed)
                )
                theirs = [id for id, subject, about in notes if subject == doomed[about]]
                erasing.erase(Note, theirs, actor=actor, cause=CAUSE, rule=rule.id)
                erasing.erase(Memory, list(doomed), actor=actor, cause=CAUSE, rule=rule.id)
    if run.expiry.lines:
        chain.append(Action.RETENTION_APPLIED, rule.id, actor=actor, **msgspec.structs.asdict(run.expiry))
    return run.expiry


def _in_force(rule_id: str, tenant_id: int) -> bool:
    return any(rule.id == rule_id for rule in rules(tenant_id))


class _Run:
    """One pass over a tenant's old lines. It keeps a batch, the holds and the subjects' references."""

    def __init__(self, tenant_id: int, terms: Terms) -> None:
        self.tenant_id, self.terms = tenant_id, terms
        self.cutoff = timezone.now() - timedelta(days=terms.days)
        self.expiry = Expiry()
        self._holds = holds.LedgerHolds(tenant_id)
        self._people: set[str] = set()

    def candidates(self) -> Iterator[list[Pair]]:
        """The lines whose rows say that they have expired, a batch at a time."""
        old = Memory.objects.filter(tenant_id=self.tenant_id, created__lt=self.cutoff).order_by("position")
        if self.terms.layer:
            old = old.filter(layer=self.terms.layer)
        if self.terms.only_retired:
            old = old.filter(state__in=RETIRED)
        last = -1
        while batch := list(old.filter(position__gt=last).values_list("id", "subject", "position")[:BATCH]):
            last = batch[-1][2]
            yield [(id, subject) for id, subject, _ in batch]

    def sift(self, batch: Sequence[Pair]) -> dict[str, str]:
        """Those that may go, each with its subject. All of the batch is counted in `expiry`."""
        held = holds.held(batch) | holds.held(batch, self._holds.covers({subject for _, subject in batch}))
        query = "SELECT id, subject FROM memory_memory WHERE id IN ({})"
        free = dict(sql.fetch_in(query, [id for id, _ in batch if id not in held]))
        history = defaultdict(list)
        for entry in Entry.objects.filter(tenant_id=self.tenant_id, target__in=free):
            if chain.is_authentic(entry) and "record" in entry.data:
                history[entry.data["target"]].append(entry)
        doomed = {id: subject for id, subject in free.items() if self._has_expired(history[id], subject)}
        self._people.update(doomed.values())
        self.expiry.lines += len(doomed)
        self.expiry.subjects = len(self._people)
        self.expiry.held += len(held)
        self.expiry.doubtful += len(free) - len(doomed)
        return doomed

    def _has_expired(self, entries: list[Entry], subject: str) -> bool:
        if not entries:
            return False
        entries.sort(key=lambda entry: entry.position)
        first, facts = entries[0], entries[-1].data["record"]
        return (
            first.data["action"] == Action.MEMORY_RETAINED
            and first.ts < ids.timestamp(self.cutoff)
            and facts["subject"] == subject
            and self.terms.layer in (None, facts["layer"])
            and (facts["state"] in RETIRED or not self.terms.only_retired)
        )
