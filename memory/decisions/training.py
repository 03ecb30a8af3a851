"""Training a model on golden cases, and training it again without some of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ledger import chain, jobs, limits, records, tombstones
from ledger.actors import WRITERS, Actor
from ledger.errors import Conflict, NotFound
from ledger.models.calls import Job
from memory import holds, subjects
from memory.decisions import catalogue, evidence, tracing
from memory.decisions.catalogue import Trained
from memory.decisions.engine import Reader
from memory.decisions.head import Head, Observation, fit, observe
from memory.decisions.models.tuning import GoldenCase, TrainingCase, TunedModel, Weights
from memory.decisions.phrasing import describe
from memory.decisions.shapes import LabelledCase
from memory.language.matching import Progress
from memory.place import Scope
from memory.search import vectors

Source = GoldenCase | TrainingCase
NO_CASES = "There are no golden cases to train on. Add some with POST /v1/golden."


@dataclass(frozen=True)
class Studied:
    source: Source
    case: LabelledCase
    used: list[str]
    examples: list[tuple[Observation, int]]


def start(name: str, *, actor: Actor) -> Job:
    """Train a new model, or the one of this name afresh, on all the tenant's golden cases."""
    actor.require(WRITERS)
    limits.check_text(name, field="name", limit=limits.LABEL)
    with chain.writing(actor.tenant_id):
        if not GoldenCase.objects.filter(tenant_id=actor.tenant_id).exists():
            raise Conflict(NO_CASES)
        model = catalogue.look_up(name, tenant_id=actor.tenant_id)
        model = model or records.create_many(TunedModel, [records.Draft(name)], actor=actor)[0]
        return jobs.start("finetune", actor=actor, model=model)


def start_without(name: str, id_or_name: str, *, actor: Actor) -> Job:
    """Retrain a model without any of one subject's cases."""
    actor.require(WRITERS)
    model = catalogue.find(id_or_name, tenant_id=actor.tenant_id)
    subject = subjects.find(name, tenant_id=actor.tenant_id)
    return jobs.start("retrain", actor=actor, model=model, subject=subject.id if subject else "")


def train(model: str, *, actor: Actor, progress: Progress = lambda done, total: None) -> Trained:
    def golden_cases() -> Sequence[Source]:
        return list(GoldenCase.objects.filter(tenant_id=actor.tenant_id))

    if not _fit(model, golden_cases, progress, actor=actor, cause="retrained"):
        if not catalogue.summary(model).cases:
            catalogue.delete([model], actor=actor)
        raise Conflict(NO_CASES)
    return catalogue.summary(model)


def retrain_without(scope: Scope, model: str, *, actor: Actor, cause: str = "retrained") -> Trained:
    """Give a model the weights that it would have had without the cases in the scope, and erase those.

    A model with no other cases is deleted. Safe to repeat, with the same answer.
    """
    actor.require(WRITERS)
    cases = TrainingCase.objects.filter(model=model, tenant_id=actor.tenant_id)

    def others() -> Sequence[Source]:
        rows = list(cases.all())
        left_out = tracing.affected([row for row in rows if row.subject == scope.subject], scope)
        return [row for row in rows if row.id not in left_out]

    if ids := set(tracing.affected(list(cases.filter(subject=scope.subject)), scope)):
        refuse_if_held(ids, scope)
        why = {"cause": cause, **scope.details}
        exists = TunedModel.objects.filter(id=model).exists()
        if not (exists and _fit(model, others, lambda done, total: None, actor=actor, **why)):
            catalogue.delete([model], actor=actor, **why)
    return catalogue.summary(model)


def refuse_if_held(case_ids: set[str], scope: Scope) -> None:
    if holds.held((id, scope.subject) for id in case_ids):
        raise Conflict("A hold covers this person's training cases. An officer must release it first.")


def _fit(
    model: str, sources: Callable[[], Sequence[Source]], progress: Progress, *, actor: Actor, **why: Any
) -> bool:
    """Returns whether there was anything to train on.

    The slow part runs outside the lock. If a case or a line that it read is erased or restricted
    meanwhile, nothing is stored, and that part is done again.
    """
    studied: dict[str, Studied] = {}
    while True:
        rows = {row.id: row for row in sources() if not holds.is_restricted(row.subject)}
        cases = records.open_many(rows.values(), LabelledCase)
        for done, (id, case) in enumerate(cases.items()):
            progress(done, len(cases))
            studied[id] = studied.get(id) or _study(rows[id], case)
        current = [studied[id] for id in cases]
        if not current:
            return False
        examples = [example for each in current for example in each.examples]
        head = fit(examples)
        figures = {
            "cases": len(current),
            "accuracy": head.accuracy(examples),
            "accuracy_before": (catalogue.head_of(model) or Head()).accuracy(examples),
        }
        with chain.writing(actor.tenant_id):
            stale = _stale(current)
            if not stale:
                _store(model, head, figures, current, actor=actor, **why)
                return True
        for id in stale:
            del studied[id]


def _study(source: Source, case: LabelledCase) -> Studied:
    vectors.catch_up(source.subject)  # Or the weights would depend on how far the indexer had come.
    reader = Reader(describe(case.state))
    found, examples = evidence.gather(source.subject, case, reader), []
    for id, answer in case.expected.items():
        question = case.questions[id]
        choices: Sequence[str | bool] = question.options or (True, False)
        examples.append(
            (observe(reader, question, reader.read(question, found.texts(id))), choices.index(answer))
        )
    return Studied(source, case, [*found.lines, *found.rules], examples)


def _stale(current: list[Studied]) -> list[str]:
    first = current[0].source
    stored = tombstones.stored(first.tenant_id, type(first), [each.source.id for each in current])
    usable = {id for id, subject in stored if not holds.is_restricted(subject)}
    usable |= evidence.still_there(list({id for each in current for id in each.used}))
    return [each.source.id for each in current if not usable.issuperset([each.source.id, *each.used])]


def _store(
    model: str, head: Head, figures: dict[str, Any], current: list[Studied], *, actor: Actor, **why: Any
) -> None:
    if not TunedModel.objects.filter(id=model).exists():
        raise NotFound("The model was deleted while it was being trained.", field="model")
    copies = []
    for each in current:
        used = " ".join(sorted({*each.used, *each.source.used.split()}))
        if used != each.source.used:
            type(each.source).objects.filter(id=each.source.id).update(used=used)
        copies.append(records.Draft(each.case, each.source.subject, {"model": model, "used": used}))
    catalogue.clear(model, actor=actor, **why)
    records.create_many(TrainingCase, copies, actor=actor)
    records.create_many(Weights, [records.Draft(head, columns={"model": model, **figures})], actor=actor)
