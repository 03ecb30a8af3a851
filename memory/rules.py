"""A subject's rules: text that a decision reads when a JMESPath condition holds for its state."""

from typing import Any

import jmespath
import msgspec
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions

from ledger import access, chain, limits, records
from ledger.actors import WRITERS, Actor, Role
from ledger.errors import Refused, TooLarge
from memory import aliases, erasing, holds, subjects
from memory.models.rules import Rule

PER_SUBJECT = 1_000
# With these, a short expression can double its data again and again.
GROWING_FUNCTIONS = ("join", "to_string")


class RuleText(msgspec.Struct):
    text: str
    condition: str | None = None

    def applies(self, state: Any) -> bool:
        """A condition that does not fit the state, such as one that compares text with a number, is false."""
        if self.condition is None:
            return True
        try:
            return jmespath.search(f"!!({self.condition})", state) is True
        except (JMESPathError, TypeError, ValueError, ArithmeticError):
            return False


class ListedRule(msgspec.Struct):
    rule_id: str
    text: str
    condition: str | None


class RuleListing(msgspec.Struct):
    rules: list[ListedRule]
    aliases: dict[str, list[str]]


def add(name: str, text: str, condition: str | None = None, *, actor: Actor) -> str:
    """Returns the rule's id. Adding a rule that the subject already has changes nothing."""
    actor.require(WRITERS)
    limits.check_text(text, field="text")
    if condition is not None:
        _check_condition(condition)
    rule = RuleText(text, condition)
    with chain.writing(actor.tenant_id):
        subject = subjects.ensure([name], actor=actor)[name]
        existing = of_subject(subject)
        if same := [id for id, other in existing.items() if other == rule]:
            return same[0]
        if len(existing) >= PER_SUBJECT:
            raise TooLarge(f"A subject has at most {PER_SUBJECT:,} rules.")
        subjects.touch([subject])
        return records.create_many(Rule, [records.Draft(rule, subject)], actor=actor)[0]


def remove(ids: list[str], *, actor: Actor) -> list[str]:
    return erasing.erase(Rule, ids, actor=actor, cause="delete")


def list_rules(name: str, *, actor: Actor) -> RuleListing:
    """With the subject's aliases. An integrator gets none of a restricted subject's."""
    actor.require_text()
    subject = subjects.find(name, tenant_id=actor.tenant_id)
    if subject is None or (actor.role == Role.INTEGRATOR and holds.is_restricted(subject.id)):
        return RuleListing([], {})
    rules, groups = of_subject(subject.id), aliases.of_subject(subject.id)
    access.record("list", subject.id, [*rules, *groups], actor=actor)
    listed = [ListedRule(id, rule.text, rule.condition) for id, rule in rules.items()]
    return RuleListing(listed, {first: others for first, *others in groups.values()})


def of_subject(subject: str) -> dict[str, RuleText]:
    """By id, oldest first."""
    return records.open_many(Rule.objects.filter(subject=subject).order_by("written"), RuleText)


def _check_condition(condition: str) -> None:
    """The library's own messages quote the expression, which may hold personal text."""
    limits.check_text(condition, field="condition", limit=limits.LABEL)
    try:
        nodes: list[Any] = [jmespath.compile(condition).parsed]
    except (JMESPathError, RecursionError) as error:
        at = getattr(error, "lex_position", None) or getattr(error, "lexer_position", 0)
        detail = (
            f"The condition is not valid JMESPath (at character {at + 1}). Numbers go in backticks: `500`."
        )
        raise Refused(detail, field="condition") from None
    for node in nodes:
        children = [child for child in node["children"] if isinstance(child, dict)]
        nodes += children
        if node["type"] == "function_expression":
            _check_call(node["value"], len(children))
        elif node["type"].startswith("multi_select") and any(c["type"] != "literal" for c in children):
            raise Refused(
                "A condition may build a list only from literals, and no object.", field="condition"
            )


def _check_call(function: str, arguments: int) -> None:
    known = Functions.FUNCTION_TABLE.get(function)
    if known is None or function in GROWING_FUNCTIONS:
        raise Refused("The condition calls an unknown function, or join or to_string.", field="condition")
    signature = known["signature"]
    if arguments < len(signature) or (arguments > len(signature) and not signature[-1].get("variadic")):
        raise Refused(
            f"The condition calls {function} with the wrong number of arguments.", field="condition"
        )
