"""Making the stored rows say what the chain says."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any

import msgspec
from django.db import transaction

from ledger import chain, links, records, refiling, sql, tombstones, vault
from ledger.actions import TOMBSTONES, Action
from ledger.actors import Actor
from ledger.models.entries import Tombstone
from ledger.models.reads import Read
from ledger.models.tenants import Tenant
from ledger.proofs.entries import Entry
from ledger.proofs.tiles import Tree
from ledger.verification import accounts
from ledger.verification.contents import Content, decode, last_words

Replayer = Callable[[int, dict[str, Any], datetime], object]

# For state that is not a sealed record. Each is called with (tenant id, content, time) for every entry with
# its action, in the chain's order, and must be safe to repeat.
replayers: dict[str, Replayer] = {
    Action.SETTINGS_CHANGED: lambda tenant_id, said, time: Tenant.objects.filter(id=tenant_id).update(
        **said["settings"]
    )
}
# Called with the references of subjects whose rows were changed here.
on_subjects_changed: list[Callable[[Sequence[str]], None]] = []


def replay(start: int, *, actor: Actor) -> int:
    """Inside `chain.writing`, on a sound chain: apply the entries from `start` on.

    A row that is gone cannot be made again, since the chain holds no text. It gets an entry that says it
    was lost, and keeps its key. Returns how many were lost.
    """
    tenant_id, lost = actor.tenant_id, 0
    for first, end in links.blocks(start, links.length(tenant_id)):
        block = links.rows(tenant_id, first, end)
        said = {row[0]: decode(row[1]) for row in block}
        _erase(tenant_id, said)
        if gone := [*_restate(tenant_id, said), *_lost_reads(tenant_id, said)]:
            events = [{"target": said[position].target, "last_entry": position} for position in gone]
            chain.append_many(Action.RECORD_LOST, events, actor=actor)
            lost += len(gone)
        for position, content, ts, *_ in block:
            if replayer := replayers.get(said[position].action):
                replayer(tenant_id, msgspec.json.decode(content), datetime.fromisoformat(ts))
    for account, corrections in accounts.strayed(tenant_id):
        type(account).objects.filter(pk=account.pk).update(**corrections)
    transaction.on_commit(partial(tombstones.destroy_keys, tenant_id))
    return lost


def enforce_anchored_erasures(tenant_id: int, tree: Tree, start: int) -> None:
    """Carry out the tombstones that the anchors hold from `start` on, although the chain has lost them.

    An erased subject's other keys wait for a replay: their records may have been claimed by another subject.
    """
    for first, end in links.blocks(start, tree.size):
        leaves = enumerate(tree.leaves(first, end), first)
        said = {position: decode(Entry.from_leaf(position, leaf).content) for position, leaf in leaves}
        with chain.writing(tenant_id):
            due = _erase(tenant_id, said)
        if due:
            vault.destroy(due)


def destroy_erased_keys_again(tenant_id: int) -> None:
    """For when an older vault was put back."""
    Tombstone.objects.filter(tenant_id=tenant_id).update(key_destroyed=False)
    tombstones.destroy_keys(tenant_id)


def _erase(tenant_id: int, said: dict[int, Content]) -> list[str]:
    """Bury what the tombstones name. Returns the ids that had a row, a key or no tombstone's row."""
    ordered = {each.target: position for position, each in said.items() if each.action in TOMBSTONES}
    done = {id for (id,) in sql.fetch_in("SELECT id FROM ledger_tombstone WHERE id IN ({})", list(ordered))}
    done -= vault.keys(list(done)).keys()
    buried = set()
    for prefix, model in records.sealed_models().items():
        if rows := tombstones.stored(tenant_id, model, [id for id in ordered if id.startswith(prefix)]):
            _changed({row.subject for row in rows})
            tombstones.bury(tenant_id, model, {ordered[row.id]: row for row in rows})
            buried |= {row.id for row in rows}
    rowless = [id for id in ordered if id not in done and id not in buried]
    sql.execute_in("DELETE FROM ledger_tombstone WHERE id IN ({})", rowless)
    Tombstone.objects.bulk_create(
        Tombstone(id, tenant_id, said[ordered[id]].subject, ordered[id]) for id in rowless
    )
    return [*buried, *rowless]


def _restate(tenant_id: int, said: dict[int, Content]) -> Iterator[int]:
    """Give each row the facts of its last entry. Yields the positions of last entries whose row is gone."""
    words = last_words(tenant_id, list({each.target for each in said.values() if each.record}))
    by_prefix: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for id, (position, last) in words.items():
        if last.record and position in said:
            by_prefix[id.partition("_")[0]][id] = position
    for prefix, positions in by_prefix.items():
        model = records.sealed_models()[prefix]
        names = ("subject", *model.FACTS)
        rows = model._default_manager.filter(id__in=positions).values("id", "tenant_id", "position", *names)
        for row in list(rows):
            id, position = row["id"], positions[row["id"]]
            right = {name: said[position].record.get(name, "") for name in names}
            right |= {"id": id, "tenant_id": tenant_id, "position": position}
            if row != right:
                _changed({row["subject"], right["subject"]})
                if row["subject"] != right["subject"]:
                    if right["subject"] and not _is_stored(tenant_id, right["subject"]):
                        # Claimed by a subject that is lost. Kept, it would be beyond the reach of an erasure.
                        model._default_manager.filter(id=id).delete()
                        continue
                    refiling.file_keys([id], right["subject"])
                model._default_manager.filter(id=id).update(**right)
            del positions[id]
        yield from positions.values()


def _is_stored(tenant_id: int, id: str) -> bool:
    return bool(tombstones.stored(tenant_id, tombstones.model_of(id), [id]))


def _lost_reads(tenant_id: int, said: dict[int, Content]) -> list[int]:
    return [
        position
        for position, each in said.items()
        if each.action == Action.READS_SEALED
        and not Read.objects.filter(tenant_id=tenant_id, sealed_in=position).exists()
        and not last_words(tenant_id, [each.target])
    ]


def _changed(subjects: set[str]) -> None:
    for hook in on_subjects_changed:
        hook(list(subjects))
