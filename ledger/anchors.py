"""Publishing the chain to anchor storage as tiles under a signed checkpoint, and saying how far that has got."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from hashlib import sha256

import msgspec
from django.conf import settings
from django.db import connections
from django.utils import timezone
from filelock import FileLock, Timeout

from ledger import alarms, anchor_storage, jobs, links, sql
from ledger.anchor_storage import CHECKPOINT, Shelf
from ledger.errors import Conflict, Refused, Unavailable
from ledger.findings import Finding, damaged_anchors
from ledger.models.anchors import Anchor, Stamp
from ledger.models.tenants import Tenant
from ledger.proofs.checkpoints import Checkpoint, sign_checkpoint
from ledger.proofs.errors import ProofError
from ledger.proofs.tiles import Appender, superseded_paths
from ledger.verification import anchored

LOCK_SPACE = 6962
PATIENCE_SECONDS = 15
BUSY = "Another process is still publishing a checkpoint."
log = logging.getLogger(__name__)
_background_threads = threading.Semaphore(2)


class AnchorStatus(msgspec.Struct):
    entries: int
    anchored: int
    lag_seconds: float
    published: datetime | None
    checkpoint: str
    verifier_key: str
    trouble: str
    storage_is_local: bool
    stamping: bool
    stamped: int
    stamped_at: datetime | None
    stamp_trouble: str


def status(tenant_id: int) -> AnchorStatus:
    """From the database alone, so it is quick and works while the storage is down.

    `lag_seconds` is the age of the oldest entry that is not anchored.
    """
    anchor = Anchor.objects.filter(tenant_id=tenant_id).first() or Anchor()
    stamp = Stamp.objects.filter(tenant_id=tenant_id).order_by("-size").values_list("size", "time").first()
    lag = 0.0
    for (waiting_since,) in links.fetch(
        f"SELECT ts {links.STRETCH} LIMIT 1", [tenant_id, anchor.size, links.BEYOND]
    ):
        with suppress(TypeError, ValueError):  # a time that was tampered with is for verification to report
            lag = max((timezone.now() - datetime.fromisoformat(waiting_since)).total_seconds(), 0)
    return AnchorStatus(
        entries=links.length(tenant_id),
        anchored=anchor.size,
        lag_seconds=lag,
        published=anchor.published,
        checkpoint=anchor.checkpoint,
        verifier_key=verifier_key(tenant_id),
        trouble=anchor.trouble,
        storage_is_local=anchor_storage.is_local(),
        stamping=bool(settings.TIMESTAMP_URL),
        stamped=stamp[0] if stamp else 0,
        stamped_at=stamp[1] if stamp else None,
        stamp_trouble=anchor.stamp_trouble,
    )


def verifier_key(tenant_id: int) -> str:
    return str(Shelf(Tenant.objects.get(id=tenant_id)).signer.key)


def covers(tenant_id: int, position: int) -> bool:
    """Whether the entry at `position` is anchored, and the chain has not left its anchors since."""
    anchor = Anchor.objects.filter(tenant_id=tenant_id, size__gt=position).first()
    return anchor is not None and links.hash_before(tenant_id, anchor.size) == anchor.last_hash


def reach() -> list[str]:
    """How far the proof reaches in this set-up, in sentences for a report."""
    return [
        "The signed checkpoints are kept in a folder on the same machine. They expose someone who can change "
        "the databases, but a folder is not an outside witness: it does not bind someone who controls the machine."
        if anchor_storage.is_local()
        else "The signed checkpoints are kept in separate storage. They bind anyone who cannot rewrite that storage.",
        "An outside authority time-stamps the checkpoints. An entry existed no later than its time-stamp says."
        if settings.TIMESTAMP_URL
        else "No time-stamp authority is configured, so all times are this server's word.",
        "Who wrote an entry is this server's word: users and API keys do not sign their own entries.",
    ]


def publish(tenant_id: int, patience: float = PATIENCE_SECONDS) -> Checkpoint:
    """Anchor every committed entry now. Call it outside any transaction: a checkpoint cannot be taken back.

    Raises `Unavailable` if the storage is down. An entry that this server did not write is never signed:
    the entries before it are, the alarm is raised, and so is `Conflict`.
    """
    if connections[sql.MAIN].in_atomic_block:
        raise RuntimeError("Anchoring inside a transaction could sign entries that are then rolled back.")
    with _only_publisher(tenant_id, patience):
        try:
            return _publish(Tenant.objects.get(id=tenant_id))
        except Refused as refusal:
            if not Anchor.objects.filter(tenant_id=tenant_id, trouble=refusal.detail).exists():
                log.warning("Anchoring of tenant %s is held up: %s", tenant_id, refusal.detail)
                Anchor.objects.update_or_create(tenant_id=tenant_id, defaults={"trouble": refusal.detail})
            raise


def try_publishing(tenant_id: int, patience: float = PATIENCE_SECONDS) -> None:
    """For callers that go on regardless. `status` shows what held it up."""
    with suppress(Refused):
        publish(tenant_id, patience)


def publish_soon(tenant_id: int) -> None:
    """Have a worker publish as soon as the current transaction commits."""
    jobs.send(publish_in_background, tenant_id)


@jobs.task("upkeep")
def publish_in_background(tenant_id: int) -> None:
    """Gives way when it would have to wait, as the next turn comes in seconds.

    A storage that hangs can thus hold only some of the threads that other upkeep needs too.
    """
    if _background_threads.acquire(blocking=False):
        try:
            try_publishing(tenant_id, patience=0.25)
        finally:
            _background_threads.release()


def publish_all(publisher: Callable[[int], None] = try_publishing) -> None:
    for tenant_id in list(Tenant.objects.values_list("id", flat=True)):
        publisher(tenant_id)


def catch_up() -> None:
    """Publish for each tenant whose chain is not as long as its last checkpoint."""
    behind = sql.fetch(
        "SELECT t.id FROM ledger_tenant t LEFT JOIN ledger_anchor a ON a.tenant_id = t.id "
        "WHERE a.trouble <> '' OR coalesce(a.size, 0) <> "
        "(SELECT coalesce(max(position) + 1, 0) FROM ledger_entry e WHERE e.tenant_id = t.id)"
    )
    for (tenant_id,) in behind:
        publish_in_background(tenant_id)


def _publish(tenant: Tenant) -> Checkpoint:
    shelf = Shelf(tenant)
    remembered = anchored.remembered(tenant, shelf)
    try:
        old = shelf.checkpoint()
        tree = shelf.tree(old)
        if remembered and tree.size < remembered.size:
            alarms.sound(tenant.pk, [anchored.lost_checkpoint(remembered)])
        if departure := anchored.quick_departure(tenant, tree):
            raise _stop(tenant, departure)
        with shelf.writing_several() as write:
            appender = Appender(tree, write)
            last_hash, finding = _append_genuine(tenant.pk, appender, anchored.last_hash(tree))
            new = sign_checkpoint(appender.size, appender.finish(), shelf.signer)
        if finding and remembered and new.size < remembered.size:
            raise _stop(tenant, finding)
        if remembered and old != remembered:
            anchored.check_extends(new, shelf.tree(new), remembered)
    except ProofError as error:
        raise _stop(tenant, damaged_anchors(error)) from None
    if new != old:
        shelf.write(CHECKPOINT, new.note)
    _remember(tenant, new, last_hash, in_trouble=finding is not None)
    for folder in superseded_paths(tree.size, new.size):
        shelf.discard(folder)
    if finding:
        raise _stop(tenant, finding)
    return new


def _append_genuine(tenant_id: int, appender: Appender, prev: str) -> tuple[str, Finding | None]:
    for found in links.sound_leaves(tenant_id, appender.size, links.length(tenant_id), prev):
        if isinstance(found, Finding):
            return prev, found
        appender.extend(found)
        prev = sha256(found[-1]).hexdigest() if found else prev
    return prev, None


def _remember(tenant: Tenant, checkpoint: Checkpoint, last_hash: str, *, in_trouble: bool) -> None:
    state = {"size": checkpoint.size, "last_hash": last_hash, "checkpoint": checkpoint.note.decode()}
    if not in_trouble:
        state["trouble"] = ""
    if not Anchor.objects.filter(tenant=tenant, **state).exists():
        Anchor.objects.update_or_create(tenant=tenant, defaults={**state, "published": timezone.now()})


def _stop(tenant: Tenant, finding: Finding) -> Conflict:
    alarms.sound(tenant.pk, [finding])
    return Conflict(f"Nothing more is signed until the ledger is repaired. {finding.reason}")


@contextmanager
def _only_publisher(tenant_id: int, patience: float) -> Iterator[None]:
    """Keeps a checkpoint from being replaced by an older one. It holds up no write to the chain."""
    if connections[sql.MAIN].vendor == "postgresql":
        lock, deadline = [LOCK_SPACE, tenant_id], time.monotonic() + patience
        while not sql.fetch("SELECT pg_try_advisory_lock(%s::int, %s::int)", lock)[0][0]:
            if time.monotonic() > deadline:
                raise Unavailable(BUSY)
            time.sleep(0.01)
        try:
            yield
        finally:
            sql.fetch("SELECT pg_advisory_unlock(%s::int, %s::int)", lock)
    else:
        try:
            with FileLock(settings.DATA_DIR / "locks" / f"anchors-{tenant_id}", timeout=patience):
                yield
        except Timeout:
            raise Unavailable(BUSY) from None
