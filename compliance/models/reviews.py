from django.db import models

from ledger import ids
from ledger.models.tenants import Tenant


class Review(models.Model):
    """An incident review. Its summary and findings are notes about it: see `reviews.reviewing`."""

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="+")
    number = models.PositiveIntegerField()
    opened_by = models.CharField(max_length=ids.LENGTH)
    created = models.DateTimeField(auto_now_add=True)
    read = models.BigIntegerField(
        null=True, help_text="The access-log row of the recall that it starts from."
    )
    sealing = models.CharField(
        max_length=ids.LENGTH, blank=True, help_text="The job that last set out to seal it."
    )
    sealed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "number"], name="one_review_per_number")]

    def __str__(self) -> str:
        return self.reference

    def get_absolute_url(self) -> str:
        return f"/reviews/{self.id}"

    @property
    def reference(self) -> str:
        return f"IR-{self.number:04}"

    @property
    def memory_ids(self) -> list[str]:
        return [line.memory for line in self.lines.all()]


class ReviewedLine(models.Model):
    """A memory under review. The row outlives the memory."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="lines")
    memory = models.CharField(max_length=ids.LENGTH, db_index=True)
    subject = models.CharField(max_length=ids.LENGTH, db_index=True)

    class Meta:
        ordering = ["id"]
