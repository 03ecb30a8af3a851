"""A request, its plan and its preview as the API gives them."""

from datetime import date
from typing import Annotated

import msgspec
from msgspec import Meta

from compliance.erasure import plans, probes, progress, results
from compliance.erasure.probes import ProbeReading
from compliance.erasure.progress import ErasureStep
from compliance.erasure.results import Cause, ErasureResults
from compliance.models.requests import Request
from ledger import access
from ledger.actors import Actor
from memory import inventory


class ErasureStatus(msgspec.Struct):
    id: str
    reference: str
    state: Request.State
    outcome: Request.Outcome | None
    regime: str
    received_on: date
    due_on: date
    steps: list[ErasureStep]
    causes: list[Cause] = []
    verified_forgotten: Annotated[bool | None, Meta(description="Null until the residue check has run.")] = (
        None
    )
    leaks: Annotated[list[str], Meta(description="The ids of what may still state the fact.")] = []
    results: ErasureResults | None = None


class PlannedItem(msgspec.Struct):
    id: str
    place: str
    certainty: str
    why: str
    text: str | None
    held: bool
    choice: Annotated[
        str, Meta(description="erase, retrain, keep, unrelated, or open if nobody has judged it.")
    ]
    ground: str
    review_on: date | None
    change: Annotated[str, Meta(description="added, held or released since the first search, if any.")]


class ErasurePlan(msgspec.Struct):
    items: list[PlannedItem]
    digest: str
    dropped: Annotated[int, Meta(description="How many items left the list after the first search.")]
    concept_erased: Annotated[
        bool, Meta(description="If true, nothing was searched. Give the concept again.")
    ]


class PreviewedProbe(msgspec.Struct):
    question: str
    reading: ProbeReading


class ErasurePreview(msgspec.Struct):
    digest: str
    probes: list[PreviewedProbe]


def status(request: Request) -> ErasureStatus:
    request.refresh_from_db()
    answer = ErasureStatus(
        request.id,
        request.reference,
        Request.State(request.state),
        Request.Outcome(request.outcome) if request.outcome else None,
        request.regime,
        request.received_on,
        request.due_on,
        progress.steps(request),
    )
    if results.is_known(request):
        answer.results = found = results.of(request)
        answer.causes, answer.verified_forgotten = found.causes, found.verified_forgotten
        answer.leaks = [item.id for item in found.leaks]
    return answer


def plan(request: Request, *, actor: Actor) -> ErasurePlan:
    """The digest is read before the items: if they change in between, approving it fails."""
    stored, rows = plans.of(request), list(request.items.order_by("id"))
    texts = inventory.previews((row.as_item() for row in rows if not row.erased), actor=actor)
    items = [
        PlannedItem(
            row.record,
            row.place,
            row.certainty,
            row.why,
            texts.get(row.record),
            row.held,
            row.choice,
            row.ground,
            row.review_on,
            row.change,
        )
        for row in rows
    ]
    return ErasurePlan(items, stored.digest, stored.dropped, plans.concept_is_erased(request))


def preview(request: Request, *, actor: Actor) -> ErasurePreview:
    stored = plans.of(request)
    readings = msgspec.convert(stored.preview, list[ProbeReading])
    if actor.reads_text and (shown := [each.built_from for each in readings if each.built_from]):
        access.record("view", request.subject, shown, actor=actor)
    questions = probes.questions(request, readings, actor=actor)
    return ErasurePreview(stored.preview_digest, list(map(PreviewedProbe, questions, readings)))
