from typing import Any

from celery.schedules import crontab

from ledger import jobs
from ledger.actors import Actor
from ledger.models.calls import Job
from ledger.models.tenants import Tenant
from memory import retention


@jobs.kind(retention.PREVIEW)
def preview(job: Job, actor: Actor, **terms: Any) -> retention.Expiry:
    return retention.preview(
        retention.Terms(**terms), actor=actor, progress=lambda done: jobs.report_progress(job, done, 0)
    )


@jobs.kind(retention.APPLY)
def apply_rules(job: Job, actor: Actor) -> list[retention.Expiry]:
    return [retention.apply(rule, actor=actor) for rule in retention.rules(actor.tenant_id)]


@jobs.periodic(crontab(minute=17))
def start_retention() -> None:
    busy = Job.objects.filter(kind=retention.APPLY, state__in=[Job.State.WAITING, Job.State.RUNNING])
    for tenant_id in Tenant.objects.exclude(id__in=busy.values("tenant_id")).values_list("id", flat=True):
        if retention.rules(tenant_id):
            jobs.start(retention.APPLY, actor=Actor.system(tenant_id))
