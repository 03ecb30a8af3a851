"""Golden cases: decisions stored with their right answers."""

from collections.abc import Sequence

from ledger import chain, records
from ledger.actors import WRITERS, Actor
from memory import erasing, subjects
from memory.decisions import evidence
from memory.decisions.engine import Reader
from memory.decisions.models.tuning import GoldenCase
from memory.decisions.phrasing import describe
from memory.decisions.shapes import DecisionRequest, Expected, LabelledCase, check_expected


class NewGoldenCase(DecisionRequest, kw_only=True):
    """`compare`, `placebo` and `model` are accepted, so that a request can be sent as it was, and not kept."""

    expected: Expected


def add(new: NewGoldenCase, *, actor: Actor) -> str:
    """The case points at the lines that its decision uses: its answers tell what those lines say."""
    actor.require(WRITERS)
    case = LabelledCase(new.state, new.questions, new.expected)
    case.check()
    check_expected(
        case.expected, {id: asked.options for id, asked in case.questions.items()}, field="expected"
    )
    known = subjects.find(new.subject, tenant_id=actor.tenant_id)
    found = evidence.gather(known.id if known else "", case, Reader(describe(case.state)))
    with chain.writing(actor.tenant_id):
        subject = subjects.ensure([new.subject], actor=actor)[new.subject]
        draft = records.Draft(case, subject, {"used": " ".join([*found.lines, *found.rules])})
        return records.create_many(GoldenCase, [draft], actor=actor)[0]


def delete(ids: Sequence[str], *, actor: Actor) -> list[str]:
    """Models that were trained on them keep their own copies until they are deleted or retrained."""
    return erasing.erase(GoldenCase, ids, actor=actor, cause="delete")


def delete_of_subject(name: str, *, actor: Actor) -> list[str]:
    with chain.writing(actor.tenant_id):
        subject = subjects.find(name, tenant_id=actor.tenant_id)
        rows = GoldenCase.objects.filter(subject=subject.id) if subject else GoldenCase.objects.none()
        return delete(list(rows.values_list("id", flat=True)), actor=actor)
