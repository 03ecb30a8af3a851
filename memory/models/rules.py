from ledger.actions import Action
from ledger.models.sealed import Sealed


class Rule(Sealed):
    """What decisions about a subject are told when its condition holds. Seals a `memory.rules.RuleText`."""

    PREFIX = "rul"
    CREATED = Action.RULE_ADDED


class Alias(Sealed):
    """Names for one person or thing in a subject's lines. Seals a list: the name, then its other names."""

    PREFIX = "ali"
    CREATED = Action.ALIASES_SET

    class Meta(Sealed.Meta):
        verbose_name_plural = "aliases"
