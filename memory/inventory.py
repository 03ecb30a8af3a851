"""The one walk over all places: what they hold within a scope, erasing it, and what is left."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ledger import chain, limits, sql
from ledger.actors import Actor
from ledger.errors import Refused
from ledger.models.entries import Tombstone
from memory import aliases
from memory.language import concepts
from memory.language.matching import Matcher
from memory.lineage import Lineage, erased_earlier
from memory.models.memories import Subject
from memory.place import PLACES, UNREADABLE, Certainty, Item, Place, Scope, Step
from memory.places.lines import Lines
from memory.places.rules import Rules

CONCEPT_LIMIT = 1_000
# How often to catch up with a subject that keeps changing before stopping its writers to do so.
ROUNDS = 3


@dataclass(frozen=True)
class Choice:
    """What a person decided, by id. Without it, certain and derived items go and the others stay."""

    also: frozenset[str] = frozenset()
    keep: frozenset[str] = frozenset()
    by_meaning: bool = False

    def takes(self, id: str, certainty: Certainty) -> bool:
        by_default = certainty.is_sure or (self.by_meaning and certainty == Certainty.LIKELY)
        return id not in self.keep and (by_default or id in self.also)

    def taken(self, items: Iterable[Item]) -> set[str]:
        return {item.id for item in items if self.takes(item.id, item.certainty) and not item.held}

    def clears(self, item: Item) -> bool:
        """Whether the item may stay without being a leak: somebody else's, or judged to be unrelated."""
        is_judged = item.id in self.keep and not item.certainty.is_sure and item.why != UNREADABLE
        return is_judged or item.certainty == Certainty.MENTION


@dataclass(frozen=True)
class Inventory:
    scope: Scope  # Its `memory_ids` are the lines and rules that go.
    choice: Choice
    items: list[Item]
    going: frozenset[str]

    @property
    def staying(self) -> list[Item]:
        return [item for item in self.items if item.id not in self.going]


def scope_of(
    tenant_id: int,
    subject: str,
    concept: str | None,
    *,
    memory_ids: Iterable[str] = (),
    request: str = "",
    mentions: Iterable[str] = (),
) -> Scope:
    """The scope of one concept of a subject or, with no concept, of all of it.

    Once lines have gone, give their ids, so that records which point at them are still found.
    """
    matcher = None if concept is None else Matcher(parse(concept, aliases.of_subject(subject).values()))
    return Scope(
        tenant_id,
        subject,
        concept is None,
        concept,
        frozenset(memory_ids),
        matcher,
        request,
        frozenset(mentions),
    )


def parse(concept: str, alias_groups: Iterable[Sequence[str]] = ()) -> concepts.Concept:
    """Refuses a concept that is too long, or has no content words."""
    limits.check_text(concept, field="concept", limit=CONCEPT_LIMIT)
    try:
        return concepts.parse(concept, alias_groups)
    except concepts.NoContentWords as error:
        raise Refused(str(error), field="concept") from None


def take(scope: Scope, choice: Choice = Choice()) -> Inventory:
    """What every place holds within the scope, and which of it would go. Changes nothing."""
    lines, lineage = Lines(), Lineage(scope.subject, of_a_fact=bool(scope.concept))
    matches = lines.matches(scope, lineage)
    chosen = {id for id, (certainty, _) in matches.items() if choice.takes(id, certainty)}
    chosen |= (scope.memory_ids | (choice.also & lineage.ids.keys())) - choice.keep
    items = lines.with_descendants(replace(scope, memory_ids=frozenset(chosen)), matches, lineage)
    # A held line stays, but what was made from it goes. What was made only from a kept line stays.
    going = (chosen | lineage.descendants(chosen)) - choice.keep - {item.id for item in items if item.held}
    items += (rules := Rules().find(scope))
    scope = replace(scope, memory_ids=frozenset(going | choice.taken(rules)))
    others = _with_leftovers(
        scope, [item for place in _places(Lines.name, Rules.name) for item in place.find(scope)]
    )
    found = Inventory(scope, choice, items + others, scope.memory_ids | choice.taken(others))
    _check_choice(found, lineage)
    return found


