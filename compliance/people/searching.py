"""Searching a whole tenant for a name or phrase. No index holds words, so a job opens every record."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from functools import lru_cache
from typing import Any

import msgspec
import regex
from django.utils import timezone

from compliance.models.searches import Search
from ledger import access, chain, jobs, limits, notes, records, tombstones
from ledger.actors import OFFICERS, Actor
from ledger.errors import NotFound, Refused
from ledger.models.calls import Job
from ledger.models.sealed import Note, Sealed
from memory import listing, subjects
from memory.language import concepts, lexicon, words
from memory.language.reading import Hold, Reading
from memory.models.memories import Memory, Subject
from memory.place import PLACES, TextPlace

KEPT_FOR = timedelta(hours=1)
HITS = 1_000
ENTRIES_PER_ROUND = 10_000
EXPIRED = "This search has expired, or its phrase went with an erasure. Search again."

Texts = Callable[[Iterable[Sealed]], dict[str, str]]


class SearchHit(msgspec.Struct):
    """`kind` names the record, such as memory, subject or rule. `subject_ref` is the subject's opaque reference."""

    id: str
    kind: str
    subject: str
    subject_ref: str
    text: str


class SearchResult(msgspec.Struct):
    """`total` counts every match when the search ran. `hits` are the oldest 1,000, less those erased since."""

    id: str
    examined: int
    total: int
    hits: list[SearchHit]


def start(phrase: str, *, actor: Actor) -> Search:
    actor.require(OFFICERS)
    limits.check_text(phrase, field="phrase", limit=limits.LABEL)
    _matcher(phrase)
    with chain.writing(actor.tenant_id):
        note = notes.add(phrase, about="", kind="search", subject="", actor=actor)
        job = jobs.start("search", actor=actor, search=note)
        return Search.objects.create(id=note, tenant_id=actor.tenant_id, job=job.id)


def phrase_of(search_id: str, *, actor: Actor) -> str:
    actor.require(OFFICERS)
    known = Search.objects.filter(id=search_id, tenant_id=actor.tenant_id).values_list("id", flat=True)
    if phrase := notes.texts(known, actor=actor).get(search_id):
        return phrase
    raise NotFound(EXPIRED)


def result(search_id: str, *, actor: Actor) -> SearchResult:
    """The hits as they read now. The look is put in the access log."""
    phrase_of(search_id, actor=actor)
    search = records.get(Search, search_id, actor=actor)
    texts: dict[str, str] = {}
    rows: dict[str, Sealed] = {}
    for model, read in _sources().items():
        own = model._default_manager.in_bulk([id for id in search.hits if id.startswith(model.PREFIX)])
        texts, rows = texts | read(own.values()), rows | own
    texts |= dict.fromkeys(
        listing.masked([row for row in rows.values() if isinstance(row, Memory)]), listing.MASK
    )
    names, shown = subjects.names([row.subject for row in rows.values()], actor=actor), defaultdict(list)
    for id in sorted(texts, key=lambda id: (not id.startswith(Subject.PREFIX), id)):
        shown[rows[id].subject].append(id)
    for ref, ids in shown.items():
        access.record("search", ref, ids, actor=actor)
    hits = [
        SearchHit(id, str(tombstones.model_of(id)._meta.verbose_name), names.get(ref, ""), ref, texts[id])
        for ref, ids in shown.items()
        for id in ids
    ]
    return SearchResult(search.id, search.examined, search.total or 0, hits)


@jobs.kind("search", present=lambda actor, done: result(done["search"], actor=actor))
def _run(job: Job, actor: Actor, search: str) -> dict[str, str]:
    matches = _matcher(phrase_of(search, actor=actor))
    hits: dict[str, str] = {}
    examined = total = 0
    for texts, owners in _everything(job, actor.tenant_id):
        found = [id for id, text in texts.items() if id not in hits and matches(text)]
        hits |= {id: owners[id] for id in found[: HITS - len(hits)]}
        examined, total = examined + len(texts), total + len(found)
    Search.objects.filter(id=search).update(examined=examined, total=total, hits=hits)
    return {"search": search}


def expire() -> None:
    for search in Search.objects.filter(created__lt=timezone.now() - KEPT_FOR).defer("hits"):
        with chain.writing(search.tenant_id):
            tombstones.erase(Note, [search.id], actor=Actor.system(search.tenant_id), cause="search_expired")
            search.delete()


def _sources() -> dict[type[Sealed], Texts]:
    places = [place for place in PLACES.values() if isinstance(place, TextPlace)]
    return {Subject: lambda rows: records.open_many(rows, str)} | {
        place.model: place.texts for place in places
    }


def _everything(job: Job, tenant_id: int) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    """Texts and subjects by id. A record that changes meanwhile moves to the chain's end, and is met there."""
    start = 0
    while start < (end := chain.head(tenant_id)[0]):
        stop = min(start + ENTRIES_PER_ROUND, end)
        for model, read in _sources().items():
            within = model._default_manager.filter(
                tenant_id=tenant_id, position__gte=start, position__lt=stop
            )
            rows: Any = within.exclude(subject="").values_list("id", "subject", "sealed", named=True)
            yield read(rows), {row.id: row.subject for row in rows}
        jobs.report_progress(job, stop, end)
        if stop == end:
            return
        start = stop


def _matcher(phrase: str) -> Callable[[str], bool]:
    """As forget matches by words, but generous: what only may be the same word is a hit too."""
    try:
        concept = concepts.parse(phrase)
    except concepts.NoContentWords:
        raise Refused(
            "This would match almost everything. Give a name or a telling word.", field="phrase"
        ) from None
    verbatim = regex.compile(
        rf"(?<![\p{{L}}\p{{N}}]){regex.escape(words.fold(phrase.strip()))}(?![\p{{L}}\p{{N}}])"
    )
    worded = [part for part in concept.parts if part.kind in (concepts.Kind.WORD, concepts.Kind.PERSON)]
    longest = max(worded, key=lambda part: len(part.written), default=None)
    telling = _forms(longest.written) if longest else set()

    # Reading a line costs far more than looking its pieces up, and few lines hold the phrase's longest word.
    @lru_cache(maxsize=100_000)
    def is_telling(piece: str) -> bool:
        return not longest or bool(telling & _forms(piece) or longest.hold(Reading(piece)))

    def matches(text: str) -> bool:
        if not any(map(is_telling, text.split())):
            return False
        line = Reading(text)
        return bool(verbatim.search(line.folded)) or concept.hold(line) >= Hold.DOUBTFUL

    return matches


def _forms(text: str) -> set[str]:
    return {
        form for word in words.WORD.findall(words.normal(text)) for form in lexicon.forms(words.bare(word))
    }
