"""One mail a day to each officer with something due. It holds references and dates, and names nobody."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.mail import send_mail
from django.utils import timezone

from compliance.desk import agenda, handling, kept, queue
from compliance.letters import wording
from compliance.models.desk import Reminder
from compliance.models.requests import Request
from ledger.actors import Actor, Role
from ledger.models.tenants import Tenant, User

FROM_HOUR = 7
MOST_LINES = 50
ACKNOWLEDGEMENT_NOTICE = timedelta(days=3)
log = logging.getLogger(__name__)


class Duty(NamedTuple):
    day: date
    request: Request
    what: str


def send_all() -> None:
    for tenant in Tenant.objects.all():
        now = timezone.localtime(timezone=ZoneInfo(tenant.time_zone))
        if now.hour >= FROM_HOUR:
            _remind(tenant, now.date())


def _remind(tenant: Tenant, today: date) -> None:
    staff = list(handling.assignable(tenant.pk))
    done = set(Reminder.objects.filter(user__in=staff, day__gte=today).values_list("user", flat=True))
    if not (pending := [user for user in staff if user.pk not in done]):
        return
    duties = defaultdict(list)
    for duty in sorted(_duties(tenant, today), key=lambda duty: (duty.day, duty.request.number)):
        for user in _responsible(duty, staff, today):
            duties[user].append(duty)
    for user in pending:
        try:
            if duties[user]:
                _send(user, duties[user], today)
        except OSError:
            log.exception("The reminder for %s could not be sent. The next turn tries again.", user.ref)
        else:
            Reminder.objects.update_or_create(user=user, defaults={"day": today})


def _duties(tenant: Tenant, today: date) -> Iterator[Duty]:
    system = Actor.system(tenant.pk)
    for request in queue.of(system).filter(queue.OPEN | queue.UNANSWERED, due_on__lte=today + queue.SOON):
        yield Duty(request.due_on, request, "answer" if request.is_open else "send the reply")
    for request, day in agenda.unacknowledged(actor=system):
        if day <= today + ACKNOWLEDGEMENT_NOTICE:
            yield Duty(day, request, "acknowledge")
    for due in kept.due(tenant.pk, today):
        yield Duty(due.since, due.request, "review what was kept")


def _responsible(duty: Duty, staff: list[User], today: date) -> set[User]:
    """The assignee, or everyone if there is none who can still act. Admins hear of what is overdue."""
    owners = {user for user in staff if user.pk == duty.request.assignee_id} or set(staff)
    return owners | {user for user in staff if user.role == Role.ADMIN and duty.day < today}


def _send(user: User, duties: list[Duty], today: date) -> None:
    lines = [
        f"- {request.reference}: {what} by {wording.day(day)} ({queue.urgency((day - today).days).lower()})\n"
        f"  {settings.SITE_URL}{request.get_absolute_url()}"
        for day, request, what in duties[:MOST_LINES]
    ]
    if len(duties) > MOST_LINES:
        lines.append(f"- and {len(duties) - MOST_LINES:,} more")
    overdue = sum(duty.day < today for duty in duties)
    subject = f"Mnemosyne: {overdue:,} overdue, {len(duties) - overdue:,} due soon"
    body = "\n".join(["These need you:", "", *lines, "", f"Today's overview: {settings.SITE_URL}/"])
    send_mail(subject, body, None, [user.email])
