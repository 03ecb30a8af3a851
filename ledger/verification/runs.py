"""Starting, running and recording a verification."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

import msgspec
from django.db.models import QuerySet
from django.utils import timezone

from ledger import alarms, ids, jobs, links
from ledger.actors import Actor
from ledger.anchor_storage import Shelf
from ledger.errors import Unavailable
from ledger.findings import Finding, FindingKind, broken_entry, damaged_anchors, most_telling
from ledger.models.calls import Job
from ledger.models.entries import Entry
from ledger.models.tenants import Tenant
from ledger.models.verification import Verification
from ledger.proofs.checkpoints import Checkpoint
from ledger.proofs.errors import ProofError
from ledger.proofs.tiles import Tree
from ledger.recovery import replay
from ledger.verification import accounts, anchored, stored, workers

Mode = Verification.Mode
JOB = "verify"
ROUTINE_RUNS_KEPT = timedelta(days=7)

# Small checks of a whole tenant, made in every run that covers records. Higher apps add theirs.
tenant_checks: list[Callable[[int], Iterable[Finding]]] = [stored.check_strays, accounts.check_accounts]
# What those checks cannot cover, in sentences.
tenant_omissions: list[Callable[[int], Iterable[str]]] = []


class VerificationResult(msgspec.Struct):
    """`valid` speaks only of what was covered. `record` is the id of the record at fault, if it is one."""

    id: str
    valid: bool
    total: int
    first_broken_at: int | None
    reason: str | None
    record: str | None
    mode: str
    checked_from: int
    anchored: int
    not_covered: list[str]
    findings: list[Finding]
    finished: datetime | None


@dataclass
class _Witness:
    """What the anchor storage says. `size` is the most entries known to have been anchored."""

    size: int = 0
    checkpoint: Checkpoint | None = None
    tree: Tree | None = None
    findings: list[Finding] = field(default_factory=list)


def start(mode: str, *, records: bool = True, actor: Actor) -> Job:
    """Verify on the workers. The job's answer is a `VerificationResult`."""
    return jobs.start(JOB, actor=actor, mode=mode, records=records)


@jobs.kind(JOB)
def _work(job: Job, actor: Actor, mode: str, records: bool) -> VerificationResult:
    return result(verify(mode, records=records, actor=actor, report=partial(jobs.report_progress, job)))


def verify(
    mode: str, *, records: bool = True, actor: Actor, report: workers.Progress = lambda done, total: None
) -> Verification:
    """Verify now, record the run, and raise the alarm for what it finds. It appends nothing to the chain."""
    tenant = Tenant.objects.get(id=actor.tenant_id)
    witness = _consult_anchors(tenant)  # before the chain, which can then only be longer
    stop = links.length(tenant.pk)
    previous = history(tenant.pk).filter(records=True).first() if mode == Mode.INCREMENTAL else None
    run = Verification.objects.create(
        id=ids.new_id("ver"),
        tenant=tenant,
        actor=actor.id,
        mode=mode,
        records=records,
        start=min(previous.stop, stop) if previous else 0,
        stop=stop,
        checkpoint=witness.checkpoint.note.decode() if witness.checkpoint else "",
        anchored=witness.tree.size if witness.tree else 0,
    )
    outcomes = workers.check_all(run, report)
    # Damage that the last run found is looked at again, so that it is not followed by a clean result.
    known = {found["position"] for found in previous.findings} if previous else set()
    outcomes += [workers.check(run, at, at + 1) for at in known if at is not None and at < run.start]
    findings = [found for outcome in outcomes for found in outcome.findings]
    findings += _check_ends(tenant, run, witness, findings)
    if records:
        findings += [found for check in tenant_checks for found in check(tenant.pk)]
    if any(finding.kind == FindingKind.OLD_KEY for finding in findings):
        replay.destroy_erased_keys_again(tenant.pk)
    run.not_covered = _not_covered(run, witness, any(outcome.copies_skipped for outcome in outcomes))
    _conclude(run, most_telling(findings))
    return run


def history(tenant_id: int) -> QuerySet[Verification]:
    """The finished runs, newest first."""
    return Verification.objects.filter(tenant_id=tenant_id, finished__isnull=False).order_by("-finished")


def result(run: Verification) -> VerificationResult:
    findings = msgspec.convert(run.findings, list[Finding])
    return VerificationResult(
        id=run.id,
        valid=bool(run.valid),
        total=run.total,
        first_broken_at=run.first_broken_at,
        reason=run.reason or None,
        record=(findings[0].record or None) if findings else None,
        mode=run.mode,
        checked_from=run.start,
        anchored=run.anchored,
        not_covered=run.not_covered,
        findings=findings,
        finished=run.finished,
    )


def start_for_all(mode: str) -> None:
    """What beat asks for. An incremental run is left out while the tenant has any other run going."""
    going = Job.objects.filter(kind=JOB, state__in=[Job.State.WAITING, Job.State.RUNNING])
    busy = going if mode == Mode.INCREMENTAL else going.filter(arguments__mode=mode)
    for tenant_id in list(
        Tenant.objects.exclude(id__in=busy.values("tenant_id")).values_list("id", flat=True)
    ):
        start(mode, actor=Actor.system(tenant_id))


