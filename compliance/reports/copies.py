"""Downloads that took personal text out of the system, where no erasure can follow it."""

from collections.abc import Collection, Iterable, Sequence

import msgspec

from compliance.requests.recording import IDS_PER_ENTRY
from ledger import chain, sql
from ledger.actions import Action
from ledger.actors import Actor
from ledger.models.sealed import Sealed


class Copy(msgspec.Struct):
    """One download. `about` is the review or request, and `format` is json, pdf or bundle."""

    position: int
    ts: str
    actor: str
    about: str
    reference: str
    format: str
    records: list[str]


def record(
    rows: Iterable[Sealed], *, subjects: Sequence[str], about: str, reference: str, format: str, actor: Actor
) -> None:
    """One entry for each subject. A record of no single subject, such as a finding, counts for all of them."""
    owners = {row.id: row.subject for row in rows}
    events = [
        {"target": subject, "about": about, "reference": reference, "format": format, "records": part}
        for subject in sorted({*subjects, *owners.values()} - {""})
        for part in sql.chunks([id for id, owner in owners.items() if owner in (subject, "")], IDS_PER_ENTRY)
    ]
    if events:
        with chain.writing(actor.tenant_id):
            chain.append_many(Action.REPORT_DOWNLOADED, events, actor=actor)


def outside(subject: str, record_ids: Collection[str] | None = None, *, tenant_id: int) -> list[Copy]:
    """The downloads that held any of these records, or with None, anything about the subject. Oldest first.

    It reads only the ledger, so it answers the same after the records were erased. It follows claims.
    """
    downloads: dict[tuple[str, str], Copy] = {}
    for ref in with_claimed(subject, tenant_id):
        for entry in chain.entries_about(tenant_id, ref):
            if entry.action == Action.REPORT_DOWNLOADED:
                copy = msgspec.convert(entry.data | {"position": entry.position, "ts": entry.ts}, Copy)
                first = downloads.setdefault((copy.ts, copy.about), copy)  # a large one takes several entries
                first.records = list(dict.fromkeys([*first.records, *copy.records]))
    wanted = None if record_ids is None else set(record_ids)
    found = [copy for copy in downloads.values() if wanted is None or wanted.intersection(copy.records)]
    return sorted(found, key=lambda copy: copy.position)


def with_claimed(subject: str, tenant_id: int) -> list[str]:
    """Lines that the subject took over were read and copied under the reference that they had then."""
    refs = [subject]
    for ref in refs:
        claims = (entry for entry in chain.entries_about(tenant_id, ref) if entry.action == Action.CLAIMED)
        refs += {entry.data.get("from", ref) for entry in claims} - {*refs, "", None}
    return refs
