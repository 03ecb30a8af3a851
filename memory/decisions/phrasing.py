"""Put a caller's state and questions as the plain statements that an entailment model was trained on."""

import re
from collections.abc import Iterator
from typing import Any

_AUXILIARY = "am|is|are|was|were|has|have|had|do|does|did|can|could|may|might|must|shall|should|will|would"
_DETERMINER = "the|this|that|these|those|a|an|any|our|their|his|her|its|my|your"
_PRONOUN = "i|you|he|she|it|we|they|there|anyone|someone"
# After a determiner the subject ends at "be" or "have" if one is near, and otherwise after one noun.
_YES_NO = re.compile(
    rf"""(?P<verb>(?i:{_AUXILIARY}))\s+
    (?P<subject>(?i:{_PRONOUN})
      | (?i:{_DETERMINER})\s+(?:\S+['’]s\s+)?\S+(?:(?:\s+(?!to\b|not\b)\S+){{1,2}}(?=\s+(?:be|been|have)\b))?
      | [A-Z]\S*(?:\s+[A-Z]\S*)*(?:(?<=['’]s)\s+\S+)?
      | (?!\w+ed\b)\S+(?=\s+(?:be|been|have|ever)\b))
    \s+(?:ever\s+)?(?P<rest>[^?]+)\?""",
    re.VERBOSE,
)
_WHICH = re.compile(
    rf"(?i:which|what|who|where|when|how)(?: \w+){{0,3}}? (?P<verb>{_AUXILIARY}) (?P<rest>[^?]+)\?"
)
_SUBJECT_START = re.compile(rf"(?:{_PRONOUN}|{_DETERMINER})\b|[A-Z]")
_ROLE = re.compile(rf"(?:The|This|Our) \w+ ((?:{_AUXILIARY}|\w+s|\w+ed) .+)", re.DOTALL)
_SHOULD = re.compile(r"\b(should|shall|ought)(?:(\s+not|n['’]t)\b|\b)", re.IGNORECASE)
_ASKS_SHOULD = re.compile(r"(should|shall)\s+(we|i)\b", re.IGNORECASE)


def as_statement(text: str) -> str:
    """Turn "Has the contact opted out?" into "The contact has opted out." A statement stays as it is."""
    text = text.strip()
    question = _YES_NO.fullmatch(f"{text}?" if _ASKS_SHOULD.match(text) and "?" not in text else text)
    if not question:
        return text.removesuffix("?") if re.match(rf"(?i:{_AUXILIARY}) ", text) else text
    subject, verb, rest = question["subject"], question["verb"].lower(), question["rest"]
    if verb == "does" and not rest.startswith("not "):
        first, _, others = rest.partition(" ")
        verb, rest = _third_person(first), others
    return f"{subject[0].upper()}{subject[1:]} {verb} {rest}".rstrip() + "."


def answered(question: str, option: str) -> str:
    """Turn "Which drug should we give?" and "aspirin" into "We should give aspirin."

    Where the question has no such form, the option follows it.
    """
    found = _WHICH.fullmatch(question.strip())
    if not found:
        return f"{question} {option}."
    verb, rest = found["verb"], found["rest"]
    if not _SUBJECT_START.match(rest):  # "Which team should handle it?"
        return f"{option[0].upper()}{option[1:]} {verb} {rest}."
    if not _YES_NO.fullmatch(inner := f"{verb} {rest}?"):  # "What is the priority?"
        return f"{rest[0].upper()}{rest[1:]} {verb} {option}."
    return re.sub(r"( do| does)?\.$", lambda _: f" {option}.", as_statement(inner)).replace(
        "should do not", "should not"
    )


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else f"{verb}s"


def predicate(statement: str) -> str:
    """Turn "The patient takes lithium." into "Takes lithium." A name or a longer subject stays."""
    found = _ROLE.fullmatch(statement)
    return found[1][0].upper() + found[1][1:] if found else statement


def opposite(statement: str) -> str | None:
    """The reverse of a proposal ("We should not call."), or None if the statement proposes nothing."""
    reverse, found = _SHOULD.subn(lambda match: match[1] if match[2] else f"{match[1]} not", statement, 1)
    return reverse if found else None


def describe(state: Any) -> str:
    """A state as text: itself, or a sentence for each value of an object."""
    return state if isinstance(state, str) else " ".join(_sentences(state, ""))


def _sentences(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key in sorted(value):
            yield from _sentences(value[key], f"{name} {key.replace('_', ' ')}")
    elif isinstance(value, list):
        for item in value:
            yield from _sentences(item, name)
    elif isinstance(value, bool):
        yield f"It is{'' if value else ' not'}{name}."
    elif value is not None:
        yield f"The{name} is {str(value).rstrip('.')}."