def forget_routine_runs() -> None:
    old = Verification.objects.filter(started__lt=timezone.now() - ROUTINE_RUNS_KEPT)
    (old.filter(mode=Mode.INCREMENTAL, valid=True) | old.filter(finished=None)).delete()


def check_at_start() -> None:
    """Before serving: if older database files were copied back, what was erased since must stay erased."""
    for tenant in Tenant.objects.all():
        witness = _consult_anchors(tenant)
        findings = _compare(tenant, witness, links.length(tenant.pk))
        alarms.sound(tenant.pk, most_telling(findings))


def _consult_anchors(tenant: Tenant) -> _Witness:
    shelf = Shelf(tenant)
    remembered = anchored.remembered(tenant, shelf)
    witness = _Witness(remembered.size if remembered else 0)
    try:
        checkpoint = shelf.checkpoint()
        if remembered and (checkpoint.size if checkpoint else 0) < remembered.size:
            witness.findings.append(anchored.lost_checkpoint(remembered))
        if checkpoint:
            witness.size = max(witness.size, checkpoint.size)
            witness.tree, witness.checkpoint = shelf.tree(checkpoint), checkpoint
            if remembered and not witness.findings:
                anchored.check_extends(checkpoint, witness.tree, remembered)
    except ProofError as error:
        witness.findings.append(damaged_anchors(error))
    except Unavailable:
        pass  # an outage is no evidence of tampering; the result says what went unchecked
    return witness


def _compare(tenant: Tenant, witness: _Witness, sound: int) -> list[Finding]:
    """The first `sound` entries against the anchors. Where they part, the anchored erasures still apply."""
    findings = list(witness.findings)
    try:
        if tree := witness.tree:
            if difference := anchored.first_difference(tenant, tree, sound):
                findings.append(difference)
            if anchored.quick_departure(tenant, tree):
                replay.enforce_anchored_erasures(
                    tenant.pk, tree, (difference.position or 0) if difference else sound
                )
    except ProofError as error:
        findings.append(damaged_anchors(error))
    except Unavailable:
        witness.tree = None
    return [*findings, anchored.cut(sound, witness.size)] if sound < witness.size else findings


def _check_ends(tenant: Tenant, run: Verification, witness: _Witness, found: list[Finding]) -> list[Finding]:
    """What no range can see: whether the chain as a whole is the anchored one, all of it and nothing else."""
    breaks = [finding.position or 0 for finding in found if finding.kind == FindingKind.CHAIN]
    findings = _compare(tenant, witness, min([run.stop, *breaks]))
    if foreign := anchored.foreign(tenant):
        findings.append(foreign)
    entries = Entry.objects.filter(tenant=tenant)
    outside = entries.filter(position__lt=0).exists() or entries.filter(position__gte=links.BEYOND).exists()
    if outside and not breaks and not findings:
        findings.append(broken_entry(0, "is not the first: a row was inserted outside the chain's positions"))
    return findings


def _not_covered(run: Verification, witness: _Witness, copies_skipped: bool) -> list[str]:
    gaps = {
        f"The first {run.start} entries and their records were not read again. A full run reads them.": run.start,
        "The stored records, the access log and the entries' look-up columns were not checked.": not run.records,
        "The seals of the anchored entries were not checked again: the checkpoint vouches for them.": (
            not run.records and run.anchored > run.start
        ),
        "The chain was not compared with its anchors: they are out of reach, or there are none yet.": not witness.tree,
        "The anchor storage's own copy of the entries could not all be read.": copies_skipped,
        f"The entries from {run.anchored} on are not anchored yet.": witness.tree and run.anchored < run.stop,
    }
    omitted = [sentence for each in tenant_omissions if run.records for sentence in each(run.tenant_id)]
    return [*(sentence for sentence, applies in gaps.items() if applies), *omitted]


def _conclude(run: Verification, findings: list[Finding]) -> None:
    run.valid, run.total, run.finished = not findings, run.stop, timezone.now()
    run.findings = msgspec.to_builtins(findings)
    if findings:
        run.first_broken_at, run.reason = findings[0].position, findings[0].reason
        if findings[0].kind == FindingKind.CHAIN:
            run.not_covered.append("What follows the broken entry was not all checked.")
        if findings[0].kind == FindingKind.CHAIN and run.mode == Mode.FULL:
            run.total = Entry.objects.filter(tenant_id=run.tenant_id).count()
    # A broken entry makes the rows after it look wrong too, and one alarm should stand for one event.
    alarms.sound(
        run.tenant_id, findings[:1] if findings and findings[0].kind == FindingKind.CHAIN else findings
    )
    if run.valid and run.records and run.mode == Mode.FULL:
        alarms.clear_explained(run.tenant_id)
    run.save()
