from django.db import models

from ledger.models.tenants import Tenant


class Anchor(models.Model):
    """What was last published for a tenant. Pages read this; verification reads the anchor storage itself."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="+")
    size = models.BigIntegerField(default=0)
    last_hash = models.TextField(blank=True)
    checkpoint = models.TextField(blank=True)
    published = models.DateTimeField(null=True)
    trouble = models.TextField(blank=True)
    stamp_trouble = models.TextField(blank=True)


class Stamp(models.Model):
    """A checkpoint with an RFC 3161 authority's response for it."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="+")
    size = models.BigIntegerField()
    verifier_key = models.TextField()
    checkpoint = models.TextField()
    response = models.BinaryField()
    time = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["tenant", "size"], name="stamp_by_size")]
