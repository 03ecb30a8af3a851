"""What rests on a mention: other people's golden cases, and the models that learnt from them.

The inventory walks one subject, so a request adds these to it.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from ledger import sql
from ledger.models.entries import Tombstone
from memory import inventory
from memory.inventory import Inventory
from memory.models.memories import Memory
from memory.place import PLACES, Item, Scope, Step
from memory.places.lines import Mentions

WHY = "Rests on a mention in somebody else's memory that is erased."


def owners(lines: Collection[str]) -> dict[str, frozenset[str]]:
    """These lines by their subject, whether they are stored or erased."""
    found = defaultdict(set)
    for part in sql.chunks(list(lines)):
        for rows in (Memory.objects.filter(id__in=part), Tombstone.objects.filter(id__in=part)):
            for id, subject in rows.values_list("id", "subject"):
                found[subject].add(id)
    return {subject: frozenset(found[subject]) for subject in sorted(found)}


def scopes(scope: Scope, lines: Collection[str]) -> list[Scope]:
    return [
        Scope(scope.tenant_id, subject, memory_ids=theirs, request=scope.request)
        for subject, theirs in owners(lines).items()
    ]


def resting_on(scope: Scope, lines: Collection[str]) -> list[Item]:
    """What erasing these mentions leaves behind. A model comes once, and is held if any of its cases is."""
    found: dict[str, Item] = {}
    for theirs in scopes(scope, lines):
        for item in inventory.take(theirs).items:
            if PLACES[item.place].step != Step.FORGET:
                found[item.id] = replace(item, why=WHY, held=item.held or found.get(item.id, item).held)
    return list(found.values())


def added_to(found: Inventory, erased: Collection[str] = ()) -> Inventory:
    """With what rests on the mentions that go, and on those that are `erased` already."""
    going = {item.id for item in found.items if item.place == Mentions.name and item.id in found.going}
    theirs = {item.id: item for item in resting_on(found.scope, going.union(erased))}
    for own in found.items:
        if shared := theirs.get(own.id):
            theirs[own.id] = replace(own if own.certainty.is_sure else shared, held=own.held or shared.held)
    return replace(
        found,
        items=[*(item for item in found.items if item.id not in theirs), *theirs.values()],
        going=found.going.difference(theirs) | found.choice.taken(theirs.values()),
    )
