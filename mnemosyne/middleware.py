"""API calls carry a key, so they skip the pages' sessions, cookies and CSRF checks."""

from collections.abc import Callable
from functools import lru_cache

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import Resolver404, resolve

from ledger.http.problems import problem

View = Callable[[HttpRequest], HttpResponseBase]
MACHINE_PATHS = ("/v1/", "/healthz", "/metrics")


def api_first(pages: View) -> View:
    route = lru_cache(maxsize=256)(resolve)  # Django tries each pattern in turn

    def respond(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(MACHINE_PATHS):
            return pages(request)
        try:
            match = route(request.path_info)
        except Resolver404:
            return problem(404, "There is no such route, or no such id. Routes have no trailing slash.")
        response: HttpResponseBase = match.func(request, **match.kwargs)
        response["Cache-Control"] = "no-store"
        response["X-Content-Type-Options"] = "nosniff"
        return response

    return respond
