"""Finding a subject's lines by words and meaning. A query is never stored."""

import time
from collections.abc import Collection, Sequence

import msgspec

from ledger import access, jobs, limits, sql, vault
from ledger.actors import Actor
from memory import holds
from memory.language import encoder
from memory.models.memories import Subject
from memory.search import cache, ranking
from memory.search.ranking import Hit
from memory.tasks.indexing import index_first

HURRY_SECONDS = 2


class Recalled(msgspec.Struct):
    memory_id: str
    text: str
    score: float
    confidence: float


class Recollection(msgspec.Struct):
    lines: list[Recalled]
    pending: int


def recall(name: str, query: str, k: int = 10, *, actor: Actor) -> Recollection:
    """The best `k` of the subject's current lines, with the read in the access log."""
    actor.require_text()
    limits.check_text(query, field="query")
    limits.check_text(name, field="subject", limit=limits.LABEL)
    subject = _counters(vault.look_up(actor.tenant_id, [name]).get(name, ""))
    if subject is None:
        return Recollection([], 0)
    [hits], pending = _search(subject, [query], k, ())
    lines = [Recalled(hit.line.id, hit.line.text, round(hit.score, 4), hit.line.confidence) for hit in hits]
    access.record("recall", subject.id, [line.memory_id for line in lines], actor=actor)
    return Recollection(lines, pending)


def search(subject: str, queries: Sequence[str], k: int, *, without: Collection[str] = ()) -> list[list[Hit]]:
    """What `recall` would find for each query, by the subject's reference and with nothing logged.

    The answers are those that it would give if the lines and aliases in `without` had been erased.
    """
    row = _counters(subject)
    return _search(row, queries, k, without)[0] if row else [[] for _ in queries]


def _counters(ref: str) -> Subject | None:
    """As much of a subject's row as its index needs. Through the ORM, this took a tenth of a recall."""
    query = "SELECT revision, edits, vectors FROM memory_subject WHERE id = %s"
    for revision, edits, vectors in sql.fetch(query, [ref]):
        return Subject(id=ref, revision=revision, edits=edits, vectors=vectors)
    return None


def _search(
    subject: Subject, queries: Sequence[str], k: int, without: Collection[str]
) -> tuple[list[list[Hit]], int]:
    if holds.is_restricted(subject.id):
        return [[] for _ in queries], 0
    # A subject without vectors needs no model, and the model's time is spent outside the index's lock.
    vectors = list(encoder.embed(queries)) if subject.vectors else [None] * len(queries)
    with cache.current(subject) as held:
        index = held.index.without(without) if without else held.index
        found = [
            ranking.rank(index, held.terms(query, without), vector, k)
            for query, vector in zip(queries, vectors, strict=True)
        ]
        pending = len(index.pending())
        if hurry := pending and time.monotonic() - held.hurried > HURRY_SECONDS:
            held.hurried = time.monotonic()
    if hurry:
        jobs.send(index_first, subject.id)
    return found, pending
