from django.db import models

from compliance.models.requests import Request
from ledger.models.tenants import User


class Reply(models.Model):
    """An officer's word that the answer went to the person, which is what the deadline is for."""

    request = models.OneToOneField(Request, models.PROTECT, primary_key=True, related_name="reply")
    sent_on = models.DateField()


class Reminder(models.Model):
    """The last day for which a user's reminder was dealt with."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    day = models.DateField()
