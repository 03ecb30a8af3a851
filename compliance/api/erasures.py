from datetime import date
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from compliance.erasure import answers, approval, choices, plans, probes, progress, report
from compliance.erasure.answers import ErasurePlan, ErasurePreview, ErasureStatus
from compliance.reports import routes
from compliance.requests import closing, recording
from ledger.actors import OFFICERS, REVIEWERS, Actor
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Id, Label, Text
from ledger.models.calls import Job
from memory.forgetting import Ids
from memory.statements import SubjectName

routes.serve_api(report.KIND)


class NewErasure(Body):
    subject: SubjectName
    received_on: date
    regime: Literal["gdpr", "uk_gdpr", "ccpa"]
    concept: Annotated[Text, Meta(description="The fact to erase. None means the whole subject.")] | None = (
        None
    )
    contact: Annotated[Label, Meta(description="Who asked, and where to reply.")] = ""


class ProofAsked(Body):
    asked_on: date


class IdentityConfirmation(Body):
    method: Text
    arrived_on: Annotated[date, Meta(description="When the proof arrived, if it was asked for.")] | None = (
        None
    )


class ErasureConcept(Body):
    concept: Text


class ItemChoice(Body):
    items: Ids
    choice: Literal["erase", "retrain", "unrelated", "keep"]
    ground: Annotated[Label, Meta(description="For `keep`: the exception, such as legal_claims.")] = ""
    review_on: date | None = None
    reason: Annotated[str, Meta(description="An assessment, for the record.")] = ""


class NewProbe(Body):
    question: Text
    state: str = ""


class ProbeId(Body):
    probe: Id


class ErasureApproval(Body):
    digest: Label
    also: Annotated[Ids, Meta(description="Likely matches to erase.")] = frozenset()
    keep: Annotated[Ids, Meta(description="Likely matches that you judge to be unrelated.")] = frozenset()


class ErasureRefusal(Body):
    ground: Annotated[
        Label, Meta(description="identity, unfounded, no_ground, or an exception of Art. 17(3).")
    ]
    reason: Text


class ErasureWithdrawal(Body):
    reason: Text


class NewRequestNote(Body):
    text: Text


class RequestNoteId(msgspec.Struct):
    note: str


@endpoint("POST", "erasures", roles=OFFICERS)
def record(actor: Actor, body: NewErasure) -> ErasureStatus:
    """Record an erasure request. A subject of whom nothing is stored is accepted, and ends as `nothing_held`."""
    fields = msgspec.structs.asdict(body)
    return answers.status(recording.record(**fields, actor=actor))


@endpoint("GET", "erasures/<id:id>", roles=REVIEWERS)
def status(actor: Actor, id: str) -> ErasureStatus:
    """Where the request stands, step by step, and its outcome once it is closed."""
    return answers.status(recording.get_erasure(id, actor=actor))


@endpoint("POST", "erasures/<id:id>/ask_identity", roles=OFFICERS)
def ask_identity(actor: Actor, id: str, body: ProofAsked) -> ErasureStatus:
    """Note that proof of identity was asked for. Under the UK GDPR the month then runs from its arrival."""
    recording.ask_for_identity(request := recording.get_erasure(id, actor=actor), body.asked_on, actor=actor)
    return answers.status(request)


@endpoint("POST", "erasures/<id:id>/confirm_identity", roles=OFFICERS)
def confirm_identity(actor: Actor, id: str, body: IdentityConfirmation) -> ErasureStatus:
    """Record how you know that the right person asked. Approval needs this."""
    request = recording.get_erasure(id, actor=actor)
    recording.confirm_identity(request, body.method, arrived_on=body.arrived_on, actor=actor)
    return answers.status(request)


@endpoint("POST", "erasures/<id:id>/concept", roles=OFFICERS)
def set_concept(actor: Actor, id: str, body: ErasureConcept) -> ErasureStatus:
    """Correct the concept before approval. The choices made so far are dropped."""
    choices.set_concept(request := recording.get_erasure(id, actor=actor), body.concept, actor=actor)
    return answers.status(request)


