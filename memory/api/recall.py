from typing import Annotated

from msgspec import Meta

from ledger.actors import EVERYONE, Actor
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Text
from memory import recall
from memory.language import hub, network
from memory.statements import SubjectName


class RecallRequest(Body):
    subject: SubjectName
    query: Text
    k: Annotated[int, Meta(ge=1, le=1000)] = 10


@endpoint("POST", "memory/recall", roles=EVERYONE, writes=False)
def recall_lines(actor: Actor, body: RecallRequest) -> recall.Recollection:
    """The subject's best lines for a query. `pending` counts lines that only their words can find so far."""
    network.keep_loaded(hub.ENCODER)
    return recall.recall(body.subject, body.query, body.k, actor=actor)
