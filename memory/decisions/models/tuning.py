from django.db import models

from ledger import ids
from ledger.actions import Action
from ledger.models.sealed import Sealed

USED = "The ids of the lines and rules that its decision has used, separated by spaces."


class GoldenCase(Sealed):
    """A decision with its right answers. Seals a `shapes.LabelledCase`."""

    PREFIX = "gld"
    CREATED = Action.GOLDEN_ADDED

    used = models.TextField(blank=True, help_text=USED)


class TunedModel(Sealed):
    """Seals a model's name. Its id stays the same when it is trained again."""

    PREFIX = "mdl"
    CREATED = Action.TRAINING_STARTED


class Weights(Sealed):
    """A model's current `head.Head`. They are erased whenever a case that they came from is."""

    PREFIX = "wgt"
    FACTS = ("model", "cases", "accuracy")
    CREATED = Action.MODEL_TRAINED

    model = models.CharField(max_length=ids.LENGTH, unique=True)
    cases = models.IntegerField()
    accuracy = models.FloatField(help_text="On the cases that it was trained on.")
    accuracy_before = models.FloatField(help_text="That of the weights it replaced, or of none, on the same.")

    class Meta(Sealed.Meta):
        verbose_name = "set of weights"
        verbose_name_plural = "sets of weights"


class TrainingCase(Sealed):
    """A model's own copy of a golden case, so that it can be retrained after the original is deleted."""

    PREFIX = "trc"
    FACTS = ("model",)
    CREATED = Action.TRAINING_STARTED

    model = models.CharField(max_length=ids.LENGTH, db_index=True)
    used = models.TextField(blank=True, help_text=USED)
