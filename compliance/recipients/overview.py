"""A request's recipients as an officer sees them: chosen, suggested, and the rest of the register."""

from dataclasses import dataclass

from compliance.models.recipients import Notice, Recipient
from compliance.models.requests import Request
from compliance.recipients import readers, register, telling
from ledger import notes, tenants
from ledger.actors import Actor

State = Notice.State


@dataclass(frozen=True)
class Standing:
    """`notice` is None for a recipient that is only suggested so far."""

    recipient: Recipient
    why: str
    notice: Notice | None = None
    statement: str = ""
    closed_by: str = ""

    @property
    def state(self) -> Notice.State:
        return State(self.notice.state if self.notice else State.PLANNED)


@dataclass(frozen=True)
class Overview:
    standings: list[Standing]
    others: list[Recipient]
    unregistered: list[readers.Reader]
    started: bool
    can_choose: bool

    @property
    def is_sending(self) -> bool:
        """Whether an attempt is only seconds away, so that a page should watch for its result."""
        notices = (each.notice for each in self.standings if each.notice)
        return any(notice.state == State.SENDING and notice.attempts < 2 for notice in notices)


def of(request: Request, *, actor: Actor) -> Overview:
    suggested, started = readers.suggest(request.subject, actor=actor), telling.has_started(request)
    notices = list(request.notices.select_related("recipient")) if started or request.is_open else []
    statements = notes.texts([notice.note for notice in notices], actor=actor)
    names = tenants.actor_names(notice.closed_by for notice in notices if notice.note)
    standings = {
        notice.recipient: Standing(
            notice.recipient,
            suggested.reasons.get(notice.recipient, ""),
            notice,
            statements.get(notice.note, ""),
            names.get(notice.closed_by, ""),
        )
        for notice in notices
    }
    if request.is_open and not started:
        standings = {each: Standing(each, why) for each, why in suggested.reasons.items()} | standings
    return Overview(
        sorted(standings.values(), key=lambda standing: standing.recipient.name),
        [each for each in register.listed(actor=actor).filter(active=True) if each not in standings],
        suggested.unregistered,
        started,
        telling.can_choose(request),
    )
