"""Approving a plan: exactly the list that was shown, by one person or by two."""

from collections.abc import Collection

from compliance import verifying
from compliance.erasure import choices, plans, progress
from compliance.models.requests import Request
from compliance.requests import recording
from ledger import chain
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor
from ledger.errors import Conflict, Refused
from ledger.models.calls import Job

CHANGED = "The plan has changed since it was shown. Look at what changed, then approve the new list."


def submit(
    request: Request, digest: str, *, also: Collection[str] = (), keep: Collection[str] = (), actor: Actor
) -> Job | None:
    """Approve at once if no new search is needed. Otherwise a job searches first, and is returned."""
    actor.require(OFFICERS)
    if both := set(also) & set(keep):
        raise Refused(f"{min(both)} is in both `also` and `keep`.", field="keep")
    if _is_repeat(request, digest):
        return None
    _check_may_approve(request, actor)
    if also or keep or not plans.is_current(request, plans.of(request)):
        return progress.start_job(request, "approval", actor=actor, digest=digest, also=[*also], keep=[*keep])
    approve(request, digest, actor=actor)
    return None


def approve(
    request: Request, digest: str, *, also: Collection[str] = (), keep: Collection[str] = (), actor: Actor
) -> None:
    """`also` and `keep` judge likely matches. What was made from a line in `also` goes with it."""
    bound = plans.refresh(request).digest
    with chain.writing(actor.tenant_id):
        if _is_repeat(request, digest):
            return
        _check_may_approve(request, actor)
        if not digest == bound == plans.of(request).digest:
            raise Conflict(CHANGED, field="digest")
        choices.decide(request, also, plans.Chosen.ERASE, field="also", actor=actor)
        choices.decide(request, keep, plans.Chosen.UNRELATED, field="keep", actor=actor)
        bound = plans.of(request).digest
        if bound == digest:
            _record(request, digest, bound, actor)
            return
    bound = plans.refresh(request).digest
    with chain.writing(actor.tenant_id):
        if not _is_repeat(request, digest):
            _check_may_approve(request, actor)
            if bound != plans.of(request).digest:
                raise Conflict(CHANGED, field="digest")
            _record(request, digest, bound, actor)


def _is_repeat(request: Request, digest: str) -> bool:
    request.refresh_from_db()
    approved = progress.approvals(request)
    ended_otherwise = request.outcome in (Request.Outcome.REFUSED, Request.Outcome.WITHDRAWN)
    return not (request.is_undecided or ended_otherwise) and any(
        digest in (entry.data["shown"], entry.data["digest"]) for entry in approved
    )


def _check_may_approve(request: Request, actor: Actor) -> None:
    recording.require_undecided(request)
    if not request.identified_at:
        raise Conflict("Confirm the person's identity first: an erasure cannot be undone.")
    first = [entry.data["actor"] for entry in progress.approvals(request)]
    if request.tenant.second_approver and actor.id in first:
        raise Conflict("You gave the first approval. The second must come from somebody else.")


def _record(request: Request, shown: str, digest: str, actor: Actor) -> None:
    verifying.require_unchanged(request)
    is_last = not request.tenant.second_approver or bool(progress.approvals(request))
    changes = {"state": Request.State.RUNNING if is_last else Request.State.SECOND_APPROVAL}
    recording.change(request, Action.REQUEST_APPROVED, changes, actor=actor, shown=shown, digest=digest)
    request.items.exclude(change="").update(change="")
    plans.note(request, dropped=0, job="")
    if is_last:
        progress.resume(request, actor=actor)
