"""A plan as the officer reviews it: in groups, a page at a time."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from compliance.erasure import choices
from compliance.models.erasures import PlanItem
from compliance.models.requests import Request
from ledger.actors import Actor
from memory import inventory
from memory.models.memories import Memory
from memory.place import PLACES, Certainty
from memory.places.lines import Lines

Chosen = PlanItem.Choice
MENTION = Q(certainty=Certainty.MENTION)
UNMATCHED = "other"


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    note: str
    where: Q
    is_sure: bool = True

    def items(self, request: Request) -> QuerySet[PlanItem]:
        return request.items.filter(self.where).order_by("id")


GROUPS = {
    group.name: group
    for group in (
        Group(
            "certain",
            "Certain matches",
            "These memories are erased unless you keep them under an exception.",
            Q(certainty=Certainty.CERTAIN, place=Lines.name),
        ),
        Group(
            "likely",
            "Likely matches",
            "These may say the same in other words, or name the person. One that you do not judge stays, as a leak.",
            ~PlanItem.SURE & ~MENTION,
            is_sure=False,
        ),
        Group(
            "derived",
            "Derived summaries",
            "These were made from a memory that holds the fact.",
            Q(certainty=Certainty.DERIVED, place=Lines.name),
        ),
        Group(
            "copies",
            "Other copies",
            "Rules, notes, golden cases, models and whatever else holds it.",
            PlanItem.SURE & ~Q(place=Lines.name),
        ),
        Group(
            "mentions",
            "Mentions",
            "These are other people's memories that name the person. They stay unless you erase them.",
            MENTION,
            is_sure=False,
        ),
    )
}


@dataclass(frozen=True)
class Row:
    item: PlanItem
    text: str | None
    options: list[tuple[str, str]]


@dataclass(frozen=True)
class Tally:
    """What approving the plan would do."""

    going: dict[str, int]
    retrained: int
    kept: int
    held: int
    unjudged: int
    unrelated: int
    mentions: int

    @property
    def total(self) -> int:
        return sum(self.going.values())


def rows(items: list[PlanItem], *, actor: Actor) -> list[Row]:
    texts = inventory.previews((item.as_item() for item in items), actor=actor)
    return [
        Row(item, texts.get(item.record), [(each.value, label(item, each)) for each in choices.options(item)])
        for item in items
    ]


def label(item: PlanItem, choice: PlanItem.Choice) -> str:
    if choice == Chosen.UNRELATED and item.certainty == Certainty.MENTION:
        return "Leave"
    return "Delete" if choice == Chosen.ERASE and item.place == "models" else choice.label


def unmatched(request: Request, only: list[str], after: int, count: int) -> list[PlanItem]:
    """The person's lines that are not on the plan, as unsaved items whose `pk` is their place in the chain."""
    lines = Memory.objects.filter(subject=request.subject, written__gt=after).exclude(
        id__in=request.items.values("record")
    )
    lines = lines.filter(id__in=only) if only else lines
    return [
        PlanItem(pk=written, place=Lines.name, record=id, certainty=Certainty.POSSIBLE, choice=Chosen.OPEN)
        for id, written in lines.order_by("written").values_list("id", "written")[:count]
    ]


def tally(request: Request) -> Tally:
    going: Counter[str] = Counter()
    staying: Counter[str] = Counter()
    for kind in (
        request.items.values("place", "certainty", "choice", "held").annotate(count=Count("id")).order_by()
    ):
        count = kind.pop("count")  # type: ignore[misc]
        item = PlanItem(**kind)
        if item.goes and item.choice == Chosen.ERASE:
            going[item.place] += count
        else:
            staying[_why_it_stays(item)] += count
    if staying.total() > staying["mentions"] + staying["retrained"]:
        del going["subject"]
    return Tally(
        {PLACES[place].label: count for place, count in going.most_common()},
        *(staying[why] for why in ("retrained", "kept", "held", "unjudged", "unrelated", "mentions")),
    )


def _why_it_stays(item: PlanItem) -> str:
    if item.is_kept:
        return "kept"
    if item.certainty == Certainty.MENTION and item.choice != Chosen.ERASE:
        return "mentions"
    if item.choice == Chosen.UNRELATED:
        return "unrelated"
    return "held" if item.held else "retrained" if item.goes else "unjudged"
