"""What a place that can hold a person's data must be able to do, and the one list of such places."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import Any, ClassVar

from ledger import access, sql
from ledger.actors import Actor
from ledger.models.sealed import Sealed
from memory import erasing, holds
from memory.language.matching import Matcher
from memory.language.verdicts import UNRELATED, Match, Verdict


class Step(StrEnum):
    """When a place is erased, in order. `forget` does the first step and lists the others as remains."""

    FORGET = "forget"
    GOLDEN = "golden"
    MODELS = "models"
    SUBJECT = "subject"


class Certainty(StrEnum):
    CERTAIN = "certain"
    DERIVED = "derived"
    LIKELY = "likely"  # Erased if a person says so, or if the caller asks to match by meaning.
    POSSIBLE = "possible"  # Erased only if a person says so. Also a record that could not be read.
    MENTION = "mention"  # Another subject's line. Erased only if a person says so, and never a leak.

    @property
    def is_sure(self) -> bool:
        return self in (Certainty.CERTAIN, Certainty.DERIVED)


CERTAINTIES = {
    Match.CERTAIN: Certainty.CERTAIN,
    Match.LIKELY: Certainty.LIKELY,
    Match.POSSIBLE: Certainty.POSSIBLE,
}
WHOLE = "Belongs to the person."
UNREADABLE = "Could not be opened, so it was not examined. Run a full verification."


@dataclass(frozen=True)
class Item:
    """Something found. `why` is shown to people and may be stored, so it quotes nothing."""

    place: str
    id: str
    certainty: Certainty = Certainty.CERTAIN
    why: str = ""
    held: bool = False


@dataclass(frozen=True)
class Scope:
    """What is being erased: one concept of a subject, some of its lines, or (`whole`) all of it."""

    tenant_id: int
    subject: str
    whole: bool = False
    concept: str | None = None
    # The lines (descendants included) and rules that go or went, for places whose records point at them.
    memory_ids: frozenset[str] = frozenset()
    matcher: Matcher | None = None
    # The request on whose behalf this is done. It erases its own concept and probes when it closes.
    request: str = ""
    # Other subjects' lines that mention the person, as `memory.mentions.scan` found them.
    mentions: frozenset[str] = frozenset()

    @property
    def details(self) -> dict[str, Any]:
        """What each ledger entry of this erasure says of it."""
        return {"request": self.request} if self.request else {}

    def verdicts(self, texts: Sequence[str]) -> list[Verdict]:
        return self.matcher.verdicts(texts) if self.matcher else [UNRELATED] * len(texts)

    def judge(self, texts: Sequence[str]) -> list[Certainty | None]:
        """Whether each text states the concept, for places whose records can quote it."""
        return [CERTAINTIES.get(verdict.match) for verdict in self.verdicts(texts)]


class Place(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    description: ClassVar[str]
    model: ClassVar[type[Sealed]]
    companions: ClassVar[tuple[type[Sealed], ...]] = ()  # Other models whose rows go with its own.
    step: ClassVar[Step] = Step.FORGET

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            PLACES[cls.name] = cls()

    @abstractmethod
    def find(self, scope: Scope) -> list[Item]:
        """What this place holds within the scope."""

    def erase(self, scope: Scope, ids: Sequence[str], *, actor: Actor, cause: str) -> list[str]:
        """Safe to repeat. Returns the ids that went."""
        return erasing.erase(self.model, ids, actor=actor, cause=cause, **scope.details)

    def check(self, scope: Scope) -> list[Item]:
        """What is still there afterwards."""
        return self.find(scope)

    def preview(self, ids: Sequence[str], *, actor: Actor) -> dict[str, str]:
        """Each item's text for the officer's review, where it has any. Never stored."""
        return {}

    def items(self, found: Mapping[str, tuple[Certainty, str]], subject: str) -> list[Item]:
        """Items for these records of one subject, each with its certainty and reason."""
        held = holds.held((id, subject) for id in found)
        return [Item(self.name, id, certainty, why, id in held) for id, (certainty, why) in found.items()]


class TextPlace(Place):
    """A place whose records are text, which may state or quote a fact."""

    @abstractmethod
    def texts(self, rows: Iterable[Sealed]) -> dict[str, str]:
        """By id. A row that cannot be opened is left out."""

    def rows(self, scope: Scope) -> list[Sealed]:
        return list(self.model._default_manager.filter(subject=scope.subject).order_by("written"))

    def find(self, scope: Scope) -> list[Item]:
        return self.items(self.examine(scope, self.rows(scope)), scope.subject)

    def examine(self, scope: Scope, rows: Sequence[Sealed]) -> dict[str, tuple[Certainty, str]]:
        if scope.whole:
            return {row.id: (Certainty.CERTAIN, WHOLE) for row in rows}
        return judged(scope, [row.id for row in rows], self.texts(rows)) if scope.matcher else {}

    def preview(self, ids: Sequence[str], *, actor: Actor) -> dict[str, str]:
        wanted = ids if actor.reads_text else []
        manager = self.model._default_manager
        found = (row for part in sql.chunks(wanted) for row in manager.filter(id__in=part))
        rows = sorted((row for row in found if row.tenant_id == actor.tenant_id), key=lambda row: row.subject)
        for subject, group in groupby(rows, lambda row: row.subject):
            access.record("view", subject, [row.id for row in group], actor=actor)
        return self.texts(rows)


def judged(scope: Scope, ids: Sequence[str], texts: Mapping[str, str]) -> dict[str, tuple[Certainty, str]]:
    """Those of the records that state the concept. One with no text was not examined, so it may."""
    verdicts = dict(zip(texts, scope.verdicts(list(texts.values())), strict=True))
    found = {}
    for id in ids:
        if id not in verdicts:
            found[id] = Certainty.POSSIBLE, UNREADABLE
        elif verdicts[id].match:
            found[id] = CERTAINTIES[verdicts[id].match], verdicts[id].why
    return found


PLACES: dict[str, Place] = {}