@endpoint("GET", "erasures/<id:id>/plan", roles=REVIEWERS, answers=ErasurePlan)
def plan(actor: Actor, id: str) -> ErasurePlan | Job:
    """What is held now, with the choice for each item. An auditor gets the list as it was last made."""
    request = recording.get_erasure(id, actor=actor)
    if actor.role in OFFICERS and request.is_undecided and not plans.is_current(request, plans.of(request)):
        return progress.start_job(request, "search", actor=actor)
    return answers.plan(request, actor=actor)


@endpoint("POST", "erasures/<id:id>/decide", roles=OFFICERS, answers=ErasurePlan)
def decide(actor: Actor, id: str, body: ItemChoice) -> Job:
    """Make one choice for some items, and get the plan that follows from it."""
    request = recording.get_erasure(id, actor=actor)
    choices.decide(
        request,
        body.items,
        body.choice,
        ground=body.ground,
        review_on=body.review_on,
        reason=body.reason,
        actor=actor,
    )
    return progress.start_job(request, "search", actor=actor)


@endpoint("POST", "erasures/<id:id>/probes", roles=OFFICERS)
def add_probe(actor: Actor, id: str, body: NewProbe) -> ProbeId:
    """Add a decision of your own to the preview and the compare check."""
    return ProbeId(probes.add(recording.get_erasure(id, actor=actor), body.question, body.state, actor=actor))


@endpoint("POST", "erasures/<id:id>/probes/delete", roles=OFFICERS)
def remove_probe(actor: Actor, id: str, body: ProbeId) -> ErasureStatus:
    """Take one of your probes away before approval."""
    probes.remove(request := recording.get_erasure(id, actor=actor), body.probe, actor=actor)
    return answers.status(request)


@endpoint("GET", "erasures/<id:id>/preview", roles=REVIEWERS, answers=ErasurePreview)
def preview(actor: Actor, id: str) -> ErasurePreview | Job:
    """How the probes' answers will change if the plan is carried out."""
    request = recording.get_erasure(id, actor=actor)
    if actor.role in OFFICERS and request.is_undecided:
        return progress.start_job(request, "preview", actor=actor)
    return answers.preview(request, actor=actor)


@endpoint("POST", "erasures/<id:id>/approve", roles=OFFICERS, slow=True, answers=ErasureStatus)
def approve(actor: Actor, id: str, body: ErasureApproval) -> ErasureStatus | Job:
    """Approve the plan with this digest, and so start the erasure. 409 if the plan has changed."""
    request = recording.get_erasure(id, actor=actor)
    return approval.submit(
        request, body.digest, also=body.also, keep=body.keep, actor=actor
    ) or answers.status(request)


@endpoint("POST", "erasures/<id:id>/resume", roles=OFFICERS, slow=True)
def resume(actor: Actor, id: str) -> ErasureStatus:
    """Try a failed or waiting run again now, without waiting for the next automatic try."""
    progress.resume(request := recording.get_erasure(id, actor=actor), actor=actor)
    return answers.status(request)


@endpoint("POST", "erasures/<id:id>/refuse", roles=OFFICERS)
def refuse(actor: Actor, id: str, body: ErasureRefusal) -> ErasureStatus:
    """Close the request with nothing erased, on a stated ground."""
    closing.refuse(request := recording.get_erasure(id, actor=actor), body.ground, body.reason, actor=actor)
    return answers.status(request)


@endpoint("POST", "erasures/<id:id>/withdraw", roles=OFFICERS)
def withdraw(actor: Actor, id: str, body: ErasureWithdrawal) -> ErasureStatus:
    """Close the request because the person took it back."""
    closing.withdraw(request := recording.get_erasure(id, actor=actor), body.reason, actor=actor)
    return answers.status(request)


@endpoint("POST", "erasures/<id:id>/notes", roles=OFFICERS)
def add_note(actor: Actor, id: str, body: NewRequestNote) -> RequestNoteId:
    """Add a working note. One that quotes the fact is erased with it."""
    return RequestNoteId(recording.add_note(recording.get_erasure(id, actor=actor), body.text, actor=actor))
