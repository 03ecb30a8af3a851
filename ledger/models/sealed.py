from typing import ClassVar

from django.db import models

from ledger import ids
from ledger.actions import Action
from ledger.models.tenants import Tenant


class Sealed(models.Model):
    """A record whose personal part is sealed under its own key. `ledger.records` is its only writer.

    `written` is the position of its first entry. The entry at `position` holds its commitment,
    its subject and the columns named in FACTS, which are text, numbers or booleans.
    """

    PREFIX: ClassVar[str]
    FACTS: ClassVar[tuple[str, ...]] = ()
    CREATED: ClassVar[Action]
    ERASED: ClassVar[Action] = Action.RECORD_ERASED

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(
        Tenant, models.DO_NOTHING, db_index=False, db_constraint=False, related_name="+"
    )
    subject = models.CharField(max_length=ids.LENGTH, blank=True)
    written = models.BigIntegerField()
    position = models.BigIntegerField()
    created = models.DateTimeField()
    sealed = models.BinaryField()

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["tenant", "position"]), models.Index(fields=["subject", "written"])]

    def __str__(self) -> str:
        return self.id


class Note(Sealed):
    """Free text about something else: a reason, a finding, a request's concept."""

    PREFIX = "not"
    FACTS = ("about", "kind")
    CREATED = Action.NOTE_ADDED

    about = models.CharField(max_length=ids.LENGTH)
    kind = models.CharField(max_length=32)

    class Meta(Sealed.Meta):
        indexes = [*Sealed.Meta.indexes, models.Index(fields=["about"])]
