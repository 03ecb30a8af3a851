from collections.abc import Iterable

from ledger import records
from ledger.models.sealed import Sealed
from memory.models.rules import Alias, Rule
from memory.place import TextPlace
from memory.rules import RuleText


class Rules(TextPlace):
    name = "rules"
    label = "Rules"
    description = "Standing instructions about the person, with their conditions."
    model = Rule

    def texts(self, rows: Iterable[Sealed]) -> dict[str, str]:
        return {
            id: f"{rule.text} (if {rule.condition})" if rule.condition else rule.text
            for id, rule in records.open_many(rows, RuleText).items()
        }


class Aliases(TextPlace):
    name = "aliases"
    label = "Aliases"
    description = "Other names for the people and things in the person's memories."
    model = Alias

    def texts(self, rows: Iterable[Sealed]) -> dict[str, str]:
        return {id: ", ".join(names) for id, names in records.open_many(rows, list[str]).items()}
