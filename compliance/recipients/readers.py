"""Who has been given a person's memories, by the access log, and so who should be told of an erasure."""

from dataclasses import dataclass

from django.db.models import Count, Max, Min

from compliance.models.recipients import Recipient
from compliance.recipients import register
from compliance.reports import copies
from ledger import tenants
from ledger.actors import Actor
from ledger.models.reads import Read


@dataclass(frozen=True)
class Reader:
    """`reads` counts lines of the access log by kind, such as recall or export."""

    actor: str
    name: str
    reads: dict[str, int]
    first: str
    last: str

    @property
    def took_a_copy(self) -> bool:
        """An officer who looks at a page takes nothing away. A program that reads can keep what it read."""
        return self.actor.startswith("key_") or "export" in self.reads


@dataclass(frozen=True)
class Suggestions:
    reasons: dict[Recipient, str]
    unregistered: list[Reader]


def of(subject: str, *, actor: Actor) -> list[Reader]:
    """Most recent first. The log outlives the subject, so this holds after an erasure too."""
    if not subject:
        return []
    log = Read.objects.filter(
        subject__in=copies.with_claimed(subject, actor.tenant_id), tenant_id=actor.tenant_id
    )
    rows = list(
        log.exclude(records="")
        .values("actor", "kind")
        .annotate(times=Count("id"), first=Min("ts"), last=Max("ts"))
    )
    readers = []
    for id, name in tenants.actor_names({row["actor"] for row in rows}).items():
        own = [row for row in rows if row["actor"] == id]
        reads = {row["kind"]: row["times"] for row in own}
        readers.append(Reader(id, name, reads, min(r["first"] for r in own), max(r["last"] for r in own)))
    return sorted(readers, key=lambda reader: reader.last, reverse=True)


def suggest(subject: str, *, actor: Actor) -> Suggestions:
    copied = {reader.actor: reader for reader in of(subject, actor=actor) if reader.took_a_copy}
    reasons, accounted = {}, set()
    for recipient in register.listed(actor=actor).filter(active=True):
        if own := [copied[key.id] for key in recipient.keys.all() if key.id in copied]:
            verb = "Exported" if any("export" in reader.reads for reader in own) else "Read"
            reasons[recipient] = f"{verb} this person's memories"
            accounted |= {reader.actor for reader in own}
        elif recipient.always:
            reasons[recipient] = "Is told of every erasure"
    return Suggestions(reasons, [reader for id, reader in copied.items() if id not in accounted])
