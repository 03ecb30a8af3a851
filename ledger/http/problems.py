"""Errors as RFC 9457 problem documents."""

import logging
from http import HTTPStatus
from typing import Any

import msgspec
from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpResponse
from rest_framework.exceptions import APIException

from ledger.errors import Refused

MEDIA_TYPE = "application/problem+json"
log = logging.getLogger(__name__)


class Problem(msgspec.Struct, omit_defaults=True):
    type: str
    title: str
    status: int
    detail: str
    field: str | None = None
    errors: list[Any] | None = None


def problem(
    status: int, detail: str, field: str | None = None, headers: Any = None, errors: Any = None
) -> HttpResponse:
    document = Problem("about:blank", HTTPStatus(status).phrase, status, detail, field, errors)
    return HttpResponse(msgspec.json.encode(document), MEDIA_TYPE, status, headers=headers)


def from_exception(error: Exception, context: object = None) -> HttpResponse:
    if isinstance(error, Refused):
        return problem(error.status, error.detail, error.field, errors=getattr(error, "errors", None))
    if isinstance(error, APIException):
        headers = {"WWW-Authenticate": "Bearer"} if error.status_code == 401 else {}
        if wait := getattr(error, "wait", None):
            headers["Retry-After"] = str(wait)
        return problem(error.status_code, str(error.detail), headers=headers)
    if isinstance(error, RequestDataTooBig):
        return problem(413, "The request's body is over the limit.")
    log.error("A request failed", exc_info=error)
    if isinstance(error, OperationalError | InterfaceError | OSError):
        if any(sign in str(error) for sign in ("disk is full", "No space left")):
            return problem(507, "The server's disk is full. Repeat the call once there is space.")
        return problem(503, "The server's storage is busy or out of reach. Repeat the call shortly.")
    return problem(500, "The server failed. Its log has the details.")
