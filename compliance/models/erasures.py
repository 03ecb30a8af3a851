from django.db import models

from compliance.models.requests import Exemption, Request
from ledger import ids
from memory.place import PLACES, Certainty, Item


class Plan(models.Model):
    """The last search for what a request covers. `digest` is of its items with the choices made for them."""

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64, blank=True, help_text="Blank until the first search has ended.")
    searched_at = models.DateTimeField(null=True)
    searched_to = models.BigIntegerField(default=0, help_text="The chain's length when the search began.")
    outdated = models.BooleanField(default=True, help_text="A choice since then can change what is listed.")
    dropped = models.PositiveIntegerField(
        default=0, help_text="Items that left the list after the first search."
    )
    preview = models.JSONField(default=list)
    preview_digest = models.CharField(max_length=64, blank=True)
    job = models.CharField(
        max_length=ids.LENGTH, blank=True, help_text="The last search, preview or approval."
    )
    run = models.CharField(max_length=ids.LENGTH, blank=True, help_text="The last job that carried it out.")


class PlanItem(models.Model):
    """One record on a plan. It points at the record and holds none of its text."""

    class Choice(models.TextChoices):
        OPEN = "open", "Not judged"
        ERASE = "erase", "Erase"
        RETRAIN = "retrain", "Retrain without"
        UNRELATED = "unrelated", "Unrelated"
        KEEP = "keep", "Keep"

    class Change(models.TextChoices):
        ADDED = "added", "New"
        HELD = "held", "Now on hold"
        RELEASED = "released", "Hold released"

    GOING = (Choice.ERASE, Choice.RETRAIN)
    STAYING = (Choice.UNRELATED, Choice.KEEP)
    SURE = models.Q(certainty__in=[each for each in Certainty if each.is_sure])

    request = models.ForeignKey(Request, models.CASCADE, db_index=False, related_name="items")
    place = models.CharField(max_length=40)
    record = models.CharField(max_length=ids.LENGTH)
    certainty = models.CharField(max_length=8)
    why = models.TextField(blank=True)
    held = models.BooleanField(default=False)
    change = models.CharField(max_length=8, choices=Change, blank=True, help_text="Since the first search.")
    choice = models.CharField(max_length=9, choices=Choice)
    ground = models.CharField(max_length=16, choices=Exemption, blank=True)
    review_on = models.DateField(null=True)
    decided_by = models.CharField(max_length=ids.LENGTH, blank=True)
    late = models.BooleanField(default=False, help_text="Written after the approval, and caught by the run.")
    erased = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["request", "record", "place"], name="listed_once")]
        indexes = [
            models.Index(fields=["request", "certainty", "id"], name="plan_item_by_certainty"),
            models.Index(fields=["review_on"], condition=models.Q(choice="keep"), name="plan_item_to_review"),
        ]

    @property
    def is_sure(self) -> bool:
        return Certainty(self.certainty).is_sure

    @property
    def goes(self) -> bool:
        return self.choice in self.GOING and not self.held

    @property
    def is_kept(self) -> bool:
        """A sure match that was judged unrelated before it became sure stays as if under an exception."""
        return self.choice == self.Choice.KEEP or (self.choice == self.Choice.UNRELATED and self.is_sure)

    @property
    def label(self) -> str:
        return PLACES[self.place].label

    def as_item(self) -> Item:
        return Item(self.place, self.record, Certainty(self.certainty), self.why, self.held)


class FinishedStep(models.Model):
    """A step of a run. Its result holds ids and numbers."""

    request = models.ForeignKey(Request, models.CASCADE, db_index=False, related_name="+")
    name = models.CharField(max_length=12)
    result = models.JSONField()
    position = models.BigIntegerField()
    finished_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["request", "name"], name="step_finishes_once")]
