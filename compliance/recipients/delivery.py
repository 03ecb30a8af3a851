"""Sending notices as Standard Webhooks. The payload names the person, so it is built for each attempt."""

import hmac
from datetime import timedelta
from http import HTTPStatus

import msgspec
from django.conf import settings
from django.utils import timezone

from compliance.models.recipients import Notice
from compliance.recipients import register, telling, transport
from compliance.recipients.register import Route
from ledger import chain, ids, jobs
from ledger.actions import Action
from ledger.actors import Actor

State = Notice.State

# The waits between attempts, about three days in all.
BACK_OFF = [timedelta(seconds=5), timedelta(minutes=5), timedelta(minutes=30)] + [
    timedelta(hours=hours) for hours in (2, 5, 10, 14, 20, 24)
]
# After this long, an attempt whose message or worker was lost is made again.
LEASE = timedelta(seconds=60)


def send_due() -> None:
    now = timezone.now()
    due = Notice.objects.filter(state=State.SENDING, next_attempt__lte=now)
    for notice_id, attempts in list(due.values_list("id", "attempts")):
        if due.filter(id=notice_id).update(next_attempt=now + LEASE):
            jobs.send(attempt, notice_id, attempts)


@jobs.task("jobs")
def attempt(notice_id: str, attempts: int) -> None:
    ours = Notice.objects.filter(id=notice_id, state=State.SENDING, attempts=attempts)
    if (notice := ours.first()) is None:
        return
    system, route = Actor.system(notice.tenant_id), register.route(notice.recipient)
    message = telling.message(notice, actor=system)
    status, trouble = _send(notice, route, message) if route.address and message else (None, "")
    with chain.writing(notice.tenant_id):
        if (notice := ours.first()) is None:
            return
        notice.attempts, notice.trouble = attempts + 1, trouble
        if not trouble and status:
            notice.delivered_at = timezone.now()
            telling.move(notice, State.DELIVERED, Action.RECIPIENT_TOLD, actor=system, status=status)
        elif not trouble:
            telling.move(notice, State.MANUAL, Action.RECIPIENT_CHANGED, actor=system)
        elif attempts >= len(BACK_OFF) or status == HTTPStatus.GONE:
            telling.move(notice, State.FAILED, Action.RECIPIENT_CHANGED, actor=system, attempts=attempts + 1)
        else:
            notice.next_attempt = timezone.now() + BACK_OFF[attempts]
            notice.save()


def token(notice_id: str, secret: str) -> str:
    """Lets the holder confirm this one notice, until the recipient's secret is replaced."""
    return hmac.digest(secret.encode(), f"confirm|{notice_id}".encode(), "sha256").hex()


def _send(notice: Notice, route: Route, message: telling.Message) -> tuple[int | None, str]:
    from standardwebhooks import Webhook  # slow to import

    body, now = _payload(notice, route, message), timezone.now()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Mnemosyne",
        "webhook-id": notice.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(route.secret).sign(notice.id, now, body.decode()),
    }
    try:
        status = transport.post(route.address, body, headers)
    except transport.Undelivered as error:
        return None, str(error)
    if status // 100 == 2:
        return status, ""
    return status, f"It answered {status}." + (" Redirects are not followed." if status // 100 == 3 else "")


def _payload(notice: Notice, route: Route, message: telling.Message) -> bytes:
    data = {
        "request": notice.request.reference,
        "subject": message.subject,
        "scope": "subject" if message.whole else "memories",
        "memory_ids": message.memory_ids,
        "confirm_url": f"{settings.SITE_URL}/v1/notices/{notice.id}/confirm",
        "confirm_token": token(notice.id, route.secret),
    }
    return msgspec.json.encode(
        {"type": "erasure.requested", "timestamp": ids.timestamp(message.erased_at), "data": data}
    )
