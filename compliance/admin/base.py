"""The admin site, and the rules that hold for every table in it."""

from collections.abc import Callable
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver
from django.utils import timezone

from compliance.pages.guards import problem
from ledger.actors import Actor, Role
from ledger.errors import Refused
from ledger.models.tenants import User


def signed_in(request: HttpRequest) -> User:
    return cast(User, request.user)


def acting_in(request: HttpRequest, tenant_id: int) -> Actor:
    """The admin as an actor in a tenant that `get_queryset` or the form has already let them reach."""
    return Actor(signed_in(request).ref, tenant_id, Role.ADMIN)


class Site(admin.AdminSite):
    """Signing in and out, and passwords, are django-allauth's alone."""

    site_header = site_title = "Mnemosyne admin"
    index_title = "Administration"
    enable_nav_sidebar = False
    final_catch_all_view = False

    def __init__(self) -> None:
        super().__init__()
        self.disable_action("delete_selected")

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        checked = super().admin_view(view, cacheable)

        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            if not self.has_permission(request):
                return problem(request, 403, "The admin is for users with the admin role.")
            timezone.activate(signed_in(request).tenant.time_zone)
            try:
                response: HttpResponseBase = checked(request, *args, **kwargs)
                return response.render() if hasattr(response, "render") else response
            finally:
                timezone.deactivate()

        return guarded

    def get_urls(self) -> list[URLPattern | URLResolver]:
        unused = {
            "login",
            "logout",
            "password_change",
            "password_change_done",
            "autocomplete",
            "view_on_site",
        }
        return [url for url in super().get_urls() if getattr(url, "name", None) not in unused]


site = Site()


class TenantRows(admin.ModelAdmin):  # type: ignore[type-arg]
    """Rows of the admin's own tenant, which cannot be deleted. The ledger takes the place of Django's log."""

    show_facets = admin.ShowFacets.NEVER
    lookups: tuple[str, ...] = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(tenant_id=signed_in(request).tenant_id)

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        """Django would redirect, and copy whatever the address held into a flash message."""
        if not object_id.isprintable() or (row := super().get_object(request, object_id, from_field)) is None:
            raise Http404
        return row

    def lookup_allowed(self, lookup: str, value: Any, request: HttpRequest | None = None) -> bool:
        """Django would filter on any column named in the address, a password's hash included."""
        return lookup in self.lookups

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def log_addition(self, *args: Any, **kwargs: Any) -> Any:
        pass

    log_change = log_addition

    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if url.name and not url.name.endswith("_history")]

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refused as refusal:
            # The transaction is rolled back. A second pass draws the form with the refusal on it.
            request.META["refusal"] = refusal
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, *args, **kwargs)
        refusal: Any = request.META.get("refusal")
        if refusal is None:
            return form

        class RefusedForm(form):
            def clean(self: "ModelForm[Any]") -> None:
                self.add_error(refusal.field if refusal.field in self.fields else None, refusal.detail)

        return RefusedForm

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().response_action(request, *args, **kwargs)
        except Refused as refusal:
            self.message_user(request, refusal.detail, messages.ERROR)
            return redirect(request.get_full_path())
