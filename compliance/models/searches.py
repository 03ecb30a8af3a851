from django.db import models

from ledger import ids
from ledger.models.tenants import Tenant


class Search(models.Model):
    """A search across a tenant. Its id is that of the note that holds its phrase, and both soon expire."""

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    job = models.CharField(max_length=ids.LENGTH)
    created = models.DateTimeField(auto_now_add=True)
    examined = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True, help_text="How many records match. Null until it has finished.")
    hits = models.JSONField(default=dict, help_text="The first of them: each one's subject, by its id.")
