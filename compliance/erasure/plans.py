"""The plan: what every place holds within a request, kept as a list that an approval can bind to."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from hashlib import sha256

from django.db.models import F, QuerySet
from django.utils import timezone

from compliance.erasure import bystanders
from compliance.models.erasures import Plan, PlanItem
from compliance.models.requests import Request
from compliance.requests import recording, texts
from ledger import chain, sql
from ledger.actions import Action
from ledger.actors import Actor
from ledger.models.entries import Entry
from memory import inventory, mentions
from memory.inventory import Choice, Inventory
from memory.place import Certainty, Item, Scope

Progress = Callable[[int], None]
Chosen = PlanItem.Choice

# Entries that neither add a record nor take one away.
QUIET = [
    Action.READS_SEALED,
    Action.FORGET_CHECKED,
    *(
        action
        for action in Action
        if action.startswith(("request.", "recipient.", "report.", "user.", "key."))
    ),
]
PICKED = "The search did not match it. An officer added it."
BOUND = ("record", "place", "certainty", "held", "choice", "ground", "review_on")


def of(request: Request) -> Plan:
    return Plan.objects.filter(request=request).first() or Plan(request=request)


def note(request: Request, **fields: object) -> None:
    """Inside `chain.writing`: set fields of the plan."""
    Plan.objects.update_or_create(request=request, defaults=fields)


def is_current(request: Request, plan: Plan) -> bool:
    """Whether a new search must find the same, because nothing was written or erased since the last."""
    return not plan.outdated and _is_quiet_since(request, plan.searched_to)


def concept_is_erased(request: Request) -> bool:
    """Another erasure takes this request's concept with it if that states the same fact."""
    return request.is_undecided and not request.whole and not texts.rows(request, texts.Kind.CONCEPT).exists()


def scope_of(request: Request, mentioning: Iterable[str] = ()) -> Scope | None:
    """None if there is nothing to search: the person is unknown, or the concept is erased."""
    concept = texts.latest(request, texts.Kind.CONCEPT, actor=Actor.system(request.tenant_id))
    if not request.subject or not (request.whole or concept):
        return None
    return inventory.scope_of(
        request.tenant_id, request.subject, concept, request=request.id, mentions=mentioning
    )


def ids(items: QuerySet[PlanItem]) -> frozenset[str]:
    return frozenset(items.values_list("record", flat=True))


def mentioning(request: Request) -> frozenset[str]:
    return ids(request.items.filter(certainty=Certainty.MENTION))


def refresh(request: Request, progress: Progress = lambda lines_read: None) -> Plan:
    """Search again unless the plan is current. Choices are kept, and what changed is marked."""
    while request.is_undecided and not is_current(request, plan := of(request)):
        recording.find_subject(request)
        start, began = chain.head(request.tenant_id)[0], timezone.now()
        searched_for, items = (request.subject, request.concept, choice := _choice(request)), []
        if scope := scope_of(request):
            judged = mentioning(request) & (choice.also | choice.keep)
            known = plan.digest and _is_quiet_since(request, plan.searched_to)
            others = mentioning(request) if known else judged | frozenset(mentions.scan(scope, progress))
            items = bystanders.added_to(_take(replace(scope, mentions=others), choice)).items
        with chain.writing(request.tenant_id):
            request.refresh_from_db()
            if request.is_undecided and searched_for == (request.subject, request.concept, _choice(request)):
                _store(request, items, is_first=not of(request).digest)
                note(request, searched_at=began, searched_to=start, outdated=False)
                bind(request)
                break
    return of(request)


def digest(request: Request) -> str:
    """Of what is to be erased, and of each item with its choice."""
    rows = sorted(request.items.filter(late=False).values_list(*BOUND))
    return sha256(
        chain.canonical([request.id, request.subject, request.whole, request.concept, rows])
    ).hexdigest()


def bind(request: Request) -> None:
    """Inside `chain.writing`, after the items changed. A first approval does not carry over to another list."""
    if (new := digest(request)) != of(request).digest:
        note(request, digest=new)
        if request.state == Request.State.SECOND_APPROVAL:
            system = Actor.system(request.tenant_id)
            recording.change(request, Action.REQUEST_CHANGED, {"state": Request.State.REVIEW}, actor=system)


def row_for(request: Request, item: Item, **fields: object) -> PlanItem:
    return PlanItem(
        request=request,
        place=item.place,
        record=item.id,
        certainty=item.certainty.value,
        why=item.why,
        held=item.held,
        choice=_default(item),
        **fields,
    )


def update(request: Request, records: Collection[str], **fields: object) -> None:
    for part in sql.chunks(list(records)):
        request.items.filter(record__in=part).update(**fields)


def _is_quiet_since(request: Request, position: int) -> bool:
    later = Entry.objects.filter(tenant_id=request.tenant_id, position__gte=position).exclude(
        action__in=QUIET
    )
    return not later.exclude(target__in=texts.rows(request).values("id")).exists()


def _choice(request: Request) -> Choice:
    unsure = request.items.exclude(PlanItem.SURE)
    return Choice(
        also=ids(unsure.filter(choice__in=PlanItem.GOING)),
        keep=ids(request.items.filter(choice__in=PlanItem.STAYING)),
    )


def _take(scope: Scope, choice: Choice) -> Inventory:
    """A summary of a kept line is listed for erasure like any other, and so is what rests on that summary."""
    found = inventory.take(scope, choice)
    spared = {item.id for item in found.staying if item.certainty.is_sure and not item.held} - choice.keep
    return inventory.take(scope, replace(choice, also=choice.also | spared)) if spared else found


def _default(item: Item) -> str:
    return (Chosen.ERASE if item.certainty.is_sure else Chosen.OPEN).value


def _store(request: Request, items: list[Item], *, is_first: bool) -> None:
    listed = {(row.place, row.record): row for row in request.items.all()}
    new = []
    for item in items:
        if row := listed.pop((item.place, item.id), None):
            _revise(row, item)
        else:
            new.append(row_for(request, item, change="" if is_first else PlanItem.Change.ADDED.value))
    PlanItem.objects.bulk_create(new)
    for part in sql.chunks([row.pk for row in listed.values()]):
        PlanItem.objects.filter(pk__in=part).delete()
    Plan.objects.filter(request=request).update(dropped=F("dropped") + len(listed))


def _revise(row: PlanItem, item: Item) -> None:
    if row.why == PICKED:
        item = replace(item, certainty=Certainty.POSSIBLE, why=PICKED)
    if row.as_item() == item:
        return
    if row.held != item.held:
        row.change = PlanItem.Change.HELD if item.held else PlanItem.Change.RELEASED
    if not row.decided_by:
        row.choice = _default(item)
    row.certainty, row.why, row.held = item.certainty.value, item.why, item.held
    row.save()
