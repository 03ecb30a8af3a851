"""API keys. Only a keyed digest is stored, so write access to the database cannot mint or promote one."""

import secrets
import time
from functools import lru_cache
from typing import Any

from django.db import transaction
from django.utils import timezone

from ledger import chain, ids, keyring, records, sealing, sql
from ledger.actions import Action
from ledger.actors import ADMINS, Actor
from ledger.models.tenants import ApiKey
from ledger.tenants import save_valid

# How long a process goes by what it read of a key, which saves a busy caller a round trip on each call.
LEASE_SECONDS = 0.1


def _digest(secret: str, holder: Actor) -> str:
    claim = f"api key|{holder.tenant_id}|{holder.role}|{holder.text_granted}|{secret}"
    return sealing.derive(keyring.current().mac, claim).hex()


def create(role: str, *, actor: Actor, name: str = "", text_granted: bool = False) -> tuple[ApiKey, str]:
    """Returns the key with its secret, which cannot be shown again."""
    actor.require(ADMINS)
    holder = Actor(ids.new_id("key"), actor.tenant_id, role, text_granted)
    secret = f"{holder.id}_{secrets.token_hex(24)}"
    key = ApiKey(id=holder.id, tenant_id=actor.tenant_id, role=role, text_granted=text_granted)
    key.name, key.digest = name or role.capitalize(), _digest(secret, holder)
    with chain.writing(actor.tenant_id):
        save_valid(key)
        chain.append(Action.KEY_CREATED, key.id, actor=actor, role=role, text_granted=text_granted)
    return key, secret


def revoke(key_id: str, *, actor: Actor) -> None:
    """Waits until every process's lease on the key has run out, so that no later call gets in."""
    actor.require(ADMINS)
    with chain.writing(actor.tenant_id):
        key = records.get(ApiKey, key_id, actor=actor)
        if key.revoked_at is None:
            key.revoked_at = timezone.now()
            key.save()
            chain.append(Action.KEY_REVOKED, key.id, actor=actor)
    transaction.on_commit(lambda: time.sleep(LEASE_SECONDS))


def holder_of(secret: str) -> Actor | None:
    id = secret[: ids.LENGTH]
    for tenant_id, role, text_granted, digest in _unrevoked(id, time.monotonic() // LEASE_SECONDS):
        holder = Actor(id, tenant_id, role, bool(text_granted))
        if secrets.compare_digest(digest, _digest(secret, holder)):
            return holder
    return None


@lru_cache(maxsize=256)
def _unrevoked(id: str, lease: float) -> list[Any]:
    query = (
        "SELECT tenant_id, role, text_granted, digest FROM ledger_apikey WHERE id = %s AND revoked_at IS NULL"
    )
    return sql.fetch(query, [id])
