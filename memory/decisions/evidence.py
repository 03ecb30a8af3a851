"""Gathering what a decision reads: the lines that touch it, and the rules that apply."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ledger import sql
from memory import holds, recall, rules
from memory.decisions.engine import Reader
from memory.decisions.shapes import Case, Question
from memory.models.memories import Memory
from memory.search import vectors

LINES_FOR_QUESTION, LINES_FOR_STATE, RULES_FOR_QUESTION = 5, 3, 8
INDEXING_SECONDS = 1.0  # A decision waits this long for new lines to get their vectors.

# What a placebo is made of. No subject's lines are ever used for another's decision.
UNRELATED = (
    "The river is widest just below the old bridge.",
    "Granite is a coarse volcanic rock.",
    "The library's east wing has a copper roof.",
    "Swifts return to the valley in early summer.",
    "A chessboard has sixty-four squares.",
    "The lighthouse was repainted last autumn.",
    "Saturn has more moons than Mars.",
    "The cello is tuned in fifths.",
    "Heather grows on the northern slopes.",
    "The museum's clock runs on a pendulum.",
    "Tides are highest around the new moon.",
    "The footpath follows the canal for two miles.",
)


@dataclass
class Evidence:
    """Texts by id, oldest first, and which of them each question reads."""

    lines: dict[str, str] = field(default_factory=dict)
    rules: dict[str, str] = field(default_factory=dict)
    read_by: dict[str, set[str]] = field(default_factory=dict)

    def texts(self, question_id: str) -> list[str]:
        """Rules come last, so that they prevail over lines."""
        return [text for id, text in (self.lines | self.rules).items() if id in self.read_by[question_id]]


def gather(subject: str, case: Case, reader: Reader, without: Collection[str] = ()) -> Evidence:
    """`subject` is a reference, or "" for one of whom nothing is stored."""
    if not subject or holds.is_restricted(subject):
        return Evidence(read_by={id: set() for id in case.questions})
    vectors.catch_up(subject, INDEXING_SECONDS)
    queries = [" ".join((question.text, *question.options)) for question in case.questions.values()]
    *for_questions, for_state = recall.search(
        subject, [*queries, reader.state], LINES_FOR_QUESTION, without=without
    )
    applying = {
        id: rule.text
        for id, rule in rules.of_subject(subject).items()
        if id not in without and rule.applies(case.state)
    }
    lines: dict[str, str] = {}
    read_by = {}
    for (id, question), hits in zip(case.questions.items(), for_questions, strict=True):
        found = {
            hit.line.id: hit.line.text
            for hit in hits + (for_state[:LINES_FOR_STATE] if reader.state else [])
            if hit.shares_words or reader.touches(hit.line.text, question)
        }
        lines |= found
        read_by[id] = {*found, *_nearest(applying, question, reader)}
    used_rules = {id: text for id, text in applying.items() if any(id in ids for ids in read_by.values())}
    order = sql.fetch_in("SELECT origin_time, written, id FROM memory_memory WHERE id IN ({})", list(lines))
    ages = {id: (not origin, origin, written) for origin, written, id in order}
    oldest_first = {id: lines[id] for id in sorted(ages, key=ages.__getitem__)}
    return Evidence(oldest_first, used_rules, read_by)


def _nearest(applying: dict[str, str], question: Question, reader: Reader) -> list[str]:
    if len(applying) <= RULES_FOR_QUESTION:
        return list(applying)
    return sorted(applying, key=lambda id: -reader.cosine(applying[id], question.text))[:RULES_FOR_QUESTION]


def placebo(count: int, question: Question, reader: Reader) -> list[str]:
    """As many lines, as far from the decision as can be."""
    about = f"{question.text} {reader.state}"
    farthest = sorted(UNRELATED, key=lambda line: reader.cosine(line, about)) if count else []
    return [farthest[number % len(farthest)] for number in range(count)]


def still_there(ids: Sequence[str]) -> set[str]:
    """Those of these lines and rules that a decision could still use."""
    lines = sql.fetch_in(
        "SELECT id FROM memory_memory WHERE state = %s AND id IN ({})", ids, Memory.State.ACTIVE.value
    )
    return {id for (id,) in lines + sql.fetch_in("SELECT id FROM memory_rule WHERE id IN ({})", ids)}
