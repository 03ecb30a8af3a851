"""Who is calling, and how often."""

import time
from collections import Counter
from typing import Any

from django.conf import settings
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from ledger import apikeys
from ledger.actors import Actor


class BearerKey(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send an API key in the header `Authorization: Bearer KEY`.")
        if secret.isprintable() and (actor := apikeys.holder_of(secret.strip())):
            return None, actor
        raise AuthenticationFailed("This API key is unknown or revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class CallsPerMinute(BaseThrottle):
    """Counts in each web process. DRF's own throttle rewrites a list of all recent calls on every call."""

    minute = 0
    calls: Counter[str] = Counter()

    def allow_request(self, request: Request, view: Any) -> bool:
        if (minute := int(time.time() // 60)) != CallsPerMinute.minute:
            CallsPerMinute.minute = minute
            self.calls.clear()
        actor: Any = request.auth
        self.calls[actor.id] += 1
        return bool(self.calls[actor.id] <= settings.CALLS_PER_MINUTE)

    def wait(self) -> float:
        return 60 - time.time() % 60


class AnyAccept(BaseContentNegotiation):
    """Each route has one media type, so the Accept header decides nothing."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type
