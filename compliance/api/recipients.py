from typing import Annotated

import msgspec
from msgspec import Meta

from compliance.models.recipients import Notice, Recipient
from compliance.models.requests import Request
from compliance.recipients import overview, register, telling
from compliance.requests import recording
from ledger import limits
from ledger.actors import OFFICERS, REVIEWERS, Actor
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Id, Text


class RecipientFields(Body):
    name: limits.Label
    keys: Annotated[
        list[Id], Meta(max_length=100, description="The ids of the API keys that it reads with.")
    ] = []
    always: bool = False
    instructions: str = ""
    active: bool = True


class RecipientView(msgspec.Struct):
    id: str
    name: str
    keys: list[str]
    always: bool
    active: bool
    webhook: bool

    @classmethod
    def of(cls, recipient: Recipient) -> "RecipientView":
        keys, webhook = [key.id for key in recipient.keys.all()], bool(register.route(recipient).address)
        return cls(recipient.id, recipient.name, keys, recipient.always, recipient.active, webhook)


class RecipientList(msgspec.Struct):
    recipients: list[RecipientView]


class RecipientChoice(Body):
    recipient: Id
    leave_out_because: Text | None = None


class NoticeView(msgspec.Struct):
    """`id` is null for a recipient that is only suggested so far."""

    id: str | None
    recipient: str
    name: str
    state: str
    why: str
    trouble: str


class NoticeList(msgspec.Struct):
    """`unregistered` are the keys and users that read or exported the subject, and stand for no recipient."""

    notices: list[NoticeView]
    unregistered: list[str]


class NoticeStatement(Body):
    statement: Text


@endpoint("GET", "recipients", roles=REVIEWERS)
def list_recipients(actor: Actor) -> RecipientList:
    """The register of recipients."""
    return RecipientList([RecipientView.of(each) for each in register.listed(actor=actor)])


@endpoint("POST", "recipients", roles=OFFICERS)
def add(actor: Actor, body: RecipientFields) -> RecipientView:
    """Add a recipient. It is told by hand until an admin gives it a webhook on its page."""
    return RecipientView.of(register.save(None, **msgspec.structs.asdict(body), actor=actor))


@endpoint("POST", "recipients/<id:id>", roles=OFFICERS)
def replace(actor: Actor, id: str, body: RecipientFields) -> RecipientView:
    """Replace what the register says of a recipient. Its webhook stays."""
    return RecipientView.of(register.save(id, **msgspec.structs.asdict(body), actor=actor))


@endpoint("GET", "erasures/<id:id>/recipients", roles=REVIEWERS)
def notices(actor: Actor, id: str) -> NoticeList:
    """Who will be told of this erasure, or has been."""
    return _listed(recording.get_erasure(id, actor=actor), actor)


@endpoint("POST", "erasures/<id:id>/recipients", roles=OFFICERS)
def choose(actor: Actor, id: str, body: RecipientChoice) -> NoticeList:
    """Have a recipient told, or told again; or give a reason to leave it out."""
    request = recording.get_erasure(id, actor=actor)
    if body.leave_out_because is None:
        telling.include(request, body.recipient, actor=actor)
    else:
        telling.leave_out(request, body.recipient, body.leave_out_because, actor=actor)
    return _listed(request, actor)


@endpoint("POST", "notices/<id:id>/attest", roles=OFFICERS)
def attest(actor: Actor, id: str, body: NoticeStatement) -> NoticeList:
    """Close a notice with your word that the recipient was told."""
    return _listed(telling.attest(id, body.statement, actor=actor).request, actor)


@endpoint("POST", "notices/<id:id>/abandon", roles=OFFICERS)
def abandon(actor: Actor, id: str, body: NoticeStatement) -> NoticeList:
    """Stop waiting for a silent recipient. The report and the reply say that it did not confirm."""
    return _listed(telling.abandon(id, body.statement, actor=actor).request, actor)


def _listed(request: Request, actor: Actor) -> NoticeList:
    found = overview.of(request, actor=actor)
    views = []
    for each in found.standings:
        notice = each.notice or Notice(id="")
        views.append(
            NoticeView(
                notice.id or None,
                each.recipient.id,
                each.recipient.name,
                each.state.value,
                each.why,
                notice.trouble,
            )
        )
    return NoticeList(views, [reader.actor for reader in found.unregistered])
