"""The desk's parts of a request's page."""

from typing import Any

from django import template

from compliance import deadlines
from compliance.desk import handling, kept, queue
from compliance.erasure import plans
from compliance.models.recipients import Notice
from compliance.models.requests import Request
from compliance.recipients import overview
from compliance.requests import recording

register = template.Library()
State = Notice.State

TONES: dict[str, str] = {
    State.SENDING: "info",
    State.DELIVERED: "info",
    State.FAILED: "bad",
    State.MANUAL: "warn",
    State.CONFIRMED: "good",
    State.ATTESTED: "good",
    State.ABANDONED: "warn",
}


@register.filter
def notice_tone(state: str) -> str:
    return TONES.get(state, "neutral")


@register.inclusion_tag("recipients/card.html", takes_context=True)
def recipients_card(context: Any, case: Request) -> dict[str, Any]:
    found = overview.of(case, actor=context["request"].user.actor)
    return {"case": case, "found": found, "can_change": context["can_change"]}


@register.inclusion_tag("desk/card.html", takes_context=True)
def desk_card(context: Any, case: Request) -> dict[str, Any]:
    actor, today = context["request"].user.actor, deadlines.today(case.tenant)
    deadline = recording.deadline(case)
    earlier = queue.of(actor).filter(subject=case.subject).exclude(id=case.id).exclude(subject="")
    return {
        "case": case,
        "can_change": context["can_change"],
        "line": queue.lines([case], today, actor=actor)[0],
        "deadline": deadline,
        "today": today,
        "acknowledge_by": handling.acknowledge_by(case),
        "replied_on": handling.replied_on(case),
        "staff": handling.assignable(case.tenant_id),
        "earlier": earlier.order_by("-number")[:5],
        "has_kept": not case.is_open and kept.still_kept(case.tenant_id).filter(request=case).exists(),
    }


@register.inclusion_tag("erasure/warnings.html", takes_context=True)
def erasure_warnings(context: Any, case: Request) -> dict[str, Any]:
    return {
        "case": case,
        "can_change": context["can_change"],
        "concept_is_erased": plans.concept_is_erased(case),
    }
