"""What entries say, as far as verification and recovery need to know."""

from collections.abc import Sequence
from typing import Any

import msgspec

from ledger import links, sql
from ledger.actions import TOMBSTONES, Action

ENDINGS = TOMBSTONES | {Action.RECORD_LOST}


class Content(msgspec.Struct, gc=False):
    """`record` holds the commitment and facts that the target's row must have from this entry on."""

    action: str
    actor: str
    target: str
    record: Any = None
    subject: Any = ""
    digest: Any = None


decode = msgspec.json.Decoder(Content).decode


def last_words(tenant_id: int, targets: Sequence[str]) -> dict[str, tuple[int, Content]]:
    """For each target, the last entry that changed, erased or gave up its row, with its position.

    Whether that entry is genuine is for the check of its own stretch to say.
    """
    found: dict[str, tuple[int, Content]] = {}
    for part in sql.chunks(targets):
        marks = ", ".join(["%s"] * len(part))
        query = f"SELECT position, content FROM ledger_entry WHERE tenant_id = %s AND target IN ({marks})"
        for position, text in links.fetch(query, [tenant_id, *part]):
            try:
                content = decode(text)
                later = content.target not in found or position > found[content.target][0]
            except (msgspec.DecodeError, TypeError, ValueError):
                continue
            if later and (content.record or content.action in ENDINGS):
                found[content.target] = position, content
    return found
