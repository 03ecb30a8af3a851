"""Going back to a backup without undoing an erasure."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connections

from ledger import anchors, vault
from ledger.actors import Actor
from ledger.anchor_storage import Shelf
from ledger.databases import migrate_both
from ledger.errors import Conflict, Refused
from ledger.models.tenants import Tenant
from ledger.proofs.errors import ProofError
from ledger.recovery import backups, mending
from ledger.sql import MAIN


def put_back(folder: Path, *, keep_vault: bool, without_anchors: bool) -> list[str]:
    """Replace the embedded databases by a backup's. Returns the names of the tenants that it lacks.

    Every refusal comes before the first file is touched.
    """
    if settings.PRODUCTION:
        raise Refused("Restore PostgreSQL with its own tools, then run `mnemosyne restore --in-place`.")
    manifest = backups.read_manifest(folder)
    if not keep_vault and not set(manifest.masters) <= {id.hex() for id in vault.masters()}:
        raise Refused("This backup's vault needs a master key that was retired. Try --keep-vault.")
    if keep_vault and not (settings.DATA_DIR / "vault.sqlite3").exists():
        raise Refused(f"There is no vault to keep in {settings.DATA_DIR}.")
    newer = _anchor_what_is_left(manifest)
    for ref, size in manifest.anchored.items():
        shelf = Shelf(Tenant(ref=ref))
        try:
            if shelf.tree(shelf.checkpoint()).size < size and not without_anchors:
                raise Conflict(
                    f"The anchor storage lacks the checkpoint of tenant {ref}. {mending.NO_ANCHORS}"
                )
        except ProofError as error:
            raise Conflict(
                f"The anchors of tenant {ref} are damaged: {error}. {mending.DAMAGED_ANCHORS}"
            ) from None
    connections.close_all()
    names = [name for alias, name in backups.FILES.items() if alias == MAIN or not keep_vault]
    _replace({folder / name: settings.DATA_DIR / name for name in names})
    return newer


def catch_up_all(*, without_anchors: bool) -> dict[Tenant, mending.Mended]:
    migrate_both()
    return {
        tenant: mending.catch_up(actor=Actor.command_line(tenant.pk), without_anchors=without_anchors)
        for tenant in Tenant.objects.order_by("name")
    }


def _anchor_what_is_left(manifest: backups.Manifest) -> list[str]:
    """The database that is about to go may hold the only record of its last erasures."""
    newer = []
    with suppress(DatabaseError):  # it may be gone or unreadable, which is why there are backups
        for tenant in Tenant.objects.all():
            if tenant.ref not in manifest.anchored:
                newer.append(tenant.name)
            try:
                anchors.publish(tenant.pk)
            except Conflict:
                with suppress(Conflict):
                    mending.repair(actor=Actor.command_line(tenant.pk))
    return newer


def _replace(targets: dict[Path, Path]) -> None:
    """All copies are made first, so that a full disk leaves the old files in place."""
    drafts = {target: target.with_suffix(".restoring") for target in targets.values()}
    try:
        for source, target in targets.items():
            with source.open("rb") as original, drafts[target].open("wb") as copy:
                shutil.copyfileobj(original, copy)
                copy.flush()
                os.fsync(copy.fileno())
        for target, draft in drafts.items():
            for journal in ("-wal", "-shm"):
                Path(f"{target}{journal}").unlink(missing_ok=True)
            draft.replace(target)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
