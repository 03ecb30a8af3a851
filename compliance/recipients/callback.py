"""Where a recipient confirms. It has no API key: the token in its notice opens this one door."""

import hmac
from typing import Any

from django.http import HttpResponse, JsonResponse
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentRegistry, ResolvedComponent
from rest_framework.request import Request
from rest_framework.views import APIView

from compliance.models.recipients import Notice
from compliance.recipients import delivery, register, telling
from ledger import ids
from ledger.http import problems

TOKEN = "confirm_token"
ID = {"type": "string", "pattern": f"^{ids.PATTERN}$"}
ANSWER = {
    "type": "object",
    "properties": {"id": ID, "state": {"type": "string", "enum": Notice.State.values}},
    "required": ["id", "state"],
}


class ConfirmationSchema(AutoSchema):
    def get_operation(
        self, path: str, path_regex: str, path_prefix: str, method: str, registry: ComponentRegistry
    ) -> dict[str, Any]:
        scheme = {"type": "http", "scheme": "bearer", "description": f"The `{TOKEN}` of one notice."}
        registry.register_on_missing(
            ResolvedComponent(TOKEN, ResolvedComponent.SECURITY_SCHEMA, scheme, TOKEN)
        )
        refused = {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
        return {
            "operationId": "post_notices_id_confirm",
            "tags": ["notices"],
            "summary": "As a recipient, confirm that your copies are erased.",
            "description": f"It takes the notice's `{TOKEN}` in place of an API key, and can be repeated.",
            "parameters": [{"name": "notice_id", "in": "path", "required": True, "schema": ID}],
            "responses": {
                "200": {"description": "OK", "content": {"application/json": {"schema": ANSWER}}},
                "default": {"description": "Refused, with the cause.", "content": refused},
            },
            "security": [{TOKEN: []}],
        }


class Confirmation(APIView):
    authentication_classes = throttle_classes = ()
    http_method_names = ["post"]
    schema = ConfirmationSchema()

    def post(self, request: Request, notice_id: str) -> HttpResponse:
        notice = Notice.objects.filter(id=notice_id).first()
        secret = register.route(notice.recipient).secret if notice else ""
        given = request.headers.get("Authorization", "").encode()
        expected = f"Bearer {delivery.token(notice_id, secret)}".encode()
        if not (notice and secret and hmac.compare_digest(given, expected)):
            detail = f"Send the notice's {TOKEN} as 'Authorization: Bearer TOKEN'."
            return problems.problem(401, detail, headers={"WWW-Authenticate": "Bearer"})
        telling.confirm(notice)
        return JsonResponse({"id": notice.id, "state": notice.state})


confirm = Confirmation.as_view()
