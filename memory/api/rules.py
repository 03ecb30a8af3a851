from typing import Annotated

import msgspec
from msgspec import Meta

from ledger import limits
from ledger.actors import EVERYONE, Actor
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Id, Label, Text
from memory import aliases, rules
from memory.statements import SubjectName


class NewRule(Body):
    subject: SubjectName
    text: Text
    condition: Annotated[Label, Meta(description="JMESPath, on a decision's state.")] | None = None


class RuleAdded(msgspec.Struct):
    rule_id: str


class RulesRequest(Body):
    subject: SubjectName


class RulesToDelete(Body):
    ids: Annotated[list[Id], Meta(max_length=limits.BATCH)]


class RulesDeleted(msgspec.Struct):
    deleted: int


class NewAliases(Body):
    subject: SubjectName
    aliases: Annotated[
        dict[Label, Annotated[list[Label], Meta(max_length=100)]], Meta(max_length=aliases.PER_SUBJECT)
    ]


class AliasesSet(msgspec.Struct):
    names: int


@endpoint("POST", "memory/rules")
def add_rule(actor: Actor, body: NewRule) -> RuleAdded:
    """Add a rule, which decisions about the subject read whenever its condition holds."""
    return RuleAdded(rules.add(body.subject, body.text, body.condition, actor=actor))


@endpoint("POST", "memory/rules/list", roles=EVERYONE, writes=False)
def list_rules(actor: Actor, body: RulesRequest) -> rules.RuleListing:
    """A subject's rules and aliases."""
    return rules.list_rules(body.subject, actor=actor)


@endpoint("POST", "memory/rules/delete")
def delete_rules(actor: Actor, body: RulesToDelete) -> RulesDeleted:
    """Erase rules by id."""
    return RulesDeleted(len(rules.remove(body.ids, actor=actor)))


@endpoint("POST", "memory/aliases")
def set_aliases(actor: Actor, body: NewAliases) -> AliasesSet:
    """Replace the other names of each name given. An empty list removes that name's aliases."""
    return AliasesSet(aliases.set_aliases(body.subject, body.aliases, actor=actor))
