"""Turning decision records back into answers, with the text that their lines and rules have now."""

from collections import defaultdict
from collections.abc import Sequence

from ledger import access, records
from ledger.actors import Actor
from ledger.errors import Conflict
from memory import holds
from memory.decisions import evidence, history
from memory.decisions.models.records import Decision
from memory.decisions.shapes import Decided, UsedLine, UsedRule
from memory.models.memories import Memory
from memory.models.rules import Rule
from memory.rules import RuleText
from memory.statements import Statement


def answer(id: str | None, *, actor: Actor) -> Decided | None:
    """None if the record is gone. One that read a subject's memory is withheld under a restriction."""
    row = Decision.objects.filter(id=id, tenant_id=actor.tenant_id).first() if id else None
    if row and row.used and holds.is_restricted(row.subject):
        raise Conflict("Processing of this subject is restricted. Send a new call to decide without memory.")
    return outcomes([row], actor=actor).get(row.id) if row else None


def outcomes(rows: Sequence[Decision], *, actor: Actor) -> dict[str, Decided]:
    """By id, with the read logged. A line that has been masked or soft-deleted since is not shown."""
    shown = list(evidence.still_there(list({id for row in rows for id in row.used.split()})))
    lines = records.open_many(Memory.objects.defer("vector").in_bulk(shown).values(), Statement)
    rules = records.open_many(Rule.objects.in_bulk(shown).values(), RuleText)
    results, found, read = history.opened(rows), {}, defaultdict(set)
    for row in rows:
        if result := results.get(row.id):
            outcome = found[row.id] = Decided(
                result.answers,
                [UsedLine(id, lines[id].text) for id in row.used.split() if id in lines],
                [UsedRule(id, rules[id].text) for id in row.used.split() if id in rules],
                result.without_memory,
                result.placebo,
                result.model,
                row.id,
            )
            read[row.subject].update(outcome.used())
    for subject in filter(None, read):
        access.record("decision", subject, sorted(read[subject]), actor=actor)
    return found
