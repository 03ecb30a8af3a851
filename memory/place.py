"""What a place that can hold a person's data must be able to do, and the one list of such places."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

from ledger.actors import Actor
from ledger.models.sealed import Sealed
from memory import erasing


class Step(StrEnum):
    """When a place is erased. `forget` and `delete` do the first step and list the others as remains."""

    FORGET = "forget"
    GOLDEN = "golden"
    MODELS = "models"


class Certainty(StrEnum):
    CERTAIN = "certain"
    DERIVED = "derived"
    LIKELY = "likely"
    MENTION = "mention"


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
    """What is being erased: one concept of a subject, some of its lines, or (with neither) all of it."""

    tenant_id: int
    subject: str
    whole: bool = False
    concept: str | None = None
    # The lines that go, with their descendants, for places whose records point at lines.
    memory_ids: frozenset[str] = frozenset()
    # Whether each text states the concept, for places whose records can quote it.
    judge: Callable[[Sequence[str]], list[Certainty | None]] = lambda texts: [None] * len(texts)
    # The request on whose behalf this is done. It erases its own concept and probes when it closes.
    request: str = ""


class Place(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    description: ClassVar[str]
    model: ClassVar[type[Sealed]]
    step: ClassVar[Step] = Step.FORGET

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            PLACES[cls.name] = cls()

    @abstractmethod
    def find(self, scope: Scope) -> list[Item]:
        """What this place holds within the scope."""

    def erase(self, scope: Scope, ids: Sequence[str], *, actor: Actor, cause: str) -> list[str]:
        """Safe to repeat. Returns the ids that went."""
        details = {"request": scope.request} if scope.request else {}
        return erasing.erase(self.model, ids, actor=actor, cause=cause, **details)

    def check(self, scope: Scope) -> list[Item]:
        """What is still there afterwards."""
        return self.find(scope)

    def preview(self, ids: Sequence[str], *, actor: Actor) -> dict[str, str]:
        """Each item's text for the officer's review, where it has any. Never stored."""
        return {}


PLACES: dict[str, Place] = {}
