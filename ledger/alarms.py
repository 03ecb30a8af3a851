"""Alarms: raised by a finding, mailed to the admins, and open until someone records what happened."""

import logging
from collections.abc import Sequence
from hashlib import sha256

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.utils import timezone

from ledger import chain, ids, jobs, notes, records
from ledger.actions import Action
from ledger.actors import OFFICERS, Actor, Role
from ledger.findings import MAX_FINDINGS, Finding, FindingKind
from ledger.models.tenants import Tenant, User
from ledger.models.verification import Alarm

log = logging.getLogger(__name__)


def open_alarms(tenant_id: int) -> QuerySet[Alarm]:
    """Oldest first."""
    return Alarm.objects.filter(tenant_id=tenant_id, explained=None).order_by("id")


def sound(tenant_id: int, findings: Sequence[Finding]) -> None:
    """Raise an alarm for each finding that has none. It appends no entry, since the chain is in doubt."""
    for finding in findings:
        # Anchoring and verification may word the same broken entry differently.
        about = "" if finding.kind == FindingKind.CHAIN else finding.reason
        fingerprint = sha256(f"{finding.kind}|{finding.position}|{about}".encode()).hexdigest()
        facts = {"kind": finding.kind, "position": finding.position, "record": finding.record}
        alarm, is_new = Alarm.objects.get_or_create(
            tenant_id=tenant_id,
            fingerprint=fingerprint,
            cleared=False,
            defaults={"id": ids.new_id("alm"), "reason": finding.reason, **facts},
        )
        if alarm.explained and not _explained_in_chain(alarm):
            is_new = bool(Alarm.objects.filter(id=alarm.id).update(explained=None, mailed=False))
        if is_new:
            log.error("Ledger alarm for tenant %s: %s", tenant_id, finding.reason)
            jobs.send(mail_admins)


def explain(alarm_id: str, explanation: str, *, actor: Actor) -> Alarm:
    """Record what happened, which closes the alarm. It mends nothing: verification still reports the damage."""
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        alarm = records.get(Alarm, alarm_id, actor=actor)
        if alarm.explained is None:
            alarm.note = notes.add(explanation, about=alarm.id, kind="explanation", subject="", actor=actor)
            alarm.explained, alarm.explained_by = timezone.now(), actor.id
            alarm.save(update_fields=["note", "explained", "explained_by"])
            facts = {"kind": alarm.kind, "broken_at": alarm.position, "note": alarm.note}
            chain.append(Action.ALARM_EXPLAINED, alarm.id, actor=actor, **facts)
    return alarm


def clear_explained(tenant_id: int) -> None:
    """After a full run has found all intact, the same finding would be a new event."""
    Alarm.objects.filter(tenant_id=tenant_id, cleared=False).exclude(explained=None).update(cleared=True)


@jobs.task("upkeep")
def mail_admins() -> None:
    """One mail for each tenant's new alarms. If it cannot be sent, the next turn tries again."""
    unmailed = Alarm.objects.filter(mailed=False)
    for tenant in Tenant.objects.filter(id__in=unmailed.values("tenant_id")):
        news = dict(unmailed.filter(tenant=tenant).order_by("id").values_list("id", "reason"))
        admins = User.objects.filter(tenant=tenant, role=Role.ADMIN, is_active=True)
        addresses = {*admins.values_list("email", flat=True), *(address for _, address in settings.ADMINS)}
        reasons = "\n".join(f"- {reason}" for reason in list(news.values())[:MAX_FINDINGS])
        body = (
            f"The record of {tenant.name} failed a check:\n\n{reasons}\n\n"
            "The alarm stays on every officer's page until someone records what happened."
        )
        send_mail("Mnemosyne: the ledger failed a check", body, None, sorted(addresses))
        Alarm.objects.filter(id__in=news).update(mailed=True)


def _explained_in_chain(alarm: Alarm) -> bool:
    """Closing an alarm in the database alone must not silence it."""
    genuine = chain.genuine_about(alarm.tenant_id, alarm.id)
    return any(entry.data["action"] == Action.ALARM_EXPLAINED for entry in genuine)
