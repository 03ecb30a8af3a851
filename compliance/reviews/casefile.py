"""What a review has found so far, which is what sealing it puts into its report."""

import msgspec

from compliance.models.reviews import Review
from compliance.provenance import dossiers
from compliance.provenance.dossiers import Dossier, Use
from compliance.reviews import reviewing
from ledger import chain, ids
from ledger.actors import Actor
from ledger.models.entries import Entry
from ledger.models.reads import Read
from ledger.models.verification import Verification


class Remark(msgspec.Struct):
    """The summary or a finding. Its text is the note `id`."""

    id: str
    kind: str
    position: int
    ts: str
    actor: str


class LedgerCheck(msgspec.Struct):
    valid: bool
    total: int
    first_broken_at: int | None
    reason: str
    mode: str
    finished: str
    not_covered: list[str]

    @classmethod
    def of(cls, run: Verification) -> "LedgerCheck":
        finished = ids.timestamp(run.finished or run.started)
        return cls(
            bool(run.valid), run.total, run.first_broken_at, run.reason, run.mode, finished, run.not_covered
        )


class Casefile(msgspec.Struct):
    opened_at: str
    opened_by: str
    recall: Use | None
    remarks: list[Remark]
    memories: list[Dossier]
    verification: LedgerCheck | None

    @property
    def findings(self) -> list[Remark]:
        return [remark for remark in self.remarks if remark.kind == reviewing.FINDING]

    def records(self) -> list[str]:
        held = [id for dossier in self.memories for id in dossier.records()]
        return list(dict.fromkeys([*(remark.id for remark in self.remarks), *held]))


def gather(review: Review, verification: Verification | None, *, actor: Actor) -> Casefile:
    memory_ids = review.memory_ids
    nodes = dossiers.TRACE_NODES // len(memory_ids)
    read = Read.objects.filter(id=review.read).first() if review.read else None
    kinds = dict(reviewing.notes_of(review).values_list("written", "kind"))
    written = Entry.objects.filter(tenant_id=actor.tenant_id, position__in=list(kinds)).order_by("position")
    return Casefile(
        opened_at=ids.timestamp(review.created),
        opened_by=review.opened_by,
        recall=Use.of(read) if read else None,
        remarks=[
            Remark(each.target, kinds[each.position], each.position, each.ts, each.actor) for each in written
        ],
        memories=[dossiers.gather(id, nodes=nodes, actor=actor) for id in memory_ids],
        verification=LedgerCheck.of(verification) if verification else None,
    )


def positions(review: Review, casefile: Casefile) -> list[int]:
    """The entries that the evidence bundle proves."""
    own = [entry.position for entry in chain.entries_about(review.tenant_id, review.id)]
    events = [event.position for dossier in casefile.memories for event in dossier.events]
    return [*own, *events, *(remark.position for remark in casefile.remarks)]
