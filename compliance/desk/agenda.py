"""What needs an officer today."""

from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta
from django.db.models import Count

from compliance.deadlines import Regime
from compliance.desk import handling, queue
from compliance.desk.queue import Party, View
from compliance.models.recipients import Notice
from compliance.models.requests import Request
from ledger.actors import Actor

MONTHS = 12


@dataclass(frozen=True)
class Trend:
    months: list[str]
    received: dict[str, list[int]]


def counts(today: date, *, actor: Actor) -> dict[str, int]:
    """For each view of the queue, and for each party that a request can wait on."""
    conditions = {view: queue.in_view(view, today) for view in View.values} | queue.WAITING_ON
    return queue.of(actor).aggregate(**{str(name): Count("id", filter=q) for name, q in conditions.items()})


def waiting(totals: dict[str, int]) -> list[tuple[Party, int]]:
    return [(party, totals[party]) for party in Party if totals[party]]


def awaited_recipients(*, actor: Actor) -> list[tuple[str, str, int]]:
    """Each recipient's id and name, with the number of its open notices."""
    notices = Notice.objects.filter(tenant_id=actor.tenant_id, state__in=Notice.OPEN)
    return list(
        notices.values_list("recipient", "recipient__name").annotate(open=Count("id")).order_by("-open")
    )


def notices_for_officers(limit: int, *, actor: Actor) -> list[Notice]:
    """Those that nothing but a person will move on, the most urgent first."""
    stuck = Notice.objects.filter(
        tenant_id=actor.tenant_id, state__in=[Notice.State.MANUAL, Notice.State.FAILED]
    )
    return list(stuck.select_related("request", "recipient").order_by("request__due_on", "id")[:limit])


def unacknowledged(limit: int | None = None, *, actor: Actor) -> list[tuple[Request, date]]:
    """CCPA requests with the day by which each must be acknowledged, the most urgent first."""
    owed = queue.of(actor).filter(queue.OPEN, regime=Regime.CCPA, acknowledged_on=None)
    first = owed.select_related("tenant", "assignee").order_by("received_on", "number")[:limit]
    return [(request, day) for request in first if (day := handling.acknowledge_by(request))]


def trend(today: date, *, actor: Actor) -> Trend:
    months = [today.replace(day=1) - relativedelta(months=back) for back in reversed(range(MONTHS))]
    received = {kind: dict.fromkeys(months, 0) for kind in Request.Kind.values}
    recent = queue.of(actor).filter(received_on__range=(months[0], today))
    for kind, day, count in recent.values_list("kind", "received_on").annotate(Count("id")):
        received[kind][day.replace(day=1)] += count
    series = {kind.capitalize(): list(by_month.values()) for kind, by_month in received.items()}
    return Trend([f"{month:%b}" for month in months], series)
