"""Prometheus metrics. They are read from the database, so every web process gives the same answer."""

import secrets
from collections.abc import Callable, Iterator
from zoneinfo import ZoneInfo

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from compliance.models.requests import Request
from ledger import alarms, anchors, chain
from ledger.http.problems import problem
from ledger.models.calls import Job
from ledger.models.entries import Tombstone
from ledger.models.tenants import Tenant
from ledger.verification import runs
from memory.models.memories import Memory


def _verification_age(tenant: Tenant, **which: object) -> float:
    last = runs.history(tenant.pk).filter(**which).values_list("finished", flat=True).first()
    return (timezone.now() - (last or tenant.created)).total_seconds()


def _overdue(tenant: Tenant) -> int:
    today = timezone.localdate(timezone=ZoneInfo(tenant.time_zone))
    return Request.objects.filter(tenant=tenant, closed_at=None, due_on__lt=today).count()


PER_TENANT: dict[str, tuple[str, Callable[[Tenant], float]]] = {
    "ledger_entries": ("Entries in the chain", lambda tenant: chain.head(tenant.pk)[0]),
    "verification_age_seconds": ("Since the last verification of any kind", _verification_age),
    "full_verification_age_seconds": (
        "Since the last full verification with stored records",
        lambda tenant: _verification_age(tenant, mode=runs.Mode.FULL, records=True),
    ),
    "anchor_lag_seconds": (
        "Age of the oldest entry that is not anchored",
        lambda tenant: anchors.status(tenant.pk).lag_seconds,
    ),
    "open_alarms": ("Alarms that nobody has explained", lambda tenant: alarms.open_alarms(tenant.pk).count()),
    "overdue_requests": ("Open requests past their deadline", _overdue),
}
OVERALL: dict[str, tuple[str, Callable[[], float]]] = {
    "queue_backlog": (
        "Jobs that wait for a worker",
        lambda: Job.objects.filter(state=Job.State.WAITING).count(),
    ),
    "index_backlog": ("Lines with no vector yet", lambda: Memory.objects.filter(vector__isnull=True).count()),
    "unfinished_tombstones": (
        "Erased records whose key is not destroyed yet",
        lambda: Tombstone.objects.filter(key_destroyed=False).count(),
    ),
}


class Gauges(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        tenants = list(Tenant.objects.all())
        for name, (meaning, of_tenant) in PER_TENANT.items():
            family = GaugeMetricFamily(f"mnemosyne_{name}", meaning, labels=["tenant"])
            for tenant in tenants:
                family.add_metric([tenant.name], of_tenant(tenant))
            yield family
        for name, (meaning, measure) in OVERALL.items():
            yield GaugeMetricFamily(f"mnemosyne_{name}", meaning, measure())


def exposition(request: HttpRequest) -> HttpResponse:
    """It spans all tenants, so it takes the operator's token and no tenant's key."""
    given, token = request.headers.get("Authorization", ""), settings.METRICS_TOKEN
    if not (token and secrets.compare_digest(given.encode(), f"Bearer {token}".encode())):
        detail = "Set MNEMOSYNE_METRICS_TOKEN on the server, and send it as a bearer token."
        return problem(401, detail, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Gauges()), CONTENT_TYPE_LATEST)
