from django.db import models

from ledger import ids
from ledger.models.tenants import Tenant


class Report(models.Model):
    """`body` is the canonical JSON whose hash is in the entry at `position`. It holds no personal text."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="+")
    about = models.CharField(max_length=ids.LENGTH, db_index=True)
    position = models.BigIntegerField()
    body = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "position"], name="one_report_per_entry")]
