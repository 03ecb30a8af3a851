"""Entries in plain words, for people to read. Any column may have been tampered with, so none is trusted."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from ledger import ids, links, tenants
from ledger.actions import Action
from ledger.anchor_storage import Shelf
from ledger.errors import Unavailable
from ledger.models.entries import Entry
from ledger.models.tenants import Tenant
from ledger.proofs.entries import Entry as Anchored
from ledger.proofs.errors import ProofError

PAGE = 50
FEW = 900
LABELS = dict(Action.choices)
HASHED = ("position", "content", "ts", "prev", "hash")


@dataclass
class ReadableEntry:
    """What an entry says is read from its hashed content, never from the look-up columns."""

    position: int
    content: str
    ts: str
    prev: str
    hash: str
    who: str = ""

    def __post_init__(self) -> None:
        self.facts: dict[str, Any] = {}
        self.time: datetime | None = None
        with suppress(msgspec.DecodeError, TypeError):
            self.facts = msgspec.json.decode(self.content, type=dict[str, Any])
        with suppress(ValueError, TypeError):
            moment = datetime.fromisoformat(self.ts)
            self.time = moment if moment.tzinfo and 1 < moment.year < 9999 else None
        action = str(self.facts.get("action", "Unreadable entry"))
        self.what = LABELS.get(action, action)
        self.actor, self.target = str(self.facts.get("actor", "")), str(self.facts.get("target", ""))


def search(
    tenant_id: int,
    *,
    columns: dict[str, str],
    since: datetime | None = None,
    until: datetime | None = None,
    before: int | None = None,
) -> tuple[list[ReadableEntry], int | None]:
    """A page of entries, newest first, and the `before` of the next page. `columns` are matched exactly.

    A time stands for the position of the first entry written from then on, so that one index serves the page.
    """
    start = _position_at(tenant_id, since) if since else 0
    stop = min(
        _position_at(tenant_id, until) if until else links.BEYOND, links.BEYOND if before is None else before
    )
    found = _read(tenant_id, start, stop, PAGE + 1, **columns)
    return found[:PAGE], found[PAGE - 1].position if len(found) > PAGE else None


@dataclass(frozen=True)
class Scene:
    """An entry among its neighbours, beside the anchors' copy of it. None stands for one that is missing."""

    position: int
    neighbours: dict[int, ReadableEntry | None]
    original: ReadableEntry | None

    @property
    def entry(self) -> ReadableEntry | None:
        return self.neighbours[self.position]

    @property
    def differs(self) -> bool:
        return self.original is not None and self.original != self.entry

    @property
    def changes(self) -> list[tuple[str, object, object]]:
        """Each part that differs: its name, its anchored value and its value now."""
        if not (self.original and self.entry):
            return []
        then, now = (_parts(entry) for entry in (self.original, self.entry))
        return [
            (name, then.get(name), now.get(name))
            for name in sorted(then | now)
            if then.get(name) != now.get(name)
        ]


def scene(tenant_id: int, position: int) -> Scene:
    return Scene(position, _around(tenant_id, position), _as_anchored(tenant_id, position))


def _around(tenant_id: int, position: int, reach: int = 2) -> dict[int, ReadableEntry | None]:
    start, stop = max(position - reach, 0), min(position + reach + 1, links.length(tenant_id))
    found = {entry.position: entry for entry in _read(tenant_id, start, stop, PAGE)}
    return {at: found.get(at) for at in sorted({*range(start, stop), position})}


def _as_anchored(tenant_id: int, position: int) -> ReadableEntry | None:
    """The anchor storage's copy of an entry, if it has one that its signed checkpoint vouches for."""
    shelf = Shelf(Tenant.objects.get(id=tenant_id))
    with suppress(ProofError, Unavailable):
        if (checkpoint := shelf.checkpoint()) and position < checkpoint.size:
            leaf = next(shelf.tree(checkpoint).leaves(position, position + 1))
            entry = Anchored.from_leaf(position, leaf)
            return _named([ReadableEntry(*(getattr(entry, field) for field in HASHED))])[0]
    return None


def _parts(entry: ReadableEntry) -> dict[str, Any]:
    parts: dict[str, Any] = entry.facts | {"time": entry.ts, "hash before": entry.prev}
    if isinstance(parts.get("record"), dict):
        parts |= parts.pop("record")
    return parts


def _position_at(tenant_id: int, moment: datetime) -> int:
    later = Entry.objects.filter(tenant_id=tenant_id, ts__gte=ids.timestamp(moment)).order_by(
        "ts", "position"
    )
    return next(iter(later.values_list("position", flat=True)[:1]), links.BEYOND)


def _read(tenant_id: int, start: int, stop: int, limit: int, **columns: str) -> list[ReadableEntry]:
    stretch = Entry.objects.filter(tenant_id=tenant_id, position__gte=start, position__lt=stop)
    rows = stretch.filter(**columns)
    if len(columns) > 1:
        # No index holds two of them, and the database may walk the one that matches a million entries.
        matches = (
            stretch.filter(**{name: value}).values_list("position", flat=True)[:FEW]
            for name, value in columns.items()
        )
        rarest = min(map(list, matches), key=len)
        if not rarest:
            return []
        if len(rarest) < FEW:
            rows = Entry.objects.filter(tenant_id=tenant_id, position__in=rarest, **columns)
    query = rows.order_by("-position").values_list(*HASHED)[:limit].query
    return _named([ReadableEntry(*row) for row in links.fetch(*query.sql_with_params())])


def _named(entries: list[ReadableEntry]) -> list[ReadableEntry]:
    names = tenants.actor_names(entry.actor for entry in entries)
    for entry in entries:
        entry.who = names[entry.actor]
    return entries
