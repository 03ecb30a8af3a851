"""The one door to every page: who may enter, and what a refusal looks like."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.contrib.auth.views import redirect_to_login
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect

from ledger.actors import OFFICERS, REVIEWERS, Role
from ledger.errors import Forbidden, NotFound, Refused
from ledger.models.tenants import User

View = TypeVar("View", bound=Callable[..., HttpResponseBase])

BOTH = ("GET", "POST")
HEADINGS = {403: "You may not do this", 404: "Not found", 503: "Not available just now"}


@dataclass(frozen=True)
class Page:
    view: Callable[..., HttpResponseBase]
    roles: frozenset[Role]
    methods: Sequence[str]
    reads_only: bool

    def roles_for(self, method: str | None) -> frozenset[Role]:
        return self.roles if method == "GET" or self.reads_only else self.roles & OFFICERS

    def __call__(self, request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if isinstance(user := request.user, User):
            with timezone.override(user.tenant.time_zone):
                response = self._answer(request, user, arguments)
        else:
            response = redirect_to_login(_page_to_return_to(request))
        if isinstance(response, HttpResponseRedirect) and "HX-Request" in request.headers:
            response = HttpResponseClientRedirect(response.url)
        return response

    def _answer(self, request: HttpRequest, user: User, arguments: dict[str, Any]) -> HttpResponseBase:
        if request.method not in self.methods:
            response = problem(request, 405, "This address works only from the page that offers it.")
            response["Allow"] = ", ".join(self.methods)
            return response
        try:
            user.actor.require(self.roles_for(request.method))
            return self.view(request, user.actor, **arguments)
        except Refused as refusal:
            return problem(request, refusal.status, refusal.detail)


registered: list[URLPattern] = []


def page(
    route: str,
    *,
    name: str,
    roles: frozenset[Role] = REVIEWERS,
    methods: Sequence[str] = ("GET",),
    reads_only: bool = False,
) -> Callable[[View], View]:
    """Serve `view(request, actor, **path)` to signed-in users who have one of `roles`.

    An auditor can POST only to a page that is `reads_only`, such as a search whose words must stay out of URLs.
    """

    def register(view: View) -> View:
        registered.append(path(route, Page(view, roles, methods, reads_only), name=name))
        return view

    return register


@contextmanager
def form_errors(form: BaseForm) -> Iterator[None]:
    """Put a service's refusal on the form, at its field if the form has it, and carry on after the block."""
    try:
        yield
    except (Forbidden, NotFound) as refusal:
        if refusal.field not in form.fields:
            raise
        form.add_error(refusal.field, refusal.detail)
    except Refused as refusal:
        form.add_error(refusal.field if refusal.field in form.fields else None, refusal.detail)


def problem(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    context = {"heading": HEADINGS.get(status, "This cannot be done"), "detail": detail}
    return render(request, "problem.html", context, status=status)


def never_stored(
    pages: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    """Middleware, so that the sign-in pages and their secrets stay out of the browser's cache too."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        add_never_cache_headers(response := pages(request))
        return response

    return respond


def abilities(request: HttpRequest) -> dict[str, bool]:
    """A context processor, for hiding what the guard would refuse."""
    return {"can_change": isinstance(user := getattr(request, "user", None), User) and user.role in OFFICERS}


def _page_to_return_to(request: HttpRequest) -> str:
    """The page that the person was looking at, which for a fragment or a POST is not the address asked for."""
    shown = request.headers.get("HX-Current-URL")
    if not shown and request.method != "GET":
        shown = request.headers.get("Referer", "/")
    if not shown:
        return request.get_full_path()
    return urlsplit(shown)._replace(scheme="", netloc="").geturl()
