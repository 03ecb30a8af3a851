"""Rebuilding a chain from its anchors and from the unanchored entries that this server wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import connections
from django.utils import timezone

from ledger import chain, ids, links, records, sql, triggers
from ledger.actions import Action
from ledger.models.entries import Tombstone
from ledger.models.reads import Read
from ledger.proofs.entries import Entry
from ledger.proofs.hashing import entry_hash
from ledger.proofs.tiles import Tree
from ledger.verification import anchored
from ledger.verification.contents import decode

DROP_TRIGGER = {
    "sqlite": "DROP TRIGGER IF EXISTS ledger_entry_no_delete",
    "postgresql": "DROP TRIGGER IF EXISTS ledger_entry_append_only ON ledger_entry",
}


@dataclass
class Mending:
    """`first_changed` is the lowest position whose row was written or replaced."""

    first_changed: int | None = None
    restored: int = 0
    moved: int = 0
    discarded: int = 0
    displaced: list[links.Row] = field(default_factory=list, repr=False)

    def note(self, position: int) -> None:
        self.first_changed = position if self.first_changed is None else self.first_changed


def relink(tenant_id: int, tree: Tree) -> Mending:
    """Inside `chain.writing`. Nothing that was signed changes its place."""
    mending = Mending()
    with connections[sql.MAIN].cursor() as cursor:  # others never see this: it is put back before the commit
        cursor.execute(DROP_TRIGGER[connections[sql.MAIN].vendor])
    mending.discarded = _delete(tenant_id, "position IS NULL OR position < 0 OR position >= %s", links.BEYOND)
    for start, stop in links.blocks(0, tree.size):
        _restore(tenant_id, start, list(tree.leaves(start, stop)), mending)
    _rejoin_tail(tenant_id, tree.size, anchored.last_hash(tree), mending)
    triggers.install(connections[sql.MAIN])
    return mending


def _restore(tenant_id: int, start: int, leaves: Sequence[bytes], mending: Mending) -> None:
    stop, mac = start + len(leaves), chain.authenticator(tenant_id)
    entries = [Entry.from_leaf(position, leaf) for position, leaf in enumerate(leaves, start)]
    right = [_row(entry.position, entry.content, entry.ts, entry.prev, mac) for entry in entries]
    found = links.rows(tenant_id, start, stop)
    if found == right:
        return
    missing, hashes = set(right).difference(found), {entry.hash for entry in entries}
    mending.note(min((row[0] for row in missing), default=start))
    mending.restored += len(missing)
    for row in sorted(set(found).difference(right), key=lambda row: row[0]):
        if _is_genuine(row, mac) and entry_hash(row[3], row[1], row[2]) not in hashes:
            mending.displaced.append(row)  # written after the chain was cut, at a place already signed
        else:
            mending.discarded += 1
    _delete(tenant_id, "position >= %s AND position < %s", start, stop)
    _insert(tenant_id, right)


def _rejoin_tail(tenant_id: int, start: int, prev: str, mending: Mending) -> None:
    """A damaged entry among genuine ones is voided in place, so that the others keep their positions."""
    mac = chain.authenticator(tenant_id)
    found = links.rows(tenant_id, start, links.BEYOND)
    genuine = {row[0]: row for row in found if _is_genuine(row, mac)}
    places = range(start, max(genuine, default=start - 1) + 1)
    # After an entry forged far beyond the end, the server wrote on from there. That gap is closed, not filled.
    slots = [
        genuine.get(position) for position in (places if len(places) < len(found) + links.BLOCK else genuine)
    ]
    right, moves = [], []
    for position, old in enumerate([*mending.displaced, *slots], start):
        content, ts = old[1:3] if old else (_voided(), ids.timestamp(timezone.now()))
        right.append(_row(position, content, ts, prev, mac))
        prev = right[-1][4]
        if old and old[0] != position:
            moves.append((right[-1], old[0]))
    if found == right:
        return
    mending.note(start)
    mending.discarded += len(found) - len(genuine)
    mending.moved = len(moves)
    _delete(tenant_id, "position >= %s", start)
    _insert(tenant_id, right)
    for row, old_position in reversed(moves):
        _repoint(tenant_id, row, old_position)


def _repoint(tenant_id: int, entry: links.Row, old: int) -> None:
    new, action, target = entry[0], entry[6], entry[8]
    Tombstone.objects.filter(id=target, position=old).update(position=new)
    if action == Action.READS_SEALED:
        Read.objects.filter(tenant_id=tenant_id, sealed_in=old).update(sealed_in=new)
    if model := records.sealed_models().get(target.partition("_")[0]):
        for column in ("position", "written"):
            model._default_manager.filter(id=target, **{column: old}).update(**{column: new})


def _voided() -> str:
    said = {"v": chain.FORMAT, "action": Action.ENTRY_VOIDED.value, "actor": "system", "target": ""}
    return chain.canonical(said).decode()


def _is_genuine(row: links.Row, mac: chain.Authenticator) -> bool:
    position, content, ts, prev, _, stored_mac, *_ = row
    return mac(position, entry_hash(prev, content, ts)) == stored_mac


def _row(position: int, content: str, ts: str, prev: str, mac: chain.Authenticator) -> links.Row:
    hash, said = entry_hash(prev, content, ts), decode(content)
    return position, content, ts, prev, hash, mac(position, hash), said.action, said.actor, said.target


def _insert(tenant_id: int, rows: Sequence[links.Row]) -> None:
    chain.insert([chain.Row(tenant_id, *row) for row in rows])


def _delete(tenant_id: int, condition: str, *bounds: Any) -> int:
    with connections[sql.MAIN].cursor() as cursor:
        cursor.execute(
            f"DELETE FROM ledger_entry WHERE tenant_id = %s AND ({condition})", [tenant_id, *bounds]
        )
        return int(cursor.rowcount)
