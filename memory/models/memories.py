from django.db import models

from ledger import ids
from ledger.actions import Action
from ledger.models.sealed import Sealed


class Subject(Sealed):
    """A person. The sealed part is the caller's id for them; `subject` is this row's own id."""

    PREFIX = "sub"
    CREATED = Action.SUBJECT_CREATED
    ERASED = Action.SUBJECT_ERASED

    revision = models.BigIntegerField(
        default=0, help_text="Rises with every change to the subject's records."
    )
    edits = models.BigIntegerField(default=0, help_text="Rises with every change other than new lines.")
    vectors = models.BigIntegerField(default=0, help_text="Rises when lines get their vectors.")


class Memory(Sealed):
    """One line. The sealed part is a `memory.statements.Statement`."""

    class State(models.TextChoices):
        ACTIVE = "active"
        MASKED = "masked"
        DELETED = "deleted", "Soft-deleted"
        SUPERSEDED = "superseded"
        MERGED = "merged"

    PREFIX = "mem"
    FACTS = ("layer", "confidence", "state", "derived_from", "replaced_by", "origin_time")
    CREATED = Action.MEMORY_RETAINED
    ERASED = Action.MEMORY_ERASED

    layer = models.SmallIntegerField(default=1)
    confidence = models.FloatField(default=1.0)
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE.value)
    derived_from = models.TextField(blank=True, help_text="The ids of its sources, separated by spaces.")
    replaced_by = models.CharField(max_length=ids.LENGTH, blank=True)
    origin_time = models.CharField(
        max_length=27,
        blank=True,
        help_text="When it was first written, if that was before an import or a claim.",
    )
    vector = models.BinaryField(null=True, help_text="Sealed under the memory's own key.")
    vector_revision = models.BigIntegerField(null=True, help_text="`Subject.vectors` when it got its vector.")

    class Meta(Sealed.Meta):
        verbose_name_plural = "memories"
        indexes = [
            *Sealed.Meta.indexes,
            models.Index(
                fields=["subject", "written"],
                condition=models.Q(vector__isnull=True),
                name="memory_unindexed",
            ),
            models.Index(
                fields=["subject", "vector_revision"],
                condition=models.Q(vector_revision__isnull=False),
                name="memory_indexed",
            ),
            models.Index(
                fields=["subject", "replaced_by"], condition=models.Q(state="merged"), name="memory_merged"
            ),
        ]

    @property
    def sources(self) -> list[str]:
        return self.derived_from.split()
