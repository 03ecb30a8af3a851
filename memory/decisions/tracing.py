"""Which stored decision requests fall within an erasure's scope."""

from collections.abc import Sequence

from ledger import records
from ledger.models.sealed import Sealed
from memory import rules
from memory.decisions.models.records import BatchRequest
from memory.decisions.phrasing import describe
from memory.decisions.shapes import Ask, Case, LabelledCase
from memory.place import Certainty, Scope

Finding = tuple[Certainty, str]
WHY = {
    Certainty.CERTAIN: "It states the concept.",
    Certainty.DERIVED: "Its decision used a line or rule that is being erased.",
    Certainty.LIKELY: "It may say the same in other words.",
}


def texts(rows: Sequence[Sealed]) -> dict[str, str]:
    """All the caller's words in each golden case, training case or batch request."""
    shape: type[Case] = Ask if rows and isinstance(rows[0], BatchRequest) else LabelledCase
    return {id: _text(case) for id, case in records.open_many(rows, shape).items()}


def _text(case: Case) -> str:
    asked = (
        " ".join((f"{id.replace('_', ' ')}:", question.text, " / ".join(question.options))).strip()
        for id, question in case.questions.items()
    )
    return "\n".join((describe(case.state), *asked)).strip()


def affected(rows: Sequence[Sealed], scope: Scope) -> dict[str, Finding]:
    """Of these rows of the scope's subject, those that quote the concept or rest on what is being erased."""
    if scope.whole or not rows:
        return {row.id: (Certainty.CERTAIN, "It is about this person.") for row in rows}
    rule_texts = {id: rule.text for id, rule in rules.of_subject(scope.subject).items()}
    judged = rule_texts | texts(rows)
    verdicts = dict(zip(judged, scope.judge(list(judged.values())), strict=True))
    going = scope.memory_ids | {id for id in rule_texts if verdicts[id] == Certainty.CERTAIN}
    found = {}
    for row in rows:
        verdict = verdicts.get(row.id)
        if verdict != Certainty.CERTAIN and going.intersection(getattr(row, "used", "").split()):
            verdict = Certainty.DERIVED
        if verdict:
            found[row.id] = verdict, WHY.get(verdict, WHY[Certainty.LIKELY])
    return found
