"""The replay guard: for a time, it can tell that a row of a file holds a line that was erased."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from cryptography.exceptions import InvalidTag
from django.db.models import Max, Sum
from django.utils import timezone

from ledger import ids, keyring, records, sealing, sql, vault
from ledger.actors import Actor
from ledger.models.sealed import Sealed
from ledger.tombstones import Doomed
from memory import subjects
from memory.models.memories import Memory
from memory.models.transfer import NO_BUCKET, VaultFingerprints
from memory.statements import Statement

KEPT_FOR = timedelta(days=90)
SIZE = 16


@dataclass(frozen=True)
class Guarded:
    count: int
    until: date | None


def remaining(subject: str, *, tenant_id: int) -> Guarded:
    """How many fingerprints a subject's erasures have left, and the day on which the last one goes."""
    kept = VaultFingerprints.objects.filter(subject=subject, tenant_id=tenant_id).exclude(bucket=NO_BUCKET)
    totals = kept.aggregate(lines=Sum("count"), until=Max("expires"))
    return Guarded(totals["lines"] or 0, totals["until"] and totals["until"].date())


def before_erasing(tenant_id: int, model: type[Sealed], rows: Sequence[Doomed]) -> None:
    if model is Memory:
        remember(tenant_id, texts_of([row.id for row in rows]))


def texts_of(memory_ids: Sequence[str]) -> dict[str, list[str]]:
    """By the reference of their subject."""
    rows = sql.fetch_in("SELECT id, sealed, subject FROM memory_memory WHERE id IN ({})", memory_ids)
    statements = records.open_sealed([(id, sealed) for id, sealed, _ in rows], Statement)
    texts = defaultdict(list)
    for id, _, subject in rows:
        if id in statements:
            texts[subject].append(statements[id].text)
    return texts


def remember(tenant_id: int, texts: Mapping[str, Sequence[str]], *, filed_under: str = "") -> None:
    """Keep a fingerprint of these texts of these subjects. Their key names no subject, so it outlives one."""
    names = subjects.names([ref for ref in texts if texts[ref]], actor=Actor.system(tenant_id))
    if not names:
        return
    keys = vault.create_keys(tenant_id, dict.fromkeys(ids.new_ids("fpr", len(names)), ""))
    rows = []
    for (record, key), (ref, name) in zip(keys.items(), names.items(), strict=True):
        secret = _secret(tenant_id, name)
        prints = {_fingerprint(secret, text) for text in texts[ref]}
        row = VaultFingerprints(record=record, tenant_id=tenant_id, subject=filed_under or ref)
        row.bucket, row.count, row.expires = _bucket(secret), len(prints), timezone.now() + KEPT_FOR
        row.sealed = sealing.seal(key, record, b"".join(prints))
        rows.append(row)
    VaultFingerprints.objects.bulk_create(rows)


class Guard:
    """One tenant's fingerprints, each read once however often it is asked for."""

    def __init__(self, tenant_id: int) -> None:
        self.tenant_id = tenant_id
        self._read: set[str] = set()
        self._prints: defaultdict[str, set[bytes]] = defaultdict(set)

    def tests(self, names: Iterable[str]) -> dict[str, Callable[[str], bool]]:
        """For each of these subject ids that may have lost lines, a test of whether a text is one of them."""
        secrets = {name: _secret(self.tenant_id, name) for name in names}
        buckets = {name: _bucket(secret) for name, secret in secrets.items()}
        self._catch_up(list(set(buckets.values())))
        return {
            name: _test(secrets[name], self._prints[bucket])
            for name, bucket in buckets.items()
            if bucket in self._prints
        }

    def _catch_up(self, buckets: list[str]) -> None:
        live = VaultFingerprints.objects.filter(tenant_id=self.tenant_id, expires__gt=timezone.now())
        unread = [
            pk
            for part in sql.chunks(buckets)
            for pk, record in live.filter(bucket__in=part).values_list("pk", "record")
            if record not in self._read
        ]
        rows = list(VaultFingerprints.objects.in_bulk(unread).values())
        keys = vault.keys([row.record for row in rows])
        for row in rows:
            self._read.add(row.record)
            with suppress(KeyError, InvalidTag):  # it has just expired, or is damaged
                prints = sealing.unseal(keys[row.record], row.record, bytes(row.sealed))
                self._prints[row.bucket].update(prints[at : at + SIZE] for at in range(0, len(prints), SIZE))


def expire() -> None:
    due = VaultFingerprints.objects.filter(expires__lte=timezone.now()).exclude(bucket=NO_BUCKET)
    if keys := list(due.values_list("record", flat=True)):
        vault.destroy(keys)
        due.update(bucket=NO_BUCKET)


def _test(secret: bytes, prints: set[bytes]) -> Callable[[str], bool]:
    return lambda text: _fingerprint(secret, text) in prints


def _secret(tenant_id: int, name: str) -> bytes:
    return sealing.derive(keyring.current().mac, f"replay|{tenant_id}|{name}")


def _bucket(secret: bytes) -> str:
    return sealing.derive(secret, "bucket")[:2].hex()


def _fingerprint(secret: bytes, text: str) -> bytes:
    """The same for a line whose case, spacing or Unicode form a round through other tools has changed."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return hashlib.blake2b(plain.encode(), key=secret, digest_size=SIZE, person=b"line").digest()
