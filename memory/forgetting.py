"""Forget one fact about a subject, and check that it is gone."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Annotated, Literal

import msgspec

from ledger import chain, ids, limits, sql
from ledger.actions import Action
from ledger.actors import WRITERS, Actor, Role
from memory import holds, inventory, listing, recall, subjects
from memory.inventory import Choice, Inventory
from memory.language import hub, words
from memory.language.matching import Progress
from memory.models.memories import Memory
from memory.place import PLACES, Certainty, Item, Scope, Step
from memory.places.lines import Lines

Ids = Annotated[frozenset[limits.Id], msgspec.Meta(max_length=100_000)]

QUESTIONS = ("{}", "What is known about {}?", "Is this true of the person: {}?")
# Every line is judged anyway. The asks test the read path, and a few removed lines are enough for that.
ASKED_LINES = 5
ASKED_CHARACTERS = 300
RECALLED = 10

# Called once a concept is erased. Each drops what states it among records too slight to review or to seal singly.
sweeps: list[Callable[[Scope, Actor], None]] = []


class Options(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    match: Annotated[
        Literal["words", "meaning"],
        msgspec.Meta(description="`meaning` also removes what likely says the same in other words."),
    ] = "words"
    dry_run: Annotated[bool, msgspec.Meta(description="Show what would happen, and erase nothing.")] = False
    also: Annotated[Ids, msgspec.Meta(description="Erase these too.")] = frozenset()
    keep: Annotated[Ids, msgspec.Meta(description="Erase none of these.")] = frozenset()


class Outcome(msgspec.Struct):
    """What an erasure did, in ids alone, so that it can be stored."""

    subject: str = ""
    erased: dict[str, list[str]] = {}
    leaks: list[Item] = []
    remains: list[Item] = []
    dry_run: bool = False
    asked: int = 0  # How many questions recall answered in the check.

    @property
    def is_verified(self) -> bool:
        return not self.leaks and not self.dry_run


class Leak(msgspec.Struct):
    memory_id: Annotated[str, msgspec.Meta(description="The id of the line, rule, alias or note.")]
    text: str
    why: str
    place: str
    certainty: Certainty
    held: bool


class Remainder(msgspec.Struct):
    place: str
    id: str
    why: str
    held: bool


class Forgotten(msgspec.Struct):
    removed: list[str]
    verified_forgotten: bool
    leaks: list[Leak]
    remains: list[Remainder]
    erased: Annotated[dict[str, int], msgspec.Meta(description="How many records went from each place.")]
    dry_run: bool


def forget(name: str, concept: str, options: Options | None = None, *, actor: Actor) -> Forgotten:
    """Forgetting what is not there, or of a subject that is not there, succeeds with nothing removed."""
    subject = subjects.find(name, tenant_id=actor.tenant_id)
    return present(
        run(subject.id if subject else None, concept, options or Options(), actor=actor), actor=actor
    )


def run(
    subject: str | None, concept: str, options: Options, *, actor: Actor, progress: Progress | None = None
) -> Outcome:
    """`forget` by the subject's reference."""
    actor.require(WRITERS)
    inventory.parse(concept)
    if subject is None:
        return Outcome(dry_run=options.dry_run)
    scope = inventory.scope_of(actor.tenant_id, subject, concept)
    if scope.matcher and progress:
        scope.matcher.progress = progress
    choice = Choice(options.also, options.keep, options.match == "meaning")
    if options.dry_run:
        return _foresee(inventory.take(scope, choice))
    with inventory.settled(scope, choice) as found:
        questions = questions_for(found)
        erased = inventory.erase(found, actor=actor, cause="forget")
    outcome = check(found.scope, choice, questions, actor=actor)
    outcome.erased = erased
    return outcome


def questions_for(found: Inventory) -> list[str]:
    """Before the erasure: what to ask recall afterwards. They are copies of the fact, so never store them."""
    if found.scope.matcher is None:
        return []
    topic = found.scope.matcher.concept.topic
    named = set(words.terms(topic))
    lines = Memory.objects.filter(id__in=sorted(found.scope.memory_ids)[:ASKED_LINES])
    rests = [
        " ".join(word for word in text[:ASKED_CHARACTERS].split() if named.isdisjoint(words.terms(word)))
        for text in Lines().texts(lines).values()
    ]
    return [question.format(topic) for question in QUESTIONS] + [rest for rest in rests if rest]


