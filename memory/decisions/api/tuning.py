from typing import Annotated

import msgspec
from msgspec import Meta

from ledger import limits
from ledger.actors import EVERYONE, Actor
from ledger.errors import Refused
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Id
from ledger.models.calls import Job
from memory.decisions import catalogue, golden, training
from memory.decisions.catalogue import Trained
from memory.decisions.shapes import Name
from memory.statements import SubjectName


class GoldenAdded(msgspec.Struct):
    id: str


class GoldenToDelete(Body):
    subject: SubjectName | None = None
    ids: Annotated[list[Id], Meta(max_length=limits.BATCH)] | None = None


class TuningDeleted(msgspec.Struct):
    deleted: int


class NewModel(Body):
    name: Name


class ModelToDelete(Body):
    model: Name


class ModelToRetrain(Body):
    model: Name
    subject: SubjectName


class TrainedModels(msgspec.Struct):
    models: list[Trained]


@endpoint("POST", "golden", slow=True)
def add_golden(actor: Actor, body: golden.NewGoldenCase) -> GoldenAdded:
    """Store a decision's request with its right answers, for fine-tuning."""
    return GoldenAdded(golden.add(body, actor=actor))


@endpoint("POST", "golden/delete")
def delete_golden(actor: Actor, body: GoldenToDelete) -> TuningDeleted:
    """Erase golden cases by subject or by id. Models keep what they learnt until deleted or retrained."""
    if body.subject is not None and body.ids is None:
        return TuningDeleted(len(golden.delete_of_subject(body.subject, actor=actor)))
    if body.ids is not None and body.subject is None:
        return TuningDeleted(len(golden.delete(body.ids, actor=actor)))
    raise Refused("Give either `subject` or `ids`.", field="subject")


@endpoint("POST", "finetune", answers=Trained)
def finetune(actor: Actor, body: NewModel) -> Job:
    """Train a model on the tenant's golden cases. A name that exists is trained afresh and keeps its id."""
    return training.start(body.name, actor=actor)


@endpoint("GET", "finetune", roles=EVERYONE)
def list_models(actor: Actor) -> TrainedModels:
    """The tenant's fine-tuned models."""
    return TrainedModels(catalogue.list_models(actor=actor))


@endpoint("POST", "finetune/retrain", answers=Trained)
def retrain(actor: Actor, body: ModelToRetrain) -> Job:
    """Retrain a model without one subject's cases. If it has no others, it is deleted and `cases` is 0."""
    return training.start_without(body.subject, body.model, actor=actor)


@endpoint("POST", "finetune/delete")
def delete_model(actor: Actor, body: ModelToDelete) -> TuningDeleted:
    """Erase a model, its weights and its copies of the cases that it was trained on."""
    model = catalogue.look_up(body.model, tenant_id=actor.tenant_id)
    return TuningDeleted(len(catalogue.delete([model] if model else [], actor=actor)))
