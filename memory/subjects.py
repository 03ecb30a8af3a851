"""From a caller's id for a person to the opaque reference that everything else uses, and back."""

from collections.abc import Iterable, Sequence

from ledger import ids, limits, records, sql, vault
from ledger.actors import Actor
from ledger.models.entries import Tombstone
from memory.models.memories import Subject

TOUCH = "UPDATE memory_subject SET revision = revision + 1, edits = edits + %s WHERE"


def find(name: str, *, tenant_id: int) -> Subject | None:
    limits.check_text(name, field="subject", limit=limits.LABEL)
    ref = vault.look_up(tenant_id, [name]).get(name)
    return Subject.objects.filter(id=ref).first() if ref else None


def ensure(names: Iterable[str], *, actor: Actor) -> dict[str, str]:
    """Inside `chain.writing`: each name's reference. A subject comes into being with its first write."""
    wanted = dict.fromkeys(names)
    for name in wanted:
        limits.check_text(name, field="subject", limit=limits.LABEL)
    known = vault.look_up(actor.tenant_id, wanted)
    stored = existing(list(known.values()))
    refs = {name: ref for name, ref in known.items() if ref in stored}
    if missing := [name for name in wanted if name not in refs]:
        refs |= _create(missing, known, actor)
    return refs


def existing(refs: Sequence[str]) -> set[str]:
    return {id for (id,) in sql.fetch_in("SELECT id FROM memory_subject WHERE id IN ({})", refs)}


def _create(names: list[str], known: dict[str, str], actor: Actor) -> dict[str, str]:
    """A name that the vault knows without a row was left by a crash or a restore, or is being erased.

    Unless it is being erased it keeps its reference, so that erasing it takes its orphaned keys too.
    """
    left = [known[name] for name in names if name in known]
    erased = {
        id
        for part in sql.chunks(left)
        for id in Tombstone.objects.filter(id__in=part).values_list("id", flat=True)
    }
    kept = {name: known[name] for name in names if name in known and known[name] not in erased}
    others = [name for name in names if name not in kept]
    fresh = dict(zip(others, ids.new_ids(Subject.PREFIX, len(others)), strict=True))
    vault.add_names(actor.tenant_id, fresh)
    refs = kept | fresh
    records.create_many(
        Subject, [records.Draft(name, ref, id=ref) for name, ref in refs.items()], actor=actor
    )
    return refs


def names(refs: Iterable[str], *, actor: Actor) -> dict[str, str]:
    """The caller's ids by reference. Erased subjects are left out, and all for one who may not read text."""
    query = "SELECT id, sealed, tenant_id FROM memory_subject WHERE id IN ({})"
    rows = sql.fetch_in(query, list(set(refs))) if actor.reads_text else []
    return records.open_sealed([(id, sealed) for id, sealed, owner in rows if owner == actor.tenant_id], str)


def touch(refs: Sequence[str], *, only_new_lines: bool = False) -> None:
    """Tell every process's recall index, from inside the changing transaction, that these subjects changed."""
    sql.execute_in(f"{TOUCH} id IN ({{}})", refs, int(not only_new_lines))


def adding_a_line(ref: str) -> sql.Step:
    """`touch` as a step, which changes no row if the subject has been erased."""
    return sql.Step(f"{TOUCH} id = %s AND {{}}", [0, ref])
