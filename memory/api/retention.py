import msgspec

from ledger.actors import OFFICERS, REVIEWERS, Actor
from ledger.http.routes import endpoint
from ledger.models.calls import Job
from memory import retention


class RetentionRules(msgspec.Struct):
    rules: list[retention.RetentionRule]


@endpoint("GET", "retention", roles=REVIEWERS)
def list_rules(actor: Actor) -> RetentionRules:
    """The retention rules in force. An admin adds and removes them on the settings page."""
    return RetentionRules(retention.rules(actor.tenant_id))


@endpoint("POST", "retention/preview", roles=OFFICERS, writes=False, answers=retention.Expiry)
def preview(actor: Actor, body: retention.Terms) -> Job:
    """How many lines a rule with these terms would erase now. Nothing is changed."""
    return retention.start_preview(body, actor=actor)
