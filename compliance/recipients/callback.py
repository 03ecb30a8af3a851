"""Where a recipient confirms. It has no API key: the token in its notice opens this one door."""

import hmac

from django.http import HttpRequest, HttpResponse, JsonResponse

from compliance.models.recipients import Notice
from compliance.recipients import delivery, register, telling
from ledger.http.problems import problem


def confirm(request: HttpRequest, notice_id: str) -> HttpResponse:
    if request.method != "POST":
        return problem(405, "Confirm with a POST.", headers={"Allow": "POST"})
    notice = Notice.objects.filter(id=notice_id).first()
    secret = register.route(notice.recipient).secret if notice else ""
    given = request.headers.get("Authorization", "").encode()
    expected = f"Bearer {delivery.token(notice_id, secret)}".encode()
    if not (notice and secret and hmac.compare_digest(given, expected)):
        detail = "Send the notice's confirm_token as 'Authorization: Bearer TOKEN'."
        return problem(401, detail, headers={"WWW-Authenticate": "Bearer"})
    telling.confirm(notice)
    return JsonResponse({"id": notice.id, "state": notice.state})
