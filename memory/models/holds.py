from django.db import models

from ledger import ids
from ledger.models.tenants import Tenant


class Hold(models.Model):
    """Both kinds stop erasure. A restriction also keeps the subject out of recall, decisions and training."""

    class Kind(models.TextChoices):
        LEGAL = "legal", "Legal hold"
        RESTRICTION = "restriction", "Restriction"

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=11, choices=Kind)
    subject = models.CharField(max_length=ids.LENGTH, db_index=True)
    record = models.CharField(max_length=ids.LENGTH, blank=True, help_text="Blank for the whole subject.")
    created = models.DateTimeField(auto_now_add=True)
    released_at = models.DateTimeField(null=True)
