"""Sealing a report into the ledger, and getting it back only as it was sealed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import Any

import msgspec
from django.db import transaction
from django.utils import timezone

from compliance.models.reports import Report
from ledger import anchors, chain, ids
from ledger.actions import Action
from ledger.actors import OFFICERS, REVIEWERS, Actor
from ledger.errors import Conflict
from ledger.models.entries import Entry
from ledger.models.tenants import Tenant

FORMAT = 1


class ReportBody(msgspec.Struct):
    """Ids, counts, commitments and results. `content` is the part that differs with the `kind`."""

    v: int
    kind: str
    about: str
    reference: str
    tenant: str
    sealed_at: str
    sealed_by: str
    subjects: list[str]
    entries: list[int]
    disclosures: list[str]
    reach: list[str]
    content: dict[str, Any]


@dataclass(frozen=True)
class SealedReport:
    body: ReportBody
    json: bytes
    hash: str
    position: int


def seal(
    kind: str,
    about: str,
    content: msgspec.Struct,
    *,
    reference: str,
    subjects: Iterable[str] = (),
    entries: Iterable[int] = (),
    disclosures: Iterable[str] = (),
    actor: Actor,
) -> SealedReport:
    """Seal the report of the request or review `about`, and anchor it when the transaction commits.

    The bundle proves `entries`, given by position. `disclosures` are ids of sealed records, whose text is
    attached on download for as long as their keys exist. Sealing again makes a newer report, which is then shown.
    """
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        body = ReportBody(
            v=FORMAT,
            kind=kind,
            about=about,
            reference=reference,
            tenant=Tenant.objects.get(id=actor.tenant_id).ref,
            sealed_at=ids.timestamp(timezone.now()),
            sealed_by=actor.id,
            subjects=sorted(set(subjects) - {""}),
            entries=sorted(set(entries)),
            disclosures=sorted(set(disclosures) - {""}),
            reach=anchors.reach(),
            content=msgspec.to_builtins(content, str_keys=True),
        )
        json = chain.canonical(body)
        digest = sha256(json).hexdigest()
        position = chain.append(Action.REPORT_SEALED, about, actor=actor, kind=kind, report=digest)
        Report.objects.create(tenant_id=actor.tenant_id, about=about, position=position, body=json.decode())
        transaction.on_commit(partial(anchors.try_publishing, actor.tenant_id))
    return SealedReport(body, json, digest, position)


def latest(about: str, *, actor: Actor) -> SealedReport | None:
    """The newest report, if there is one. Raises unless it is the one whose hash this server put in the ledger."""
    actor.require(REVIEWERS)
    entries = Entry.objects.filter(tenant_id=actor.tenant_id, target=about).order_by("-position")
    entry = next((entry for entry in entries if entry.action == Action.REPORT_SEALED), None)
    reports = Report.objects.filter(tenant_id=actor.tenant_id, about=about)
    if entry is None:
        return None
    json = b"".join(report.body.encode() for report in reports.filter(position=entry.position))
    digest = sha256(json).hexdigest()
    if not (
        chain.is_authentic(entry) and (entry.data["target"], entry.data.get("report")) == (about, digest)
    ):
        raise Conflict(
            f"The stored report is not the one that ledger entry {entry.position} sealed, so it is not shown. "
            "It was changed or lost. Run a full verification."
        )
    return SealedReport(msgspec.json.decode(json, type=ReportBody), json, digest, entry.position)
