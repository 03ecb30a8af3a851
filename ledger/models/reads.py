from django.db import models

from ledger import ids
from ledger.models.tenants import Tenant


class Read(models.Model):
    """One line of the access log: someone was shown some of one subject's records.

    `sealed_in` is the position of the entry whose digest covers this row.
    """

    tenant = models.ForeignKey(
        Tenant, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+"
    )
    ts = models.TextField()
    actor = models.TextField()
    kind = models.TextField()
    subject = models.CharField(max_length=ids.LENGTH, blank=True)
    records = models.TextField(blank=True)
    sealed_in = models.BigIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "subject", "id"], name="read_by_subject"),
            models.Index(fields=["tenant", "ts"], name="read_by_time"),
            models.Index(fields=["tenant", "sealed_in"], name="read_by_seal"),
        ]

    @property
    def record_ids(self) -> list[str]:
        """In the order in which they were shown."""
        return self.records.split()
