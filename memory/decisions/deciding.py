"""Answering questions about a subject from a state, the subject's lines and its rules."""

import math
from collections.abc import Callable, Collection

from ledger import access
from ledger.actors import WRITERS, Actor
from memory import subjects
from memory.decisions import catalogue, evidence, history
from memory.decisions.engine import Reader, probabilities
from memory.decisions.head import Head, observe
from memory.decisions.phrasing import describe
from memory.decisions.shapes import (
    Answer,
    Answers,
    Ask,
    Decided,
    DecisionRequest,
    Question,
    UsedLine,
    UsedRule,
)


def decide(request: DecisionRequest, *, actor: Actor, deadline: float = math.inf) -> Decided:
    """Answer, keep a record for quality reports, and log the read. The state is not stored.

    Past the deadline it raises `engine.OutOfTime`, and has recorded nothing.
    """
    actor.require(WRITERS)
    subject = subject_of(request, actor=actor)
    outcome = weigh(subject, request, tenant_id=actor.tenant_id, deadline=deadline)
    keep(subject, request, outcome, actor=actor)
    return outcome


def subject_of(request: DecisionRequest, *, actor: Actor) -> str:
    """Its reference, or "" for a subject of whom nothing is stored."""
    subject = subjects.find(request.subject, tenant_id=actor.tenant_id)
    return subject.id if subject else ""


def keep(subject: str, ask: Ask, outcome: Decided, *, actor: Actor) -> None:
    """Give the outcome its record, and log the read."""
    outcome.id = history.record(subject, ask, outcome, tenant_id=actor.tenant_id)
    if subject:
        access.record("decision", subject, outcome.used(), actor=actor)


def weigh(
    subject: str, ask: Ask, *, tenant_id: int, without: Collection[str] = (), deadline: float = math.inf
) -> Decided:
    """A decision that leaves no record, as if the lines, rules and aliases in `without` were gone.

    `subject` is a reference. If something that it used is erased meanwhile, it is made again.
    """
    ask.check()
    model = catalogue.find(ask.model, tenant_id=tenant_id) if ask.model else None
    head = catalogue.usable_head(model) if model else None
    reader = Reader(describe(ask.state), deadline)

    def answers(lines_for: Callable[[str, Question], list[str]]) -> Answers:
        return {
            id: _answer(reader, question, lines_for(id, question), head)
            for id, question in ask.questions.items()
        }

    found = evidence.gather(subject, ask, reader, without)
    outcome = Decided(
        answers(lambda id, _: found.texts(id)),
        [UsedLine(*line) for line in found.lines.items()],
        [UsedRule(*rule) for rule in found.rules.items()],
        model=model,
    )
    if ask.compare:
        outcome.without_memory = answers(lambda *_: [])
    if ask.placebo:
        outcome.placebo = answers(
            lambda id, question: evidence.placebo(len(found.texts(id)), question, reader)
        )
    if gone := set(outcome.used()) - evidence.still_there(outcome.used()):
        return weigh(subject, ask, tenant_id=tenant_id, without={*without, *gone}, deadline=deadline)
    return outcome


def _answer(reader: Reader, question: Question, lines: list[str], head: Head | None) -> Answer:
    reading = reader.read(question, lines)
    logits = head.logits(observe(reader, question, reading)) if head else reading.logits
    chances = [round(chance, 4) for chance in probabilities(logits).tolist()]
    if not question.options:
        return Answer(probability=chances[0])
    return Answer(
        choice=question.options[logits.argmax()],
        probabilities=dict(zip(question.options, chances, strict=True)),
    )
