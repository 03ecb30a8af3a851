"""What a process keeps between single writes, so that most take one commit and one round trip.

None of it is trusted: a line is stored only if its subject's row is there and the head is as remembered.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import connection

from ledger import chain, ids, records, vault
from ledger.actors import Actor
from memory import subjects
from memory.idle import IdleCache
from memory.models.memories import Memory

SECONDS = 2.0
MOST_SPARE_KEYS = 32


@dataclass
class Writing:
    """The lines of one subject. Spare keys carry the subject, so erasing it destroys those that go unused."""

    tenant_id: int
    ref: str
    taken: int = 0
    spare: dict[str, bytes] = field(default_factory=dict)

    def take_key(self) -> tuple[str, bytes]:
        """A new line's id and its key, which is durable. No more are made ahead than have been used."""
        if not self.spare:
            names = ids.new_ids(Memory.PREFIX, min(max(self.taken, 1), MOST_SPARE_KEYS))
            self.spare = vault.create_keys(self.tenant_id, dict.fromkeys(names, self.ref))
        self.taken += 1
        id = next(iter(self.spare))
        return id, self.spare.pop(id)


@dataclass
class Streak:
    tenant_id: int
    ends: float = 0.0
    head: chain.Head | None = None
    by_name: dict[str, Writing] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def subject(self, name: str) -> Writing | None:
        if name not in self.by_name and (ref := vault.look_up(self.tenant_id, [name]).get(name)):
            self.by_name[name] = Writing(self.tenant_id, ref)
        return self.by_name.get(name)

    def write(self, draft: records.Draft, key: bytes, actor: Actor) -> bool:
        """Whether the line was stored. A remembered head may only be old, so it earns a second try."""
        first = subjects.adding_a_line(draft.subject)

        def after(head: chain.Head) -> chain.Head | None:
            return records.create_after(head, Memory, draft, key, first=first, actor=actor)

        self.head = (self.head and after(self.head)) or after(chain.head(self.tenant_id))
        return self.head is not None


_streaks = IdleCache[Streak](5 * SECONDS)
_all_tenants = threading.Lock()  # SQLite has one writer at a time, and the others poll for their turn


@contextmanager
def turn(tenant_id: int) -> Iterator[Streak]:
    """This process's writers wait for each other here, which is cheaper than in the database."""
    streak = _streaks.get(str(tenant_id), lambda: Streak(tenant_id))
    with _all_tenants if connection.vendor == "sqlite" else streak.lock:
        if time.monotonic() > streak.ends:
            streak.ends, streak.by_name = time.monotonic() + SECONDS, {}
        yield streak
