"""Finding a person in other subjects' memories. It reads the whole tenant, so it belongs in a job."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import chain

import regex

from ledger import records, sql
from ledger.actors import Actor
from memory import aliases, subjects
from memory.language import concepts, lexicon, words
from memory.language.reading import Hold, Reading
from memory.place import Scope
from memory.statements import Statement

PAGE = 5_000


def scan(scope: Scope, progress: Callable[[int], None] = lambda lines_read: None) -> list[str]:
    """The ids of other subjects' lines that name the person and, if the scope has a concept, may state it."""
    find = finder(scope)
    found: list[str] = []
    for page, lines in enumerate(_pages(scope)):
        found += find(lines)
        progress(page * PAGE + len(lines))
    return found


def finder(scope: Scope) -> Callable[[Mapping[str, str]], list[str]]:
    """Gives the ids of those texts that name the person and, if the scope has a concept, may state it."""
    groups = list(aliases.of_subject(scope.subject).values())
    spellings = _spellings(scope)
    names = list(_parsed(spellings, groups))
    # Most lines can be passed over quickly, for not holding the start of any word of any name.
    starts = {
        word[:3] for name in chain(spellings, *groups) for word in regex.findall(r"[^\W_]+", words.fold(name))
    }
    clue = re.compile("|".join([r"[^\x00-\x7f]", *starts]))

    def find(texts: Mapping[str, str]) -> list[str]:
        naming = {
            id: text for id, text in texts.items() if clue.search(text.lower()) and _is_named(names, text)
        }
        verdicts = scope.verdicts(list(naming.values()))
        return [id for id, verdict in zip(naming, verdicts, strict=True) if scope.whole or verdict.match]

    return find


def _is_named(names: list[concepts.Concept], text: str) -> bool:
    line = Reading(text)
    return any(name.hold(line) >= Hold.DOUBTFUL for name in names)


def _spellings(scope: Scope) -> list[str]:
    """The subject's id, and the name in an id such as "jane.doe@example.com" or "caroline-26"."""
    id = subjects.names([scope.subject], actor=Actor.system(scope.tenant_id)).get(scope.subject, "")
    pieces = regex.findall(r"\p{L}+", id.partition("@")[0])
    has_name = any(lexicon.is_given_name(words.fold(piece)) for piece in pieces)
    return [id, " ".join(pieces).title()] if has_name else [id]


def _parsed(spellings: list[str], alias_groups: list[list[str]]) -> Iterator[concepts.Concept]:
    for spelling in spellings:
        with suppress(concepts.NoContentWords):
            yield concepts.parse(spelling, alias_groups)


def _pages(scope: Scope) -> Iterator[dict[str, str]]:
    """By the position of each line's last change, so a line that changes meanwhile is met again, not missed."""
    query = f"""SELECT id, sealed, subject, position FROM memory_memory
                WHERE tenant_id = %s AND position > %s ORDER BY position LIMIT {PAGE}"""
    after = -1
    while rows := sql.fetch(query, [scope.tenant_id, after]):
        after = rows[-1][3]
        others = [(id, sealed) for id, sealed, subject, _ in rows if subject != scope.subject]
        yield {id: line.text for id, line in records.open_sealed(others, Statement).items()}
