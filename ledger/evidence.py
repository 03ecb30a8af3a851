"""What leaves the server for an outsider to check: evidence bundles and the ledger export."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby

import msgspec

from ledger import anchors, links, records, sealing, stamps, vault
from ledger.anchor_storage import Shelf
from ledger.errors import Conflict, Refused
from ledger.models.anchors import Anchor
from ledger.models.sealed import Sealed
from ledger.models.tenants import Tenant
from ledger.proofs import merkle
from ledger.proofs.bundles import Contents, Disclosure, build_bundle
from ledger.proofs.entries import Entry
from ledger.proofs.errors import ProofError
from ledger.proofs.tiles import WIDTH, Tree

MAX_PROVED_ENTRIES = 100_000


def bundle(
    tenant_id: int,
    *,
    report: bytes,
    report_position: int,
    files: Mapping[str, bytes],
    positions: Iterable[int] = (),
    disclose: Iterable[Sealed] = (),
) -> bytes:
    """The zip for a report whose SHA-256, in hex, is the `report` of the entry at `report_position`.

    Each row in `disclose` is attached in the clear with its salt, unless it has been erased. Of `positions`,
    the first MAX_PROVED_ENTRIES are proved. The entries come from the anchors, not from the database.
    Call it outside any transaction. It raises `Unavailable` or `Conflict` if the report cannot be anchored.
    """
    disclosures = _disclosures(list(disclose))
    proved = sorted(set(positions))[:MAX_PROVED_ENTRIES]
    wanted = sorted({report_position, *proved, *(item.position for item in disclosures)})
    shelf = Shelf(Tenant.objects.get(id=tenant_id))
    try:
        anchors.publish(tenant_id)
    except Conflict:
        if not anchors.covers(tenant_id, wanted[-1]):
            raise
    key = str(shelf.signer.key)
    if not stamps.earliest(tenant_id, wanted[-1] + 1, key):
        stamps.stamp_latest(tenant_id)
    stamp = stamps.earliest(tenant_id, wanted[-1] + 1, key)
    try:
        checkpoint = shelf.open((stamp or Anchor.objects.get(tenant_id=tenant_id)).checkpoint.encode())
        return build_bundle(
            Contents(report, report_position, files, disclosures),
            _with_proofs(shelf.tree(checkpoint), wanted),
            checkpoint,
            bytes(stamp.response) if stamp else None,
            shelf.signer,
        )
    except ProofError as error:
        raise Conflict(f"The bundle cannot be made: {error}.") from None


def export(tenant_id: int) -> Iterator[bytes]:
    """The chain as the database holds it, in JSON Lines. The last line also carries the signed checkpoint.

    If not all of it can be anchored, all of it is still given, and `mnemosyne verify` says what is unsigned.
    """
    stop, note = links.BEYOND, None
    with suppress(Refused):
        checkpoint = anchors.publish(tenant_id)
        stop, note = checkpoint.size, checkpoint.note.decode()
    note = note or anchors.status(tenant_id).checkpoint or None
    return _lines(tenant_id, min(stop, links.length(tenant_id)), note)


def _lines(tenant_id: int, stop: int, note: str | None) -> Iterator[bytes]:
    query = f"SELECT position, content, ts, prev, hash {links.STRETCH} LIMIT {links.BLOCK}"
    start, encoder = 0, msgspec.json.Encoder()
    while block := links.fetch(query, [tenant_id, start, stop]):
        start = int(block[-1][0]) + 1
        entries = [Entry(*row) for row in block]
        if start == stop:
            entries[-1] = msgspec.structs.replace(entries[-1], checkpoint=note)
        yield encoder.encode_lines(entries)


def _disclosures(rows: list[Sealed]) -> list[Disclosure]:
    payloads = records.open_many(rows, bytes)
    keys = vault.keys(list(payloads))
    return [
        Disclosure(row.written, payloads[row.id], sealing.salt(keys[row.id]))
        for row in rows
        if row.id in keys
    ]


def _with_proofs(tree: Tree, positions: list[int]) -> Iterator[tuple[Entry, list[bytes]]]:
    for index, group in groupby(positions, lambda position: position // WIDTH):
        leaves = tree.bundle(index)
        for position in group:
            entry = Entry.from_leaf(position, leaves[position % WIDTH])
            yield entry, merkle.prove_inclusion(position, tree.size, tree.subtree)
