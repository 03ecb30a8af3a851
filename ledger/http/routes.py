"""Turns a typed function into a DRF view. Its annotations both check the request and make the schema."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

import msgspec
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path, register_converter
from django.urls.converters import StringConverter
from rest_framework.request import Request
from rest_framework.views import APIView

from ledger import chain, ids, jobs, limits
from ledger.actors import WRITERS, Actor, Role
from ledger.http import bodies, idempotency
from ledger.http.idempotency import Outcome
from ledger.models.calls import Job

Handler = TypeVar("Handler", bound=Callable[..., Any])
PATIENCE_SECONDS = 20


class IdConverter(StringConverter):
    regex = ids.PATTERN


register_converter(IdConverter, "id")


class Progress(msgspec.Struct):
    job: str
    state: str
    done: int
    total: int


@dataclass(frozen=True)
class Endpoint:
    handler: Callable[..., Any]
    hints: dict[str, Any]
    roles: frozenset[Role]
    writes: bool
    slow: bool
    answers: Any

    def respond(self, request: Request, **arguments: Any) -> HttpResponseBase:
        actor: Any = request.auth
        actor.require(self.roles)
        raw = b""
        if body_type := self.hints.get("body"):
            raw = bodies.read(
                request._request, limits.UPLOAD_BYTES if body_type is bytes else limits.BODY_BYTES
            )
            arguments["body"] = raw if body_type is bytes else bodies.decode(raw, body_type)
        if query_type := self.hints.get("query"):
            arguments["query"] = bodies.convert(request.query_params.dict(), query_type)
        if "request" in self.hints:
            arguments["request"] = request._request
        key = request.META.get("HTTP_IDEMPOTENCY_KEY", "")
        if "idempotency_key" in self.hints:
            arguments["idempotency_key"] = key

        if self.writes and key:
            with nullcontext() if self.slow else chain.writing(actor.tenant_id):
                outcome = idempotency.once(
                    lambda: _outcome(self.handler(actor, **arguments)),
                    actor=actor,
                    key=key,
                    path=request.get_full_path(),
                    request=raw,
                )
        elif isinstance(result := self.handler(actor, **arguments), HttpResponseBase):
            return result
        else:
            outcome = _outcome(result)
        if outcome.job:
            return job_response(jobs.wait(Job(id=outcome.job), PATIENCE_SECONDS), actor)
        return _json(outcome.body)


endpoints: dict[str, dict[str, Endpoint]] = {}


def endpoint(
    method: str,
    route: str,
    *,
    roles: frozenset[Role] = WRITERS,
    writes: bool | None = None,
    slow: bool = False,
    answers: Any = None,
) -> Callable[[Handler], Handler]:
    """Serve `handler(actor, [body], [query], [request], [idempotency_key], **path)` at /v1/`route`.

    It returns a struct, a Job or a Django response; for the last two, `answers` gives the schema the
    job's answer type or the media type. A POST `writes` unless it says otherwise, and then honours
    Idempotency-Key, in one transaction with the write unless it is too `slow` to hold the tenant's lock.
    """

    def register(handler: Handler) -> Handler:
        hints = get_type_hints(handler, include_extras=True)
        changes = method != "GET" if writes is None else writes
        found = Endpoint(handler, hints, roles, changes, slow, answers or hints["return"])
        endpoints.setdefault(route, {})[method.lower()] = found
        return handler

    return register


def job_response(job: Job, actor: Actor) -> HttpResponse:
    if job.finished:
        return _json(msgspec.json.encode(jobs.answer(job, actor=actor)))
    progress = msgspec.json.encode(Progress(job.id, job.state, job.done, job.total))
    return _json(progress, 202, Location=f"/v1/jobs/{job.id}")


def urlpatterns() -> list[URLPattern]:
    return [path(f"v1/{route}", _view(methods)) for route, methods in endpoints.items()]


def _view(methods: dict[str, Endpoint]) -> Callable[..., HttpResponseBase]:
    handlers = {method: found.respond for method, found in methods.items()}
    view: Any = type(
        "Route", (APIView,), {"endpoints": methods, "http_method_names": list(methods), **handlers}
    )
    return view.as_view()


def _outcome(result: Any) -> Outcome:
    return Outcome(job=result.id) if isinstance(result, Job) else Outcome(msgspec.json.encode(result))


def _json(body: bytes, status: int = 200, **headers: str) -> HttpResponse:
    return HttpResponse(body, "application/json", status, headers=headers)
