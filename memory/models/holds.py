from django.db import models
from django.utils import timezone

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
    note = models.CharField(max_length=ids.LENGTH, blank=True)
    created = models.DateTimeField(default=timezone.now)
    placed_by = models.CharField(max_length=ids.LENGTH, blank=True)
    released_at = models.DateTimeField(null=True)
    released_by = models.CharField(max_length=ids.LENGTH, blank=True)
    release_note = models.CharField(max_length=ids.LENGTH, blank=True)

    def __str__(self) -> str:
        return self.id

    def get_absolute_url(self) -> str:
        return f"/holds/{self.id}"
