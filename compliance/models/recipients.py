from django.db import models

from compliance.models.requests import Request
from ledger import ids
from ledger.actions import Action
from ledger.models.sealed import Sealed
from ledger.models.tenants import ApiKey, Tenant


class Recipient(models.Model):
    """A downstream system or organisation that may have been given memories."""

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    keys = models.ManyToManyField(ApiKey, related_name="+", help_text="What these read, the recipient has.")
    always = models.BooleanField(default=False, help_text="Told of every erasure, whatever the log shows.")
    active = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_recipient_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/recipients/{self.id}"


class Channel(Sealed):
    """How a recipient is reached. The sealed part is a `compliance.recipients.register.Route`."""

    PREFIX = "chn"
    FACTS = ("recipient",)
    CREATED = Action.RECIPIENT_CHANGED

    recipient = models.CharField(max_length=ids.LENGTH, db_index=True)


class Announcement(models.Model):
    """What a request's recipients are told. It exists once the erasure is done."""

    request = models.OneToOneField(Request, models.PROTECT, primary_key=True, related_name="+")
    whole = models.BooleanField(help_text="Nothing of the person was kept.")
    memory_ids = models.TextField(blank=True, help_text="Separated by spaces.")
    created = models.DateTimeField(auto_now_add=True)


class Notice(models.Model):
    """Telling one recipient of one erasure."""

    class State(models.TextChoices):
        PLANNED = "planned", "Will be told"
        SKIPPED = "skipped", "Left out"
        SENDING = "sending", "Being sent"
        DELIVERED = "delivered", "Told, not confirmed"
        FAILED = "failed", "Not reached"
        MANUAL = "manual", "To tell by hand"
        CONFIRMED = "confirmed", "Confirmed"
        ATTESTED = "attested", "Told by hand"
        ABANDONED = "abandoned", "Closed unconfirmed"

    OPEN = (State.SENDING, State.DELIVERED, State.FAILED, State.MANUAL)

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="+")
    request = models.ForeignKey(Request, models.PROTECT, db_index=False, related_name="notices")
    recipient = models.ForeignKey(Recipient, models.PROTECT, related_name="notices")
    state = models.CharField(max_length=9, choices=State)
    attempts = models.PositiveSmallIntegerField(default=0)
    next_attempt = models.DateTimeField(null=True, db_index=True)
    trouble = models.CharField(max_length=200, blank=True, help_text="Why the last attempt failed.")
    opened_at = models.DateTimeField(null=True)
    delivered_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.CharField(max_length=ids.LENGTH, blank=True)
    note = models.CharField(max_length=ids.LENGTH, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["request", "recipient"], name="one_notice_each")]
        indexes = [models.Index(fields=["tenant", "state"], name="notice_by_state")]

    def __str__(self) -> str:
        return self.id

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN
