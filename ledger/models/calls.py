from django.db import models

from ledger import ids
from ledger.models.tenants import Tenant


class Job(models.Model):
    """Work for a Celery worker. Its arguments and result hold ids and numbers, never personal text."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    actor = models.JSONField()
    kind = models.CharField(max_length=40)
    arguments = models.JSONField()
    state = models.CharField(max_length=8, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    result = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)
    heartbeat = models.DateTimeField(auto_now_add=True)

    @property
    def finished(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)


class RepeatableCall(models.Model):
    """The answer to a write that carried an Idempotency-Key. See `ledger.http.idempotency`."""

    digest = models.CharField(primary_key=True, max_length=64)
    records = models.TextField()
    answer = models.BinaryField()
    job = models.CharField(max_length=ids.LENGTH, blank=True)
    created = models.DateTimeField(auto_now_add=True, db_index=True)
