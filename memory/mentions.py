"""Finding a person in other subjects' memories. It reads the whole tenant, so it belongs in a job."""

from collections.abc import Callable, Iterator
from contextlib import suppress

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
    names = _names(scope)
    found: list[str] = []
    for page, lines in enumerate(_pages(scope) if names else ()):
        naming = {id: text for id, text in lines.items() if _is_named(names, Reading(text))}
        verdicts = scope.verdicts(list(naming.values()))
        found += [id for id, verdict in zip(naming, verdicts, strict=True) if scope.whole or verdict.match]
        progress(page * PAGE + len(lines))
    return found


def _is_named(names: list[concepts.Concept], line: Reading) -> bool:
    return any(name.hold(line) >= Hold.DOUBTFUL for name in names)


def _names(scope: Scope) -> list[concepts.Concept]:
    """The subject's id, the name in an id such as "jane.doe@example.com" or "caroline-26", and their aliases."""
    id = subjects.names([scope.subject], actor=Actor.system(scope.tenant_id)).get(scope.subject, "")
    pieces = regex.findall(r"\p{L}+", id.partition("@")[0])
    spellings = [id]
    if any(lexicon.is_given_name(words.fold(piece)) for piece in pieces):
        spellings.append(" ".join(pieces).title())
    groups = aliases.of_subject(scope.subject).values()
    found = []
    for spelling in spellings:
        with suppress(concepts.NoContentWords):
            found.append(concepts.parse(spelling, groups))
    return found


def _pages(scope: Scope) -> Iterator[dict[str, str]]:
    """By the position of each line's last change, so a line that changes meanwhile is met again, not missed."""
    query = f"""SELECT id, sealed, subject, position FROM memory_memory
                WHERE tenant_id = %s AND position > %s ORDER BY position LIMIT {PAGE}"""
    after = -1
    while rows := sql.fetch(query, [scope.tenant_id, after]):
        after = rows[-1][3]
        others = [(id, sealed) for id, sealed, subject, _ in rows if subject != scope.subject]
        yield {id: line.text for id, line in records.open_sealed(others, Statement).items()}
