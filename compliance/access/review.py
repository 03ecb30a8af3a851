"""Choosing what goes into the copy, and closing the request."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256

from compliance import verifying
from compliance.access import others
from compliance.models.desk import AccessItem
from compliance.models.requests import Request
from compliance.requests import closing, recording, texts
from ledger import chain, limits, records, sql
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor
from ledger.errors import Conflict, NotFound, Refused
from ledger.models.sealed import Note
from memory import inventory
from memory.models.memories import Memory
from memory.place import PLACES, Item
from memory.statements import Statement

PURPOSES = "purposes"


@dataclass(frozen=True)
class Candidate:
    """`withheld` is None while an item that raises a doubt has not been judged."""

    id: str
    place: str
    text: str | None
    source: str | None
    doubt: str
    withheld: bool | None

    @property
    def label(self) -> str:
        return PLACES[self.place].label


@dataclass(frozen=True)
class Review:
    """Those that raise a doubt come first."""

    candidates: list[Candidate]
    digest: str

    @property
    def unjudged(self) -> int:
        return sum(each.withheld is None for each in self.candidates)

    @property
    def withheld(self) -> int:
        return sum(bool(each.withheld) for each in self.candidates)

    @property
    def included(self) -> int:
        return len(self.candidates) - self.unjudged - self.withheld


def get(id: str, *, actor: Actor) -> Request:
    if (request := records.get(Request, id, actor=actor)).kind != Request.Kind.ACCESS:
        raise NotFound("There is no such access request.")
    return request


def of(request: Request, *, actor: Actor) -> Review:
    """All that is held now. The look is put in the access log."""
    actor.require(OFFICERS)
    items = _held(request)
    said, chosen = inventory.previews(items, actor=actor), _chosen(request)
    kinds = (texts.Kind.REQUESTER, texts.Kind.CONTACT)
    own = others.own_words(texts.latest(request, kind, actor=actor) or "" for kind in kinds)
    sources = {id: statement.source for id, (_, statement) in memories(said).items()}
    candidates = []
    for item in items:
        text, source = said.get(item.id), sources.get(item.id)
        doubt = _doubt(item, (text, source), own) if item.id != request.subject else ""
        withheld = chosen.get(item.id, None if doubt else False)
        candidates.append(Candidate(item.id, item.place, text, source, doubt, withheld))
    return Review(sorted(candidates, key=lambda each: not each.doubt), _digest(items, chosen))


def memories(ids: Iterable[str]) -> dict[str, tuple[Memory, Statement]]:
    """Those of the items that are memories, opened."""
    rows = Memory.objects.defer("vector").in_bulk([id for id in ids if id.startswith(Memory.PREFIX)])
    return {id: (rows[id], said) for id, said in records.open_many(rows.values(), Statement).items()}


def choose(request: Request, withheld: Mapping[str, bool], *, actor: Actor) -> None:
    """Say of some items, by id, whether each is left out of the copy."""
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        places, before = {item.id: item.place for item in _held(request)}, _chosen(request)
        if not withheld.keys() <= places.keys():
            raise Conflict(
                "One of these items is not held about the person, or no longer. Look at the list again."
            )
        changed = {id: choice for id, choice in withheld.items() if before.get(id) != choice}
        AccessItem.objects.bulk_create(
            [
                AccessItem(request=request, place=places[id], record=id, withheld=out)
                for id, out in changed.items()
            ],
            update_conflicts=True,
            update_fields=["withheld"],
            unique_fields=["request", "record"],
        )
        for part in sql.chunks(list(changed), recording.IDS_PER_ENTRY):
            lists = {
                "withheld": [id for id in part if changed[id]],
                "included": [id for id in part if not changed[id]],
            }
            chain.append(Action.REQUEST_CHANGED, request.id, actor=actor, **lists)


def provide(request: Request, digest: str, purposes: str, *, actor: Actor) -> None:
    """Fix the copy to the list with this digest, and close the request. Doing so twice changes nothing."""
    actor.require(OFFICERS)
    if request.outcome in (Request.Outcome.PROVIDED, Request.Outcome.NOTHING_HELD):
        return
    review = of(request, actor=actor)
    if review.candidates:
        limits.check_text(purposes, field="purposes")
    with chain.writing(actor.tenant_id):
        request.refresh_from_db()
        verifying.require_unchanged(request)
        chosen = _chosen(request)
        if not digest == review.digest == _digest(_held(request), chosen):
            raise Conflict("The list has changed since you saw it. Look at it again.", field="digest")
        if review.unjudged:
            raise Refused(f"Items that may be about somebody else still need a choice: {review.unjudged:,}.")
        AccessItem.objects.filter(request=request).delete()
        AccessItem.objects.bulk_create(
            AccessItem(request=request, place=each.place, record=each.id, withheld=bool(each.withheld))
            for each in review.candidates
        )
        if review.candidates:
            texts.add(request, PURPOSES, purposes, actor=actor)
        outcome = Request.Outcome.PROVIDED if review.candidates else Request.Outcome.NOTHING_HELD
        closing.close(
            request, outcome, actor=actor, digest=digest, provided=review.included, left_out=review.withheld
        )


def _held(request: Request) -> list[Item]:
    recording.require_open(request)
    if not request.identified_at:
        raise Conflict("Confirm the person's identity first.")
    subject = recording.find_subject(request)
    items = inventory.take(inventory.scope_of(request.tenant_id, subject, None)).items if subject else []
    # The notes of the person's requests are the file of those requests, and this one adds to it.
    filed = (
        Note.objects.filter(about__in=Request.objects.filter(subject=subject).values("id")) if subject else []
    )
    own_file = {note.id for note in filed}
    return [item for item in items if item.id not in own_file]


def _chosen(request: Request) -> dict[str, bool]:
    return dict(AccessItem.objects.filter(request=request).values_list("record", "withheld"))


def _digest(items: list[Item], chosen: dict[str, bool]) -> str:
    return sha256(chain.canonical(sorted((item.id, chosen.get(item.id)) for item in items))).hexdigest()


def _doubt(item: Item, said: Iterable[str | None], own: frozenset[str]) -> str:
    if item.id.startswith(Note.PREFIX):
        return "Written by your staff or an agent. It may be privileged, or about somebody else."
    return others.doubt("\n".join(filter(None, said)), own)