@contextmanager
def settled(scope: Scope, choice: Choice = Choice()) -> Iterator[Inventory]:
    """The inventory inside `chain.writing`, where it stays true: nothing is written until the block ends.

    The models do their work before the lock is taken. Under it, only newer text has to be judged.
    """
    for _ in range(ROUNDS if scope.matcher else 0):
        before = _revision(scope)
        take(scope, choice)
        if _revision(scope) == before:
            break
    with chain.writing(scope.tenant_id):
        yield take(scope, choice)


def erase(
    found: Inventory, steps: Collection[Step] = (Step.FORGET,), *, actor: Actor, cause: str
) -> dict[str, list[str]]:
    """Erase what goes in these steps, all or none. Returns the ids that went, by the name of their place."""
    going: defaultdict[str, list[str]] = defaultdict(list)
    for item in found.items:
        if item.id in found.going:
            going[item.place].append(item.id)
    with chain.writing(found.scope.tenant_id):
        return {
            place.name: place.erase(found.scope, going[place.name], actor=actor, cause=cause)
            for place in _places()
            if place.step in steps and place.name in going
        }


def residue(scope: Scope) -> list[Item]:
    """What every place still holds, read afresh. Give it the scope of the inventory that was erased."""
    return _with_leftovers(scope, [item for place in _places() for item in place.check(scope)])


def previews(items: Iterable[Item], *, actor: Actor) -> dict[str, str]:
    """The text of each item that has any, by id. The look is put in the access log."""
    ids: defaultdict[str, list[str]] = defaultdict(list)
    for item in items:
        ids[item.place].append(item.id)
    return {id: text for name in ids for id, text in PLACES[name].preview(ids[name], actor=actor).items()}


def _with_leftovers(scope: Scope, items: list[Item]) -> list[Item]:
    """`forget` leaves golden cases and models. Once their line has gone, nothing says which fact it held."""
    if scope.matcher is None:
        return items
    gone = Tombstone.objects.filter(subject=scope.subject).values_list("id", flat=True)
    if not (earlier := erased_earlier(scope.tenant_id, [id for id in gone if id not in scope.memory_ids])):
        return items
    past, known = (
        Scope(scope.tenant_id, scope.subject, memory_ids=frozenset(earlier)),
        {item.id for item in items},
    )
    found = (item for place in _places() if place.step != Step.FORGET for item in place.find(past))
    why = "Rests on a line that was erased earlier, and may hold what that line said."
    return items + [
        replace(item, certainty=Certainty.POSSIBLE, why=why) for item in found if item.id not in known
    ]


def _places(*but: str) -> list[Place]:
    places = (place for name, place in PLACES.items() if name not in but)
    return sorted(places, key=lambda place: (list(Step).index(place.step), place.name))


def _revision(scope: Scope) -> int | None:
    return Subject.objects.filter(id=scope.subject).values_list("revision", flat=True).first()


def _check_choice(found: Inventory, lineage: Lineage) -> None:
    """A mistyped id in `keep` would cost a line, so each id must be known. One that was erased is."""
    choice, known = found.choice, {item.id for item in found.items} | lineage.ids.keys()
    if both := choice.also & choice.keep:
        raise Refused(f"{min(both)} is in both `also` and `keep`.", field="keep")
    for field, ids in (("also", choice.also), ("keep", choice.keep)):
        unknown = set(ids - known)
        for part in sql.chunks(list(unknown)):
            unknown -= set(Tombstone.objects.filter(id__in=part).values_list("id", flat=True))
        if lines := [id for id in unknown if id.startswith(Lines.model.PREFIX)]:
            raise Refused(f"{min(lines)} is not a memory of this subject.", field=field)
