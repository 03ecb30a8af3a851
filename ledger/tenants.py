"""Tenants, their users and their settings."""

import zoneinfo
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model

from ledger import chain, ids
from ledger.actions import Action
from ledger.actors import ADMINS, Actor, Role
from ledger.errors import Conflict, NotFound, Refused
from ledger.models.tenants import ApiKey, Tenant, User

USER_FACTS = ("role", "text_granted", "is_operator", "is_active")
BUILT_IN_ACTORS = {"system": "The system", "command": "The command line"}


def save_valid(row: Model) -> None:
    try:
        row.full_clean()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refused(f"{field.replace('_', ' ').capitalize()}: {messages[0]}", field=field) from None
    row.save()


def _save_tenant(tenant: Tenant) -> None:
    import holidays  # slow to import, and needed only here

    if tenant.time_zone not in zoneinfo.available_timezones():
        raise Refused("This is not a time zone. Use a name such as Europe/Dublin.", field="time_zone")
    country, _, region = tenant.holiday_calendar.partition("-")
    try:
        if country:
            holidays.country_holidays(country, subdiv=region or None)
    except NotImplementedError:
        raise Refused(
            "No such calendar. Use a code such as IE or GB-ENG.", field="holiday_calendar"
        ) from None
    save_valid(tenant)


def create_tenant(name: str, *, actor_id: str = "command", **settings: Any) -> Tenant:
    with transaction.atomic():
        tenant = Tenant(ref=ids.new_id("ten"), name=name, **settings)
        _save_tenant(tenant)
        actor = Actor(actor_id, tenant.pk, Role.ADMIN)
        chain.append(Action.TENANT_CREATED, tenant.ref, actor=actor, settings=settings)
    return tenant


def named(name: str) -> Tenant:
    if tenant := Tenant.objects.filter(name=name).first():
        return tenant
    known = ", ".join(Tenant.objects.order_by("name").values_list("name", flat=True)[:20]) or "none"
    raise NotFound(f"No tenant has that name. Tenants: {known}.", field="tenant")


def named_or_new(name: str) -> Tenant:
    return Tenant.objects.filter(name=name).first() or create_tenant(name)


def change_settings(*, actor: Actor, **settings: Any) -> Tenant:
    actor.require(ADMINS)
    with chain.writing(actor.tenant_id):
        tenant = Tenant.objects.get(id=actor.tenant_id)
        if changed := _assign(tenant, settings):
            _save_tenant(tenant)
            values = {name: getattr(tenant, name) for name in changed if name != "name"}
            chain.append(Action.SETTINGS_CHANGED, tenant.ref, actor=actor, changed=changed, settings=values)
    return tenant


def create_user(email: str, role: str, *, actor: Actor, password: str | None = None, **fields: Any) -> User:
    """Without a password, the user cannot sign in until they have set one."""
    actor.require(ADMINS)
    user = User(ref=ids.new_id("usr"), tenant_id=actor.tenant_id, email=email.lower(), role=role, **fields)
    user.set_password(password)
    with chain.writing(actor.tenant_id):
        save_valid(user)
        chain.append(Action.USER_CREATED, user.ref, actor=actor, **_user_facts(user))
    return user


def change_user(ref: str, *, actor: Actor, **fields: Any) -> User:
    actor.require(ADMINS)
    with chain.writing(actor.tenant_id):
        user = User.objects.filter(tenant_id=actor.tenant_id, ref=ref).first()
        if user is None:
            raise NotFound("There is no such user.")
        if changed := _assign(user, fields):
            if ref == actor.id and not (user.is_active and user.is_staff):
                raise Conflict("You cannot remove your own access. Ask another admin.")
            user.email = user.email.lower()
            save_valid(user)
            chain.append(Action.USER_CHANGED, ref, actor=actor, changed=changed, **_user_facts(user))
    return user


def actor_names(actor_ids: Iterable[str]) -> dict[str, str]:
    """What to call each actor on a page. One that is unknown keeps its id."""
    names = {id: BUILT_IN_ACTORS.get(id, id) for id in actor_ids}
    names |= {user.ref: str(user) for user in User.objects.filter(ref__in=list(names))}
    return names | {key.id: f"{key.name} (API key)" for key in ApiKey.objects.filter(id__in=list(names))}


def actors_of(tenant_id: int) -> dict[str, str]:
    """Everyone who can act in a tenant or once could, by id."""
    users = User.objects.filter(tenant_id=tenant_id).values_list("ref", flat=True)
    keys = ApiKey.objects.filter(tenant_id=tenant_id).values_list("id", flat=True)
    return actor_names([*users, *keys, *BUILT_IN_ACTORS])


def _assign(row: Model, fields: dict[str, Any]) -> list[str]:
    changed = sorted(name for name, value in fields.items() if getattr(row, name) != value)
    for name in changed:
        setattr(row, name, fields[name])
    return changed


def _user_facts(user: User) -> dict[str, Any]:
    return {fact: getattr(user, fact) for fact in USER_FACTS}
