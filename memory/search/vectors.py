"""Giving lines their vectors, off the write path. A vector is sealed under its line's own key."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from cryptography.exceptions import InvalidTag

from ledger import chain, records, sealing, sql, vault
from memory.language import encoder, hub
from memory.language.network import Floats
from memory.statements import Statement

BATCH = 64
WAITING = "SELECT id, sealed, subject, tenant_id FROM memory_memory WHERE vector IS NULL"


def catch_up(subject: str, seconds: float = float("inf")) -> bool:
    """Work on one subject's waiting lines, newest first. Returns whether none is left."""
    deadline = time.monotonic() + seconds
    while rows := sql.fetch(f"{WAITING} AND subject = %s ORDER BY written DESC LIMIT {BATCH}", [subject]):
        if time.monotonic() > deadline:
            return False
        _embed(rows)
    return True


def take_turn(after: str) -> str:
    """Work on one batch of the subjects that follow `after`. Returns the last, or "" if there was none."""
    rows = sql.fetch(f"{WAITING} AND subject > %s ORDER BY subject LIMIT {BATCH}", [after])
    if not rows:
        return ""
    _embed(rows)
    return str(rows[-1][2])


def opened(rows: Sequence[tuple[str, bytes | None]]) -> dict[str, Floats]:
    """Open (id, vector) rows. One that another encoder made, or that is damaged, goes back to wait."""
    stored = {id: sealed for id, sealed in rows if sealed is not None}
    model, found, unfit = hub.fingerprint(hub.ENCODER), {}, []
    for id, key in vault.keys(list(stored)).items():
        try:
            plain = sealing.unseal(key, f"{id}|vector|{model}", bytes(stored[id]))
        except (InvalidTag, ValueError):
            unfit.append(id)
        else:
            found[id] = np.frombuffer(plain, "<f2", offset=2).reshape(int.from_bytes(plain[:2]), -1)
    sql.execute_in("UPDATE memory_memory SET vector = NULL WHERE id IN ({})", unfit)
    return {id: passages.astype(np.float32) for id, passages in found.items()}


def _embed(rows: Sequence[Any]) -> None:
    """A line that is erased meanwhile has no row to take its vector, and no key to open it."""
    statements = records.open_sealed([(id, bytes(sealed)) for id, sealed, _, _ in rows], Statement)
    embedded = encoder.embed_passages([statement.text for statement in statements.values()])
    model, keys = hub.fingerprint(hub.ENCODER), vault.keys(list(statements))
    sealed = {
        id: sealing.seal(
            keys[id], f"{id}|vector|{model}", len(passages).to_bytes(2) + passages.astype("<f2").tobytes()
        )
        for id, passages in zip(statements, embedded, strict=True)
        if id in keys
    }
    by_tenant: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
    for id, _, subject, tenant_id in rows:
        by_tenant[tenant_id].append((id, subject))
    for tenant_id, lines in by_tenant.items():
        with chain.writing(tenant_id):
            touched = list({subject for _, subject in lines})
            sql.execute_in("UPDATE memory_subject SET vectors = vectors + 1 WHERE id IN ({})", touched)
            # A line that cannot be opened gets an empty vector, so that it does not wait for ever.
            sql.execute_many(
                "UPDATE memory_memory SET vector = %s,"
                " vector_revision = (SELECT vectors FROM memory_subject WHERE id = %s) WHERE id = %s",
                [(sealed.get(id, b""), subject, id) for id, subject in lines],
            )
