"""What the officer decides before approval: the concept, and the fate of each item."""

from collections.abc import Collection
from datetime import date

from compliance import deadlines
from compliance.erasure import plans
from compliance.models.erasures import Plan, PlanItem
from compliance.models.requests import Exemption, Request
from compliance.requests import closing, recording, texts
from ledger import chain, sql, tombstones
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor
from ledger.errors import Conflict, Refused
from memory import inventory
from memory.models.memories import Memory
from memory.place import PLACES, Certainty, Item, Step
from memory.places.lines import Lines

Chosen = PlanItem.Choice
ASSESSMENT = "assessment"


def options(item: PlanItem) -> list[PlanItem.Choice]:
    """A sure match is kept only under an exception. A line of somebody else's, or a likely match, may be unrelated."""
    found = [Chosen.ERASE]
    if PLACES[item.place].step == Step.MODELS:
        found.append(Chosen.RETRAIN)
    if not item.is_sure or item.choice == Chosen.UNRELATED:
        found.append(Chosen.UNRELATED)
    return [*found, Chosen.KEEP]


def decide(
    request: Request,
    records: Collection[str],
    choice: str,
    *,
    ground: str = "",
    review_on: date | None = None,
    reason: str = "",
    field: str = "items",
    actor: Actor,
) -> None:
    """Make one choice for these items of the plan, or for lines of the person that the search missed.

    `field` is what a refusal calls them.
    """
    actor.require(OFFICERS)
    if choice == Chosen.KEEP:
        _check_exception(request, ground, review_on)
    elif ground or review_on:
        raise Refused("A ground and a review date go only with the choice to keep.", field="ground")
    made = {"choice": str(choice), "ground": ground, "review_on": review_on}
    with chain.writing(actor.tenant_id):
        recording.require_undecided(request)
        if not plans.of(request).digest:
            raise Conflict("There is no plan yet. See what is held first.")
        changed = [
            item.record
            for item in _listed(request, records, choice, field)
            if (item.choice, item.ground, item.review_on) != tuple(made.values())
        ]
        if not changed:
            return
        note = texts.add(request, ASSESSMENT, reason, actor=actor) if reason else ""
        plans.update(request, changed, **made, decided_by=actor.id)
        events = [
            {"target": request.id, "items": part, "note": note, **made}
            for part in sql.chunks(changed, recording.IDS_PER_ENTRY)
        ]
        chain.append_many(Action.REQUEST_CHANGED, events, actor=actor)
        plans.note(request, outdated=True)
        plans.bind(request)


def set_concept(request: Request, concept: str, *, actor: Actor) -> None:
    """Correct the concept, or give it again after another erasure took it. The review starts afresh."""
    actor.require(OFFICERS)
    inventory.parse(concept)
    with chain.writing(actor.tenant_id):
        recording.require_undecided(request)
        if concept == texts.latest(request, texts.Kind.CONCEPT, actor=actor):
            return
        closing.erase_notes(request, texts.Kind.CONCEPT, actor=actor, cause="replaced")
        changes = {"whole": False, "concept": texts.add(request, texts.Kind.CONCEPT, concept, actor=actor)}
        if request.state == Request.State.SECOND_APPROVAL:
            changes["state"] = Request.State.REVIEW
        recording.change(request, Action.REQUEST_CHANGED, changes, actor=actor)
        request.items.all().delete()
        Plan.objects.filter(request=request).delete()


def _check_exception(request: Request, ground: str, review_on: date | None) -> None:
    if ground not in Exemption.values:
        raise Refused(f"Keeping an item needs a ground: {', '.join(Exemption.values)}.", field="ground")
    if review_on is None or review_on <= deadlines.today(request.tenant):
        raise Refused(
            "Keeping an item needs a date in the future on which to review that.", field="review_on"
        )


def _listed(request: Request, records: Collection[str], choice: str, field: str) -> list[PlanItem]:
    items = [item for part in sql.chunks(list(records)) for item in request.items.filter(record__in=part)]
    unlisted = set(records) - {item.record for item in items}
    picked = [
        row.id
        for row in tombstones.stored(request.tenant_id, Memory, [*unlisted])
        if row.subject == request.subject
    ]
    if unknown := unlisted - set(picked):
        raise Refused(f"{min(unknown)} is neither on the plan nor a memory of this person.", field=field)
    lines = (Item(Lines.name, id, Certainty.POSSIBLE, plans.PICKED) for id in picked)
    items += PlanItem.objects.bulk_create(plans.row_for(request, line) for line in lines)
    for item in items:
        if choice not in options(item):
            allowed = " or ".join(options(item))
            raise Refused(
                f"The choice for {item.record} must be {allowed}. A certain match is kept only under an exception.",
                field=field,
            )
    return items
