"""Tenants, users and API keys."""

from collections.abc import Sequence
from typing import Any

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from compliance.accounts import credentials
from compliance.admin.base import TenantRows, acting_in, signed_in, site
from compliance.desk import handling
from ledger import apikeys, tenants
from ledger.errors import Forbidden, Unavailable
from ledger.models.tenants import ApiKey, Tenant, User


class OperatedRows(TenantRows):
    """An operator reaches these rows in every tenant. Other admins are not shown that there are others."""

    operator_fields = ("tenant", "is_operator")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        if signed_in(request).is_operator:
            return self.model.objects.all()
        return super().get_queryset(request)

    def _visible(self, request: HttpRequest, names: Sequence[Any]) -> list[Any]:
        return [name for name in names if signed_in(request).is_operator or name not in self.operator_fields]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return self._visible(request, super().get_fields(request, obj))

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return self._visible(request, super().get_list_display(request))

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"tenant": signed_in(request).tenant_id}

    def show_once(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        """A secret goes in the answer itself. A flash message would leave it in the session."""
        return render(
            request, f"admin/{template}.html", site.each_context(request) | context | {"opts": self.opts}
        )


@admin.register(Tenant, site=site)
class TenantAdmin(TenantRows):
    list_display = ("name", "time_zone", "holiday_calendar", "second_approver", "created")
    ordering = ("name",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tenant]:
        user = signed_in(request)
        return Tenant.objects.all() if user.is_operator else Tenant.objects.filter(id=user.tenant_id)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return signed_in(request).is_operator

    def save_model(self, request: HttpRequest, obj: Tenant, form: "ModelForm[Tenant]", change: bool) -> None:
        if change:
            handling.change_settings(actor=acting_in(request, obj.pk), **form.cleaned_data)
        else:
            obj.pk = tenants.create_tenant(actor_id=signed_in(request).ref, **form.cleaned_data).pk


@admin.register(User, site=site)
class UserAdmin(OperatedRows):
    fields = ("tenant", "email", "name", "role", "text_granted", "is_operator", "is_active")
    list_display = ("email", "name", "tenant", "role", "is_active", "accepted", "two_step", "last_login")
    ordering = ("email",)
    search_fields = ("email", "name")
    actions = ("invite_again", "remove_second_factor")

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        factors = Authenticator.objects.filter(user=OuterRef("pk"))
        return super().get_queryset(request).annotate(has_factor=Exists(factors))

    @admin.display(boolean=True, description="Invitation accepted")
    def accepted(self, user: User) -> bool:
        return user.has_usable_password()

    @admin.display(boolean=True, description="Two-factor authentication")
    def two_step(self, user: Any) -> bool:
        return bool(user.has_factor)

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> tuple[str, ...]:
        """Whoever could change an address could reset the password, and then act under that person's name."""
        return ("tenant", "email") if obj else ()

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj is None or not obj.is_operator or signed_in(request).is_operator

    def save_model(self, request: HttpRequest, obj: User, form: "ModelForm[User]", change: bool) -> None:
        fields = dict(form.cleaned_data)
        if change:
            tenants.change_user(obj.ref, actor=acting_in(request, obj.tenant_id), **fields)
        else:
            tenant = fields.pop("tenant", signed_in(request).tenant)
            obj.pk = tenants.create_user(actor=acting_in(request, tenant.pk), **fields).pk

    def response_add(self, request: HttpRequest, obj: User, post_url_continue: Any = None) -> HttpResponse:
        return self.invite_again(request, User.objects.filter(pk=obj.pk))

    def _changeable(self, request: HttpRequest, users: QuerySet[User]) -> QuerySet[User]:
        if not all(self.has_change_permission(request, user) for user in users):
            raise Forbidden("Only an operator can change an operator's account.")
        return users

    @admin.action(description="Send the invitation again")
    def invite_again(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        links = {
            user: credentials.invitation_link(user, actor=acting_in(request, user.tenant_id))
            for user in self._changeable(request, users)
        }
        mailed = not settings.EMAIL_BACKEND.endswith("filebased.EmailBackend")
        try:
            for user, link in links.items():
                credentials.mail_invitation(user, link)
        except Unavailable:
            mailed = False
        return self.show_once(request, "invited", title="Invitation", links=links, mailed=mailed)

    @admin.action(description="Turn off two-factor authentication (lost authenticator)")
    def remove_second_factor(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in self._changeable(request, users):
            credentials.remove_second_factor(user, actor=acting_in(request, user.tenant_id))
        self.message_user(
            request, "Two-factor authentication is off. They can set it up again from the account menu."
        )


@admin.register(ApiKey, site=site)
class ApiKeyAdmin(OperatedRows):
    fields = ("tenant", "name", "role", "text_granted")
    list_display = ("name", "id", "tenant", "role", "created", "revoked_at")
    ordering = ("-created",)
    actions = ("revoke",)

    def has_change_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: "ModelForm[ApiKey]", change: bool) -> None:
        fields = dict(form.cleaned_data)
        tenant = fields.pop("tenant", signed_in(request).tenant)
        key, obj.secret = apikeys.create(actor=acting_in(request, tenant.pk), **fields)
        obj.pk = key.pk

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        return self.show_once(request, "new_key", title="New API key", key=obj)

    @admin.action(description="Revoke the selected keys")
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        for key in keys:
            apikeys.revoke(key.id, actor=acting_in(request, key.tenant_id))
        self.message_user(request, "Revoked. Calls with these keys are refused from now on.")
