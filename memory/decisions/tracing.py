"""Which stored decision requests fall within an erasure's scope."""

from collections.abc import Iterable, Sequence

from ledger import records
from ledger.models.sealed import Sealed
from memory import place
from memory.decisions.models.records import BatchRequest
from memory.decisions.phrasing import describe
from memory.decisions.shapes import Ask, Case, LabelledCase
from memory.place import Certainty, Scope

DERIVED = "Its decision used a line or rule that is being erased."


def texts(rows: Iterable[Sealed]) -> dict[str, str]:
    """All the caller's words in each golden case, training case or batch request."""
    rows = list(rows)
    shape: type[Case] = Ask if rows and isinstance(rows[0], BatchRequest) else LabelledCase
    return {id: _text(case) for id, case in records.open_many(rows, shape).items()}


def _text(case: Case) -> str:
    asked = (
        f"{question.text} {' / '.join(question.options)}".strip() + f" ({id.replace('_', ' ')})"
        for id, question in case.questions.items()
    )
    return "\n".join((describe(case.state), *asked)).strip()


def affected(rows: Sequence[Sealed], scope: Scope) -> dict[str, tuple[Certainty, str]]:
    """Of these rows of the scope's subject, those that state the concept or rest on what is being erased."""
    if scope.whole:
        return {row.id: (Certainty.CERTAIN, place.WHOLE) for row in rows}
    found = place.judged(scope, [row.id for row in rows], texts(rows)) if scope.matcher else {}
    for row in rows:
        is_sure = row.id in found and found[row.id][0].is_sure
        if not is_sure and scope.memory_ids.intersection(getattr(row, "used", "").split()):
            found[row.id] = Certainty.DERIVED, DERIVED
    return found
