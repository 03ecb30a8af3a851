import json
from functools import cached_property
from typing import Any

from django.db import models

from ledger import ids
from ledger.models.tenants import Tenant


class Entry(models.Model):
    """One link of a tenant's chain. `action`, `actor` and `target` repeat the content, for look-up."""

    # No foreign key constraint: PostgreSQL would check it once for each entry of a batch.
    tenant = models.ForeignKey(
        Tenant, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+"
    )
    position = models.BigIntegerField()
    content = models.TextField()
    ts = models.TextField()
    prev = models.TextField()
    hash = models.TextField()
    mac = models.TextField()
    action = models.TextField()
    actor = models.TextField()
    target = models.TextField()

    class Meta:
        verbose_name_plural = "entries"
        constraints = [models.UniqueConstraint(fields=["tenant", "position"], name="one_entry_per_position")]
        indexes = [
            models.Index(fields=["tenant", "target", "position"], name="entry_by_target"),
            models.Index(fields=["tenant", "action", "position"], name="entry_by_action"),
            models.Index(fields=["tenant", "actor", "position"], name="entry_by_actor"),
            models.Index(fields=["tenant", "ts"], name="entry_by_time"),
        ]

    def __str__(self) -> str:
        return f"Entry {self.position}"

    @cached_property
    def data(self) -> dict[str, Any]:
        return dict(json.loads(self.content))


class Tombstone(models.Model):
    """An erased record. It points at the entry that orders the key's destruction, and has no say itself."""

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="+")
    subject = models.CharField(max_length=ids.LENGTH, blank=True)
    position = models.BigIntegerField()
    key_destroyed = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "position"], name="tombstone_by_position"),
            models.Index(fields=["subject", "position"], name="tombstone_by_subject"),
            models.Index(
                fields=["tenant"], condition=models.Q(key_destroyed=False), name="tombstone_unfinished"
            ),
        ]

    def __str__(self) -> str:
        return self.id
