from django.db import models

from ledger import ids
from ledger.actions import Action
from ledger.models.sealed import Sealed
from ledger.models.tenants import Tenant


class Decision(models.Model):
    """What was answered. See `memory.decisions.history` for how `result` is sealed."""

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(
        Tenant, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+"
    )
    subject = models.CharField(max_length=ids.LENGTH, blank=True, db_index=True)
    used = models.TextField(blank=True, help_text="The ids of its lines and rules, separated by spaces.")
    request = models.CharField(max_length=ids.LENGTH, blank=True, db_index=True, help_text="If from a batch.")
    result = models.BinaryField()
    labelled = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["tenant", "labelled", "id"])]


class Batch(models.Model):
    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    total = models.IntegerField()
    created = models.DateTimeField(auto_now_add=True, db_index=True)


class BatchRequest(Sealed):
    """One decision of a batch. Seals a `shapes.Ask`."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"

    PREFIX = "brq"
    FACTS = ("batch", "number")
    CREATED = Action.BATCH_ADDED

    batch = models.CharField(max_length=ids.LENGTH, db_index=True)
    number = models.IntegerField()
    state = models.CharField(max_length=7, choices=State, default=State.WAITING.value)
    error = models.TextField(blank=True, help_text="A refusal's text, which quotes nothing.")
