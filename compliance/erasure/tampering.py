"""A run erases and reports on the word of rows in the database, so it first holds them against the chain."""

from typing import Any

from compliance import verifying
from compliance.erasure import plans, progress
from compliance.models.requests import Request
from ledger import alarms, chain
from ledger.actions import Action
from ledger.errors import Conflict
from ledger.findings import Finding, FindingKind


def require_none(request: Request) -> None:
    """Otherwise raise the alarm, and fail in the way that `progress` does not try again by itself."""
    if what := _changed(request):
        reason = f"{what} of {request} was changed in the database, and is not what the ledger recorded."
        alarms.sound(request.tenant_id, [Finding(FindingKind.RECORD, None, reason, request.id)])
        raise Conflict(reason, field=progress.TAMPERED)


def in_entry(result: dict[str, Any]) -> dict[str, Any]:
    """What a step's entry says of its result."""
    return {key: len(value) if isinstance(value, list) else value for key, value in result.items()}


def _changed(request: Request) -> str:
    with chain.writing(request.tenant_id):
        if verifying.differences(request.tenant_id, request.id):
            return "The state, a date or a notice"
        genuine = chain.genuine_about(request.tenant_id, request.id)
        recorded = [
            {key: value for key, value in entry.data.items() if key not in ("v", "actor")}
            for entry in genuine
        ]
        for name, step in progress.finished(request).items():
            said = {"action": Action.REQUEST_STEP, "target": request.id, "step": name}
            if not isinstance(step.result, dict) or in_entry(step.result) | said not in recorded:
                return "A finished step"
    is_approved = progress.approvals(request) and plans.digest(request) == plans.of(request).digest
    return "" if is_approved else "The approved list"
