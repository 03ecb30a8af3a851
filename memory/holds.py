"""Legal holds and restriction of processing."""

from collections.abc import Iterable

from ledger import sql
from memory.models.holds import Hold


def held(rows: Iterable[tuple[str, str]]) -> set[str]:
    """Of these (id, subject) pairs, the ids that may not be erased. Any hold keeps its subject's own row."""
    rows = list(rows)
    query = "SELECT subject, record FROM memory_hold WHERE released_at IS NULL AND subject IN ({})"
    active = set(sql.fetch_in(query, list({subject for _, subject in rows})))
    active |= {(subject, subject) for subject, _ in active}
    return {id for id, subject in rows if (subject, "") in active or (subject, id) in active}


def is_restricted(subject: str) -> bool:
    query = "SELECT 1 FROM memory_hold WHERE subject = %s AND kind = %s AND released_at IS NULL"
    return bool(sql.fetch(query, [subject, Hold.Kind.RESTRICTION.value]))
