"""The recall that a review starts from: made again, or found in the access log."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from compliance.provenance.dossiers import USES
from ledger import access, ids, tenants
from ledger.actors import Actor
from ledger.models.reads import Read
from memory import recall, subjects
from memory.models.memories import Subject

WITHIN = timedelta(minutes=15)
EACH_SIDE = 25


@dataclass(frozen=True)
class PastRecall:
    read: Read
    subject: str | None
    caller: str


def reproduce(subject: Subject, query: str, *, actor: Actor) -> Read:
    """Recall as an agent would, and return the access log's row for it."""
    recall.recall(subjects.names([subject.id], actor=actor)[subject.id], query, actor=actor)
    return access.of_subject(subject.id, actor=actor).filter(actor=actor.id, kind="recall")[0]


def near(moment: datetime, subject: Subject | None, *, actor: Actor) -> list[PastRecall]:
    """The recalls and decisions closest to a time that returned anything, oldest first."""
    reads = access.around(moment, WITHIN, actor=actor).filter(kind__in=USES).exclude(records="")
    reads = reads.filter(subject=subject.id) if subject else reads
    ts = ids.timestamp(moment)
    found = [
        *reversed(list(reads.filter(ts__lt=ts).reverse()[:EACH_SIDE])),
        *reads.filter(ts__gte=ts)[:EACH_SIDE],
    ]
    names = subjects.names([read.subject for read in found], actor=actor)
    callers = tenants.actor_names({read.actor for read in found})
    return [PastRecall(read, names.get(read.subject), callers[read.actor]) for read in found]
