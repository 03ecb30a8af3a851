from functools import partial
from typing import Any

import msgspec

from ledger import jobs, tombstones
from ledger.actions import Action
from ledger.actors import Actor
from ledger.models.calls import Job
from ledger.recovery.replay import replayers
from memory import forgetting
from memory.decisions import batches, catalogue, deferring, history, training
from memory.decisions.catalogue import Trained
from memory.place import Scope


def _named(actor: Actor, result: Any) -> Trained:
    """A job's result is stored in the clear, so the model's name joins it only on the way out."""
    name = catalogue.names(actor.tenant_id).get(result["model"]) if actor.reads_text else None
    return msgspec.convert(result | {"name": name}, Trained)


@jobs.kind("finetune", present=_named)
def finetune(job: Job, actor: Actor, model: str) -> Trained:
    return training.train(model, actor=actor, progress=partial(jobs.report_progress, job))


@jobs.kind("retrain", present=_named)
def retrain(job: Job, actor: Actor, model: str, subject: str) -> Trained:
    return training.retrain_without(Scope(actor.tenant_id, subject, whole=True), model, actor=actor)


@jobs.kind("batch")
def decide_batch(job: Job, actor: Actor, batch: str) -> None:
    batches.take_turn(batch, actor=actor)


@jobs.kind(deferring.JOB, present=lambda actor, done: deferring.answer(done["id"], actor=actor))
def decide_later(job: Job, actor: Actor, batch: str) -> dict[str, str | None]:
    return {"id": deferring.run(batch, actor=actor)}


@jobs.periodic(600, queue="jobs")
def expire_decisions() -> None:
    batches.expire()
    history.expire()


tombstones.before_erasing.append(history.drop_dependants)
forgetting.sweeps.append(history.drop_stating)
replayers[Action.DECISIONS_DELETED] = history.replay_deletion
