"""A tenant's fine-tuned models: finding, listing and deleting them."""

from collections.abc import Sequence
from typing import Any

import msgspec

from ledger import chain, records
from ledger.actors import WRITERS, Actor
from ledger.errors import Conflict, NotFound
from memory import erasing, holds
from memory.decisions.head import Head, base_models
from memory.decisions.models.tuning import TrainingCase, TunedModel, Weights


class Trained(msgspec.Struct):
    """Both accuracies are on the cases that it is now trained on. `before` is that of what it replaced."""

    model: str
    cases: int = 0
    accuracy_before: float | None = None
    accuracy: float | None = None
    name: str | None = None


def names(tenant_id: int) -> dict[str, str]:
    return records.open_many(TunedModel.objects.filter(tenant_id=tenant_id).order_by("position"), str)


def look_up(id_or_name: str, *, tenant_id: int) -> str | None:
    known = names(tenant_id)
    return id_or_name if id_or_name in known else {name: id for id, name in known.items()}.get(id_or_name)


def find(id_or_name: str, *, tenant_id: int) -> str:
    if model := look_up(id_or_name, tenant_id=tenant_id):
        return model
    raise NotFound("There is no such model. It may have been deleted.", field="model")


def head_of(model: str) -> Head | None:
    """None unless it has been trained, and on the base models that are now in use."""
    heads = records.open_many(Weights.objects.filter(model=model), Head).values()
    return next((head for head in heads if head.base == base_models()), None)


def usable_head(model: str) -> Head:
    if head := head_of(model):
        return head
    raise Conflict(
        "This model is not trained yet, or was trained on other base models. Train it.", field="model"
    )


def summary(model: str) -> Trained:
    """A model that is gone, or not trained yet, has no cases."""
    row = Weights.objects.filter(model=model).defer("sealed").first()
    return Trained(model, row.cases, row.accuracy_before, row.accuracy) if row else Trained(model)


def list_models(*, actor: Actor) -> list[Trained]:
    return [
        msgspec.structs.replace(summary(id), name=name if actor.reads_text else None)
        for id, name in names(actor.tenant_id).items()
    ]


def delete(models: Sequence[str], *, actor: Actor, cause: str = "delete", **details: Any) -> list[str]:
    """Erase models with their weights and training cases, and return the ids of those that left anything."""
    actor.require(WRITERS)
    with chain.writing(actor.tenant_id):
        emptied = {model for model in models if clear(model, actor=actor, cause=cause, **details)}
        return sorted(emptied.union(erasing.erase(TunedModel, models, actor=actor, cause=cause, **details)))


def clear(model: str, *, actor: Actor, cause: str, **details: Any) -> bool:
    """Inside `chain.writing`: erase a model's weights and training cases. Returns whether it had any.

    A case under a hold stays, apart from any model, so that one person's hold cannot block another's erasure.
    """
    mine = {"model": model, "tenant_id": actor.tenant_id}
    cases = dict(TrainingCase.objects.filter(**mine).values_list("id", "subject"))
    free = sorted(cases.keys() - holds.held(cases.items()))
    weights = list(Weights.objects.filter(**mine).values_list("id", flat=True))
    erasing.erase(TrainingCase, free, actor=actor, cause=cause, **details)
    erasing.erase(Weights, weights, actor=actor, cause=cause, **details)
    return bool(free or weights)
