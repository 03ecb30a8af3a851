"""Keeping holds as the chain says: in verification, and when a restore or a repair replays it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ledger import chain
from ledger.findings import Finding, FindingKind
from memory import holds, subjects
from memory.models.holds import Hold


def place_hold(tenant_id: int, said: dict[str, Any], time: datetime) -> None:
    placed = {
        "kind": said["kind"],
        "subject": said["subject"],
        "record": said["covers"],
        "note": said["note"],
    }
    placed |= {"tenant_id": tenant_id, "created": time, "placed_by": said["actor"], "released_at": None}
    Hold.objects.update_or_create(id=said["target"], defaults=placed)
    subjects.touch([said["subject"]])


def release_hold(tenant_id: int, said: dict[str, Any], time: datetime) -> None:
    Hold.objects.filter(id=said["target"]).update(
        released_at=time, released_by=said["actor"], release_note=said["note"]
    )
    subjects.touch([said["subject"]])


def check_holds(tenant_id: int) -> Iterator[Finding]:
    if _lifted(tenant_id):
        with chain.writing(tenant_id):  # one may have been released between the two reads
            lifted = _lifted(tenant_id)
        for subject, _, _ in sorted(lifted):
            yield Finding(FindingKind.RECORD, None, f"A hold on {subject} was lifted with no entry.", subject)


def _lifted(tenant_id: int) -> set[holds.Cover]:
    in_force = Hold.objects.filter(tenant_id=tenant_id, released_at=None)
    return set(holds.LedgerHolds(tenant_id).covers()) - set(in_force.values_list("subject", "record", "note"))
