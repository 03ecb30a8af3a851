"""What a caller asks of a decision, and what comes back."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from ledger import limits
from ledger.errors import Refused
from ledger.http import bodies
from ledger.http.bodies import Body
from ledger.limits import Label, Text
from memory.statements import SubjectName

# Statements and options in one decision. Each costs a few dozen passes of a model at most.
CLAIMS = 40

Name = Annotated[str, Meta(min_length=1, max_length=limits.LABEL)]
Expected = dict[Name, bool | Label]


class Question(Body, omit_defaults=True):
    text: Annotated[Text, Meta(description="A statement, a yes/no question, or what the options answer.")]
    options: tuple[Name, ...] = ()


class Case(Body):
    state: str | dict[str, Any]
    questions: Annotated[dict[Name, Question], Meta(min_length=1, max_length=CLAIMS)]

    def check(self) -> None:
        """The checks that the field types cannot make. Ids are not quoted, as they are the caller's text."""
        bodies.check_nesting(self.state, field="state")
        as_text = self.state if isinstance(self.state, str) else msgspec.json.encode(self.state).decode()
        if as_text.strip():
            limits.check_text(as_text, field="state")
        for question in self.questions.values():
            if question.text.isspace() or any(option.isspace() for option in question.options):
                raise Refused("A question's text or option is blank.", field="questions")
            if len(question.options) == 1 or len(set(question.options)) < len(question.options):
                raise Refused("A choice takes two or more options, all different.", field="questions")
        if sum(len(question.options) or 1 for question in self.questions.values()) > CLAIMS:
            raise Refused(f"A decision takes at most {CLAIMS} statements and options.", field="questions")


class Ask(Case):
    compare: bool = False
    placebo: bool = False
    model: Annotated[Name, Meta(description="The id or name of a fine-tuned model.")] | None = None


class DecisionRequest(Ask, kw_only=True):
    subject: SubjectName

    def without_subject(self, model: str | None) -> Ask:
        """The part that is sealed while it waits for a worker."""
        return Ask(self.state, self.questions, self.compare, self.placebo, model)


class LabelledCase(Case):
    """The sealed part of a golden case, and of a model's copy of it."""

    expected: Expected


class Answer(msgspec.Struct, omit_defaults=True):
    """A statement has `probability`. A choice has `choice` and `probabilities`."""

    probability: float | None = None
    choice: str | None = None
    probabilities: dict[str, float] | None = None


Answers = dict[str, Answer]


class UsedLine(msgspec.Struct):
    memory_id: str
    text: str


class UsedRule(msgspec.Struct):
    rule_id: str
    text: str


class Decided(msgspec.Struct):
    answers: Answers
    lines_used: list[UsedLine]
    rules_used: list[UsedRule]
    without_memory: Answers | None = None
    placebo: Answers | None = None
    model: str | None = None
    id: str | None = None  # Of its record, if one was made.

    def used(self) -> list[str]:
        return [line.memory_id for line in self.lines_used] + [rule.rule_id for rule in self.rules_used]


def check_expected(expected: Expected, options: Mapping[str, tuple[str, ...]], *, field: str) -> None:
    """`options` are those of each question, by its id."""
    if not expected:
        raise Refused("Give the right answer to at least one question.", field=field)
    for id, answer in expected.items():
        if id not in options:
            raise Refused("An answer is given under an id that no question has.", field=field)
        if answer not in (options[id] or (True, False)):
            raise Refused(
                "A statement's answer is true or false; a choice's is one of its options.", field=field
            )
