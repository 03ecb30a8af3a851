"""Items that were kept under an exception, and whose day for review has come."""

from dataclasses import dataclass
from datetime import date

from django.db.models import Count, Min, QuerySet

from compliance import deadlines
from compliance.erasure import results
from compliance.models.erasures import PlanItem
from compliance.models.requests import Request
from compliance.requests import texts
from ledger import chain
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor
from ledger.errors import Refused


@dataclass(frozen=True)
class Due:
    request: Request
    items: int
    since: date


def still_kept(tenant_id: int) -> QuerySet[PlanItem]:
    return results.kept_for_review(tenant_id, date.max).order_by()


def due(tenant_id: int, by: date) -> list[Due]:
    """The longest waiting first."""
    items = results.kept_for_review(tenant_id, by)
    groups = list(
        items.values_list("request").annotate(Count("id"), since=Min("review_on")).order_by("since")
    )
    requests = Request.objects.in_bulk([id for id, _, _ in groups])
    return [Due(requests[id], count, since) for id, count, since in groups]


def keep_longer(request: Request, ground: str, review_on: date, reason: str, *, actor: Actor) -> None:
    """Set the next review of what the request kept on one ground."""
    actor.require(OFFICERS)
    if review_on <= deadlines.today(request.tenant):
        raise Refused("The next review must be in the future.", field="review_on")
    with chain.writing(actor.tenant_id):
        items = still_kept(actor.tenant_id).filter(request=request, ground=ground)
        if not items.exists():
            raise Refused("Nothing is kept on this ground any more.", field="ground")
        note = texts.add(request, texts.Kind.NOTE, reason, actor=actor)
        facts = {"kept_on": ground, "kept": items.update(review_on=review_on), "review_on": review_on}
        chain.append(Action.REQUEST_CHANGED, request.id, actor=actor, note=note, **facts)
