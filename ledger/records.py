"""Creating, opening and changing sealed records, each change with its entry."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
from cryptography.exceptions import InvalidTag
from django.apps import apps
from django.db import connections, models
from django.utils import timezone

from ledger import chain, ids, sealing, sql, vault
from ledger.actions import Action
from ledger.actors import Actor
from ledger.errors import Conflict, NotFound
from ledger.models.entries import Tombstone
from ledger.models.sealed import Sealed

T = TypeVar("T")
S = TypeVar("S", bound=Sealed)
M = TypeVar("M", bound=models.Model)

BASE_COLUMNS = ("id", "tenant_id", "subject", "written", "position", "created", "sealed")
PLAIN_FIELDS = (
    models.CharField,
    models.TextField,
    models.IntegerField,
    models.FloatField,
    models.BinaryField,
)


class Draft(msgspec.Struct):
    """A record to be. `payload` is sealed, as JSON unless it is bytes; `details` goes into its entry."""

    payload: Any
    subject: str = ""
    columns: dict[str, Any] = {}
    details: dict[str, Any] = {}
    id: str = ""


@cache
def sealed_models() -> dict[str, type[Sealed]]:
    """By the prefix of their ids."""
    return {model.PREFIX: model for model in apps.get_models() if issubclass(model, Sealed)}


class _Layout:
    """How a model's rows are written."""

    def __init__(self, model: type[Sealed]) -> None:
        self.table = model._meta.db_table
        self.own = [field for field in model._meta.concrete_fields if field.attname not in BASE_COLUMNS]
        self.columns = (*BASE_COLUMNS, *(field.attname for field in self.own))
        self.adapted = [field for field in self.own if not isinstance(field, PLAIN_FIELDS)]


_layout = cache(_Layout)


def create_many(model: type[Sealed], drafts: Sequence[Draft], *, actor: Actor) -> list[str]:
    """Seal, chain and store the drafts, all or none, and return their ids."""
    if not drafts:
        return []
    fresh = ids.new_ids(model.PREFIX, len(drafts))
    names = [draft.id or name for draft, name in zip(drafts, fresh, strict=True)]
    with chain.writing(actor.tenant_id):
        # An id that the caller chose can have its key already: made ahead, or left by a crash or a restore.
        keys = vault.keys([draft.id for draft in drafts if draft.id])
        needed = {name: draft.subject for name, draft in zip(names, drafts, strict=True) if name not in keys}
        made = vault.draw_keys(needed)
        entries, rows = _sealed(model, names, drafts, keys | made, chain.head(actor.tenant_id), actor)
        with vault.storing(actor.tenant_id, needed, made):
            chain.insert(entries)
            sql.insert(_layout(model).table, _layout(model).columns, rows)
    return names


def create_after(
    head: chain.Head, model: type[Sealed], draft: Draft, key: bytes, *, first: sql.Step, actor: Actor
) -> chain.Head | None:
    """Outside any transaction: store one draft whose key is in the vault, and return the new head.

    None means that it was not stored: `first` changed no row, the head has moved, or the tenant is locked.
    """
    [entry], [row] = _sealed(model, [draft.id], [draft], {draft.id: key}, head, actor)
    storing = sql.Step(sql.inserting(_layout(model).table, _layout(model).columns), row)
    done = sql.cascade([first, chain.appending(entry), storing], lock=actor.tenant_id)
    return (entry.position + 1, entry.hash) if done else None


def _sealed(
    model: type[Sealed],
    names: Sequence[str],
    drafts: Sequence[Draft],
    keys: dict[str, bytes],
    head: chain.Head,
    actor: Actor,
) -> tuple[list[chain.Row], list[tuple[Any, ...]]]:
    """The entries and the rows of these drafts, if they follow that head."""
    connection, layout, now = connections[sql.MAIN], _layout(model), timezone.now()
    created = connection.ops.adapt_datetimefield_value(now)
    defaults = {field.attname: field.get_default() for field in layout.own}
    events, rows = [], []
    for position, (name, draft) in enumerate(zip(names, drafts, strict=True), head[0]):
        key = keys[name]
        plain = draft.payload if isinstance(draft.payload, bytes) else msgspec.json.encode(draft.payload)
        columns = defaults | draft.columns
        record = {fact: columns[fact] for fact in model.FACTS if columns[fact] != ""}
        record["commitment"] = sealing.commit(key, plain)
        if draft.subject:
            record["subject"] = draft.subject
        events.append({**draft.details, "target": name, "record": record})
        for field in layout.adapted:
            columns[field.attname] = field.get_db_prep_save(columns[field.attname], connection)
        sealed = sealing.seal(key, name, plain)
        rows.append(
            (name, actor.tenant_id, draft.subject, position, position, created, sealed, *columns.values())
        )
    return chain.linked(head, model.CREATED, events, actor=actor, now=now), rows


def create(model: type[S], draft: Draft, *, actor: Actor) -> S:
    with chain.writing(actor.tenant_id):
        return model._default_manager.get(id=create_many(model, [draft], actor=actor)[0])


def update(row: Sealed, action: Action, changes: dict[str, Any], *, actor: Actor, **details: Any) -> int:
    """Change some of a record's facts, and return the position of the entry that says so.

    The other facts are carried over from the chain, not from the row, so that an edit made behind
    our back is not given a genuine entry.
    """
    with chain.writing(actor.tenant_id):
        about = reversed(chain.entries_about(actor.tenant_id, row.id))
        last = next((entry for entry in about if chain.is_authentic(entry) and "record" in entry.data), None)
        if last is None or last.data["target"] != row.id:
            raise Conflict("The ledger has no genuine entry for this record. Run a full verification.")
        record = {fact: value for fact, value in (last.data["record"] | changes).items() if value != ""}
        position = chain.append(action, row.id, actor=actor, record=record, **details)
        if not type(row)._default_manager.filter(id=row.id).update(position=position, **changes):
            raise NotFound("This record has just been erased.")
    for column, value in (changes | {"position": position}).items():
        setattr(row, column, value)
    return position


def get(model: type[M], id: str, *, actor: Actor) -> M:
    """A row of the actor's tenant. Another tenant's row looks the same as one that never was."""
    if row := model._default_manager.filter(tenant_id=actor.tenant_id, id=id).first():
        return row
    if Tombstone.objects.filter(tenant_id=actor.tenant_id, id=id).exists():
        raise NotFound(f"This {model._meta.verbose_name} was erased.")
    raise NotFound(f"There is no such {model._meta.verbose_name}.")


def open_many(rows: Iterable[Sealed], as_type: type[T]) -> dict[str, T]:
    """The payloads by id, in the order given. A row whose key is destroyed is left out."""
    return open_sealed([(row.id, bytes(row.sealed)) for row in rows], as_type)


def open_one(row: Sealed, as_type: type[T]) -> T | None:
    return open_many([row], as_type).get(row.id)


def open_sealed(rows: Sequence[tuple[str, bytes]], as_type: type[T]) -> dict[str, T]:
    """`open_many` for (id, sealed) pairs.

    A row that was tampered with is left out too, so that it cannot block reading or erasing the others.
    Verification reports it.
    """
    keys = vault.keys([id for id, _ in rows])
    decode: Any = bytes if as_type is bytes else msgspec.json.Decoder(as_type).decode
    opened = {}
    for id, sealed in rows:
        if id in keys:
            try:
                opened[id] = decode(sealing.unseal(keys[id], id, sealed))
            except (InvalidTag, ValueError, TypeError):
                continue
    return opened
