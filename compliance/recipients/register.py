"""The register of recipients. Officers keep it; only admins say where a webhook goes."""

import base64
import secrets
from collections.abc import Iterable, Sequence

import msgspec
from django.conf import settings
from django.db.models import QuerySet

from compliance.models.recipients import Channel, Recipient
from compliance.recipients import addresses
from ledger import chain, ids, limits, records, tombstones
from ledger.actions import Action
from ledger.actors import ADMINS, OFFICERS, REVIEWERS, Actor
from ledger.errors import Conflict, Refused
from ledger.models.tenants import ApiKey

NAME_LIMIT = 100


class Route(msgspec.Struct, frozen=True):
    """With no address, the recipient is told by hand."""

    instructions: str = ""
    address: str = ""
    secret: str = ""


def listed(*, actor: Actor) -> QuerySet[Recipient]:
    actor.require(REVIEWERS)
    found = Recipient.objects.filter(tenant_id=actor.tenant_id)
    return found.order_by("-active", "name").prefetch_related("keys")


def routes(recipients: Iterable[Recipient]) -> dict[str, Route]:
    """By recipient id. One whose sealed route will not open is told by hand."""
    found = {recipient.id: Route() for recipient in recipients}
    channels = list(Channel.objects.filter(recipient__in=list(found)))
    opened = records.open_many(channels, Route)
    return found | {channel.recipient: opened[channel.id] for channel in channels if channel.id in opened}


def route(recipient: Recipient) -> Route:
    return routes([recipient])[recipient.id]


def save(
    recipient_id: str | None,
    *,
    name: str,
    instructions: str = "",
    keys: Sequence[str] = (),
    always: bool = False,
    active: bool = True,
    actor: Actor,
) -> Recipient:
    """Add a recipient, or replace all that the register says of one except its address."""
    actor.require(OFFICERS)
    limits.check_text(name, field="name", limit=NAME_LIMIT)
    if instructions:
        limits.check_text(instructions, field="instructions")
    with chain.writing(actor.tenant_id):
        if recipient_id:
            recipient = records.get(Recipient, recipient_id, actor=actor)
        else:
            recipient = Recipient(id=ids.new_id("rcp"), tenant_id=actor.tenant_id)
        if listed(actor=actor).filter(name=name).exclude(id=recipient.id).exists():
            raise Conflict("The register already has a recipient of this name.", field="name")
        if not set(keys) <= set(
            ApiKey.objects.filter(tenant_id=actor.tenant_id).values_list("id", flat=True)
        ):
            raise Refused("There is no such API key.", field="keys")
        recipient.name, recipient.always, recipient.active = name, always, active
        recipient.save()
        recipient.keys.set(ApiKey.objects.filter(id__in=keys))
        facts = {"keys": sorted(set(keys)), "always": always, "active": active}
        chain.append(Action.RECIPIENT_CHANGED, recipient.id, actor=actor, **facts)
        _reroute(recipient, actor, instructions=instructions)
    return recipient


def set_address(recipient_id: str, address: str, *, actor: Actor) -> str:
    """Returns a new signing secret, which is shown this once. A blank address ends the webhook."""
    actor.require(ADMINS)
    with chain.writing(actor.tenant_id):
        recipient = records.get(Recipient, recipient_id, actor=actor)
        secret = ""
        if address:
            addresses.check_url(address, settings.WEBHOOK_NETWORKS)
            secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        chain.append(Action.RECIPIENT_CHANGED, recipient.id, actor=actor, webhook=bool(address))
        _reroute(recipient, actor, address=address, secret=secret)
    return secret


def _reroute(recipient: Recipient, actor: Actor, **changes: str) -> None:
    old = route(recipient)
    if (new := msgspec.structs.replace(old, **changes)) != old:
        if stale := list(Channel.objects.filter(recipient=recipient.id).values_list("id", flat=True)):
            tombstones.erase(Channel, stale, actor=actor, cause="replaced")
        records.create(Channel, records.Draft(new, columns={"recipient": recipient.id}), actor=actor)