def check(scope: Scope, choice: Choice, questions: list[str], *, actor: Actor) -> Outcome:
    """After the erasure has committed: ask recall again, judge all that is left, and record the result."""
    for sweep in sweeps if scope.matcher else ():
        sweep(scope, actor)
    try:
        answers = recall.search(scope.subject, questions, RECALLED) if questions else []
    except hub.ModelError:  # The lines that needed a model are then listed as not examined.
        answers = []
    recalled = {hit.line.id: hit.line.text for hits in answers for hit in hits}
    left = {item.id: item for item in inventory.residue(scope)}
    for id, certainty in zip(recalled, scope.judge(list(recalled.values())), strict=True):
        if certainty or id in scope.memory_ids:
            left.setdefault(
                id, Item(Lines.name, id, certainty or Certainty.CERTAIN, "Recall still returns it.")
            )
    outcome = _sorted_out(scope, choice, left.values())
    outcome.asked = len(answers)
    chain.append(
        Action.FORGET_CHECKED,
        ids.new_id("fgt"),
        actor=actor,
        subject=scope.subject,
        verified=outcome.is_verified,
        removed=len(scope.memory_ids),
        leaks=len(outcome.leaks),
        remains=len(outcome.remains),
        judged_unrelated=sum(id in choice.keep and choice.clears(item) for id, item in left.items()),
        asked=outcome.asked,
        **scope.details,
    )
    return outcome


def present(outcome: Outcome, *, actor: Actor) -> Forgotten:
    """The caller's answer. It quotes what is still stored, and nothing that was erased."""
    hidden = _hidden(outcome, actor)
    texts = inventory.previews([item for item in outcome.leaks if item.id not in hidden], actor=actor)
    return Forgotten(
        removed=outcome.erased.get(Lines.name, []),
        verified_forgotten=outcome.is_verified,
        leaks=[
            Leak(item.id, texts.get(item.id, listing.MASK), item.why, item.place, item.certainty, item.held)
            for item in outcome.leaks
        ],
        remains=remainders(outcome.remains),
        erased={place: len(gone) for place, gone in outcome.erased.items()},
        dry_run=outcome.dry_run,
    )


def remainders(items: Iterable[Item]) -> list[Remainder]:
    return [Remainder(item.place, item.id, item.why, item.held) for item in items]


def _foresee(found: Inventory) -> Outcome:
    going = [
        item for item in found.items if item.id in found.going and PLACES[item.place].step == Step.FORGET
    ]
    gone = {item.id for item in going}
    outcome = _sorted_out(found.scope, found.choice, (item for item in found.items if item.id not in gone))
    outcome.dry_run = True
    for item in going:
        outcome.erased.setdefault(item.place, []).append(item.id)
    return outcome


def _sorted_out(scope: Scope, choice: Choice, left: Iterable[Item]) -> Outcome:
    """What `forget` could have erased is a leak. What takes a later step, such as a model, remains."""
    outcome = Outcome(scope.subject)
    for item in left:
        if not choice.clears(item):
            cause = " A hold keeps it." if item.held else " It was kept." if item.id in choice.keep else ""
            group = outcome.leaks if PLACES[item.place].step == Step.FORGET else outcome.remains
            group.append(replace(item, why=item.why + cause))
    return outcome


def _hidden(outcome: Outcome, actor: Actor) -> set[str]:
    """Forget must not show an integrator what no other route would: notes, and lines outside recall."""
    if actor.role != Role.INTEGRATOR:
        return set()
    leaks = {item.id for item in outcome.leaks}
    if holds.is_restricted(outcome.subject):
        return leaks
    query = "SELECT id FROM memory_memory WHERE state = %s AND id IN ({})"
    current = {id for (id,) in sql.fetch_in(query, list(leaks), Memory.State.ACTIVE.value)}
    return leaks - current - {item.id for item in outcome.leaks if item.place in ("rules", "aliases")}
