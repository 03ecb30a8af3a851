from django.db import models

from compliance.models.requests import Request
from ledger import ids
from ledger.models.tenants import User


class Reply(models.Model):
    """An officer's word that the answer went to the person, which is what the deadline is for."""

    request = models.OneToOneField(Request, models.PROTECT, primary_key=True, related_name="reply")
    sent_on = models.DateField()


class Reminder(models.Model):
    """The last day for which a user's reminder was dealt with."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    day = models.DateField()


class AccessItem(models.Model):
    """Whether one record is in the copy for an access request. Closing the request gives every record a row."""

    request = models.ForeignKey(Request, models.PROTECT, db_index=False, related_name="+")
    place = models.CharField(max_length=40)
    record = models.CharField(max_length=ids.LENGTH)
    withheld = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["request", "record"], name="one_choice_per_record")]
