from compliance.desk import handling, reminders
from ledger import jobs
from ledger.actors import Actor
from ledger.models.tenants import Tenant


@jobs.periodic(900, queue="jobs")
def watch_deadlines() -> None:
    """A calendar can change with a new release of the holidays library."""
    for tenant_id in Tenant.objects.values_list("id", flat=True):
        handling.rework_deadlines(actor=Actor.system(tenant_id))
    reminders.send_all()
