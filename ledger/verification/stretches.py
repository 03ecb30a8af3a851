"""Checking one range of a chain, a block at a time, in constant memory. Nothing here writes."""

from collections.abc import Iterator, Sequence

from ledger import links
from ledger.findings import Finding, broken_entry
from ledger.verification import contents, stored


def check_links(tenant_id: int, start: int, stop: int, *, vouched: int) -> Iterator[Finding]:
    """Positions, hashes and links. Only the entries after the `vouched` ones need their seals checked."""
    for found in links.sound_leaves(
        tenant_id, start, stop, links.hash_before(tenant_id, start), vouched=vouched
    ):
        if isinstance(found, Finding):
            yield found


def check_everything(tenant_id: int, start: int, stop: int) -> Iterator[Finding]:
    """Every column of each entry up to the first break, and the records that those entries describe."""
    prev = links.hash_before(tenant_id, start)
    for first, end in links.blocks(start, stop):
        block = links.rows(tenant_id, first, end)
        leaves, broken = links.walk(tenant_id, block, first, end, prev)
        sound = block[: len(leaves)]
        said = [contents.decode(row[1]) for row in sound]
        yield from _check_look_up_columns(sound, said)
        yield from stored.check_stretch(tenant_id, first, said, [row[2] for row in sound])
        if broken:
            yield broken
            return
        prev = block[-1][4]


def _check_look_up_columns(block: Sequence[links.Row], said: Sequence[contents.Content]) -> Iterator[Finding]:
    for row, content in zip(block, said, strict=True):
        if row[6:] != (content.action, content.actor, content.target):
            yield broken_entry(row[0], "is filed under another action, actor or target than it names")
