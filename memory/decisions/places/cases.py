"""Where decisions keep a person's data. Decision records go by themselves: see `history`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ledger import chain
from ledger.actors import Actor
from ledger.models.sealed import Sealed
from memory import holds
from memory.decisions import catalogue, tracing, training
from memory.decisions.models.records import BatchRequest
from memory.decisions.models.tuning import GoldenCase, TrainingCase, TunedModel, Weights
from memory.place import Certainty, Item, Place, Scope, Step, TextPlace


class StoredRequests(TextPlace):
    def texts(self, rows: Iterable[Sealed]) -> dict[str, str]:
        return tracing.texts(rows)

    def examine(self, scope: Scope, rows: Sequence[Sealed]) -> dict[str, tuple[Certainty, str]]:
        return tracing.affected(rows, scope)


class BatchRequests(StoredRequests):
    name = "batches"
    label = "Batch requests"
    description = "Decisions that were asked for in a batch, with their results. They expire after 30 days."
    model = BatchRequest


class GoldenCases(StoredRequests):
    name = "golden"
    label = "Golden cases"
    description = "Decisions about the person that are stored with their right answers, for training."
    model = GoldenCase
    step = Step.GOLDEN


class TunedModels(Place):
    name = "models"
    label = "Fine-tuned models"
    description = "Models that learnt from such cases, with their weights and their own copies of the cases."
    model = TunedModel
    companions = (Weights, TrainingCase)
    step = Step.MODELS

    def find(self, scope: Scope) -> list[Item]:
        items = []
        for model, cases in self._cases(scope).items():
            surest = min(cases.values(), key=list(Certainty).index)
            certainty = Certainty.DERIVED if surest.is_sure else surest
            why = f"It was trained on {len(cases)} such {'case' if len(cases) == 1 else 'cases'}."
            items.append(
                Item(self.name, model, certainty, why, bool(holds.held((id, scope.subject) for id in cases)))
            )
        return items

    def erase(self, scope: Scope, ids: Sequence[str], *, actor: Actor, cause: str) -> list[str]:
        """`training.retrain_without` is the other way to clear a model."""
        cases = self._cases(scope)
        with chain.writing(actor.tenant_id):
            training.refuse_if_held({id for model in ids for id in cases.get(model, ())}, scope)
            return catalogue.delete(ids, actor=actor, cause=cause, **scope.details)

    def preview(self, ids: Sequence[str], *, actor: Actor) -> dict[str, str]:
        names = catalogue.names(actor.tenant_id) if actor.reads_text else {}
        return {id: names[id] for id in ids if id in names}

    def _cases(self, scope: Scope) -> dict[str, dict[str, Certainty]]:
        """The training cases in the scope, by model."""
        rows = list(TrainingCase.objects.filter(subject=scope.subject).order_by("written"))
        found = tracing.affected(rows, scope)
        cases: defaultdict[str, dict[str, Certainty]] = defaultdict(dict)
        for row in rows:
            if row.id in found:
                cases[row.model][row.id] = found[row.id][0]
        return cases
