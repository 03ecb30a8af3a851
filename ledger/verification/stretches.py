"""Checking one range of a chain, a block at a time, in constant memory. Nothing here writes."""

from collections.abc import Iterator, Sequence

from ledger import links
from ledger.findings import Finding, broken_entry
from ledger.verification import contents, stored

CONTENT, TIME = slice(65, -28), slice(-27, None)  # in a genuine leaf, `prev` and `ts` have fixed lengths


def check_links(tenant_id: int, start: int, stop: int, *, vouched: int) -> Iterator[Finding]:
    """Positions, hashes and links. Only the entries after the `vouched` ones need their seals checked."""
    for found in links.sound_leaves(
        tenant_id, start, stop, links.hash_before(tenant_id, start), vouched=vouched
    ):
        if isinstance(found, Finding):
            yield found


def check_everything(tenant_id: int, start: int, stop: int) -> Iterator[Finding]:
    """Every column of each entry up to the first break, and the records that those entries describe."""
    for first, end in links.blocks(start, stop):
        batches = list(links.sound_leaves(tenant_id, first, end, links.hash_before(tenant_id, first)))
        leaves = [leaf for batch in batches if isinstance(batch, list) for leaf in batch]
        said = [contents.decode(leaf[CONTENT]) for leaf in leaves]
        yield from _check_look_up_columns(tenant_id, first, said)
        yield from stored.check_stretch(tenant_id, first, said, [leaf[TIME].decode() for leaf in leaves])
        if isinstance(batches[-1], Finding):
            yield batches[-1]
            return


def _check_look_up_columns(tenant_id: int, start: int, said: Sequence[contents.Content]) -> Iterator[Finding]:
    query = f"SELECT action, actor, target {links.STRETCH}"
    filed = links.fetch(query, [tenant_id, start, start + len(said)])
    for position, (columns, content) in enumerate(zip(filed, said, strict=False), start):
        if columns != (content.action, content.actor, content.target):
            yield broken_entry(position, "is filed under another action, actor or target than it names")
