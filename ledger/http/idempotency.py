"""Answering a repeated write without doing it again.

The stored answer and the request's digest are sealed under a key made from the keys of all the records
that the call wrote or named. Erasing any one of them therefore erases this copy too.
"""

import hashlib
import re
from collections.abc import Callable
from datetime import timedelta

import msgspec
from cryptography.exceptions import InvalidTag
from django.utils import timezone

from ledger import chain, ids, keyring, links, sealing, sql, vault
from ledger.actors import Actor
from ledger.errors import Conflict
from ledger.models.calls import RepeatableCall

KEPT_FOR = timedelta(hours=24)


class Outcome(msgspec.Struct):
    """A JSON answer, or the job that will give it."""

    body: bytes = b""
    job: str = ""
    request_digest: bytes = b""


def once(call: Callable[[], Outcome], *, actor: Actor, key: str, path: str, request: bytes) -> Outcome:
    """Make the call, unless this key has made it before. Inside `chain.writing`, this is atomic."""
    digest = sealing.derive(keyring.current().mac, f"call|{actor.id}|{path}|{key}").hex()
    request_digest = hashlib.sha256(request).digest()
    if earlier := RepeatableCall.objects.filter(digest=digest).first():
        outcome = _open(earlier)
        if outcome.request_digest not in (b"", request_digest):
            raise Conflict("This Idempotency-Key was used with a different body.", field="Idempotency-Key")
        return outcome
    first, _ = chain.head(actor.tenant_id)
    outcome = call()
    # With no upper bound, PostgreSQL may read all of a tenant that is shorter than another.
    since = sql.fetch(
        f"SELECT target, actor {links.STRETCH}", [actor.tenant_id, first, chain.head(actor.tenant_id)[0]]
    )
    written = vault.keys([target for target, by in since if by == actor.id])
    if written:  # otherwise no erasure would reach the digest, and a concept could be guessed from it
        outcome.request_digest = request_digest
    keys = written | vault.keys(re.findall(ids.PATTERN, outcome.body.decode()))
    answer = sealing.seal(_joint_key(keys), digest, msgspec.msgpack.encode(outcome))
    call_record = RepeatableCall(digest, " ".join(keys), answer, outcome.job)
    RepeatableCall.objects.bulk_create([call_record], ignore_conflicts=True)
    return outcome


def expire() -> None:
    RepeatableCall.objects.filter(created__lt=timezone.now() - KEPT_FOR).delete()


def _open(call: RepeatableCall) -> Outcome:
    try:
        plain = sealing.unseal(_joint_key(vault.keys(call.records.split())), call.digest, bytes(call.answer))
    except InvalidTag:
        if call.job:  # a job erases its own input when it ends, and its answer holds no text
            return Outcome(job=call.job)
        raise Conflict(
            "This call was carried out before, and some of what it wrote has since been erased.",
            field="Idempotency-Key",
        ) from None
    return msgspec.msgpack.decode(plain, type=Outcome)


def _joint_key(keys: dict[str, bytes]) -> bytes:
    return hashlib.blake2b(b"".join(sorted(keys.values())), key=keyring.current().mac).digest()
