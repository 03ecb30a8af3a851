"""What came of a run, and so which outcome the request has."""

from collections import Counter
from datetime import date
from enum import StrEnum

import msgspec
from django.db.models import Exists, OuterRef, QuerySet

from compliance.erasure import probes, progress
from compliance.erasure.probes import ProbeReading, ProbeResult
from compliance.models.erasures import PlanItem
from compliance.models.requests import Request
from ledger.actions import Action
from ledger.models.entries import Entry, Tombstone
from memory.decisions.catalogue import Trained
from memory.models.memories import Memory
from memory.place import Certainty, Item

Chosen = PlanItem.Choice


class Cause(StrEnum):
    """Why a request is only partly erased."""

    LEAK = "leak"
    KEPT = "kept"
    HELD = "held"
    INCONCLUSIVE = "inconclusive"
    NOT_SEARCHED = "not_searched"


CAUSES = {
    Cause.LEAK: "Something that may state the fact is still stored.",
    Cause.KEPT: "Something was kept under an exception.",
    Cause.HELD: "A hold keeps something from being erased.",
    Cause.INCONCLUSIVE: "The compare check was inconclusive.",
    Cause.NOT_SEARCHED: "Another erasure took this request's concept, so nothing could be searched for.",
}


class KeptItem(msgspec.Struct):
    place: str
    id: str
    ground: str
    review_on: date | None
    decided_by: str


class ErasureResults(msgspec.Struct):
    """Ids, counts and findings. `erased` is by place, and `late` counts those written after the approval."""

    outcome: str
    causes: list[Cause]
    verified_forgotten: bool
    erased: dict[str, list[str]]
    late: int
    leaks: list[Item]
    kept: list[KeptItem]
    held: list[Item]
    judged_unrelated: list[str]
    mentions: list[str]
    id_stays: bool
    retrained: list[Trained]
    compare: ProbeResult
    probes: list[ProbeReading]

    @property
    def counts(self) -> Counter[str]:
        return Counter({place: len(ids) for place, ids in self.erased.items()})


def is_known(request: Request) -> bool:
    return "residue" in progress.finished(request)


def of(request: Request) -> ErasureResults:
    """Once the residue check has run. It reads what the run recorded, so the answer does not change later."""
    steps = {name: step.result for name, step in progress.finished(request).items()}
    rows = list(request.items.order_by("id"))
    staying = [row for row in rows if not row.erased]
    kept = [row for row in staying if row.is_kept]
    explained = {row.record for row in kept}
    left = [
        item for item in msgspec.convert(steps["residue"]["left"], list[Item]) if item.id not in explained
    ]
    # The person's id is needed for as long as anything else of theirs stays.
    id_stays = any(item.id == request.subject for item in left) or request.subject in explained
    if kept or len(left) > 1:
        left = [item for item in left if item.id != request.subject]
    held = [item for item in left if item.held]
    leaks = [item for item in left if not item.held]

    readings = msgspec.convert(steps["compare"]["probes"], list[ProbeReading])
    compare = probes.overall(readings)
    applies = {
        Cause.LEAK: leaks or compare == ProbeResult.FAILED,
        Cause.KEPT: kept,
        Cause.HELD: held,
        Cause.INCONCLUSIVE: compare == ProbeResult.INCONCLUSIVE,
        Cause.NOT_SEARCHED: not steps["residue"]["covered"],
    }
    causes = [cause for cause, is_so in applies.items() if is_so]
    erased: dict[str, list[str]] = {}
    for row in rows:
        if row.erased:
            erased.setdefault(row.place, []).append(row.record)
    anything = erased or any(row.goes for row in rows)
    outcome = (
        Request.Outcome.PARTLY_ERASED
        if causes
        else Request.Outcome.ERASED
        if anything
        else Request.Outcome.NOTHING_HELD
    )
    others = [row for row in staying if row.record not in explained and row.choice not in PlanItem.GOING]
    return ErasureResults(
        outcome=outcome.value,
        causes=causes,
        verified_forgotten=set(causes) <= {Cause.INCONCLUSIVE},
        erased=erased,
        late=sum(row.late and row.erased and row.place != "mentions" for row in rows),
        leaks=leaks,
        kept=[KeptItem(row.place, row.record, row.ground, row.review_on, row.decided_by) for row in kept],
        held=held,
        judged_unrelated=[
            row.record
            for row in others
            if row.choice == Chosen.UNRELATED and row.certainty != Certainty.MENTION
        ],
        mentions=[row.record for row in others if row.certainty == Certainty.MENTION],
        id_stays=id_stays,
        retrained=msgspec.convert(steps["models"]["retrained"], list[Trained]),
        compare=compare,
        probes=readings,
    )


def is_covered_without_search(request: Request) -> bool:
    """For a request that could not search: whether nothing can be held all the same.

    That is so if the person is not recorded, or if the erasure that took the concept verified that the fact
    was gone and no line has been written since.
    """
    if not request.subject or Tombstone.objects.filter(id=request.subject).exists():
        return True
    taken = Tombstone.objects.filter(id=request.concept).first()
    if taken is None:
        return False
    checks = Entry.objects.filter(
        tenant_id=request.tenant_id, action=Action.FORGET_CHECKED, position__gt=taken.position
    )
    check = next(
        (
            entry
            for entry in checks.order_by("position").iterator()
            if entry.data["subject"] == request.subject
        ),
        None,
    )
    if check is None or not check.data["verified"] or check.data["remains"]:
        return False
    return not Memory.objects.filter(subject=request.subject, written__gt=check.position).exists()


def kept_for_review(tenant_id: int, day: date) -> QuerySet[PlanItem]:
    """Kept items that are still stored and due for review, unless a later request has kept them anew."""
    kept = PlanItem.objects.filter(choice=Chosen.KEEP, request__outcome=Request.Outcome.PARTLY_ERASED)
    return kept.filter(
        ~Exists(Tombstone.objects.filter(id=OuterRef("record"))),
        ~Exists(kept.filter(review_on__gt=day, record=OuterRef("record"))),
        request__tenant_id=tenant_id,
        review_on__lte=day,
    ).order_by("review_on")
