from django.db import models

from ledger import ids
from ledger.models.tenants import Tenant


class Verification(models.Model):
    """One run, over the entries from `start` up to `stop`. `valid` is null until it has finished."""

    class Mode(models.TextChoices):
        FULL = "full"
        INCREMENTAL = "incremental"

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="+")
    actor = models.CharField(max_length=ids.LENGTH)
    mode = models.CharField(max_length=12, choices=Mode)
    records = models.BooleanField(help_text="Whether the stored records were checked too.")
    start = models.BigIntegerField()
    stop = models.BigIntegerField()
    checkpoint = models.TextField(blank=True)
    anchored = models.BigIntegerField()
    started = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)
    valid = models.BooleanField(null=True)
    total = models.BigIntegerField(default=0)
    first_broken_at = models.BigIntegerField(null=True)
    reason = models.TextField(blank=True)
    findings = models.JSONField(default=list)
    not_covered = models.JSONField(default=list)

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "finished"], name="run_by_time"),
            models.Index(fields=["tenant", "mode", "finished"], name="run_by_mode"),
        ]

    def __str__(self) -> str:
        return self.id


class VerificationRange(models.Model):
    """A share of a run, for whichever worker takes it first. `outcome` is null until it has been checked."""

    run = models.ForeignKey(Verification, models.CASCADE, related_name="ranges")
    start = models.BigIntegerField()
    stop = models.BigIntegerField()
    taken = models.BooleanField(default=False)
    outcome = models.JSONField(null=True)


class Alarm(models.Model):
    """A finding that stays open until someone explains it.

    An explained finding is not raised again until a full run has found the ledger intact, which clears it.
    """

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    fingerprint = models.CharField(max_length=64)
    kind = models.CharField(max_length=8)
    position = models.BigIntegerField(null=True)
    record = models.TextField(blank=True)
    reason = models.TextField()
    raised = models.DateTimeField(auto_now_add=True)
    mailed = models.BooleanField(default=False)
    explained = models.DateTimeField(null=True)
    explained_by = models.CharField(max_length=ids.LENGTH, blank=True)
    note = models.CharField(max_length=ids.LENGTH, blank=True)
    cleared = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "fingerprint"],
                condition=models.Q(cleared=False),
                name="one_alarm_per_finding",
            )
        ]

    def __str__(self) -> str:
        return self.id
