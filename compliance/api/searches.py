from typing import Annotated

from msgspec import Meta

from compliance.people import searching
from ledger import limits
from ledger.actors import OFFICERS, Actor
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.models.calls import Job


class NewSearch(Body):
    phrase: Annotated[str, Meta(min_length=1, max_length=limits.LABEL)]


@endpoint("POST", "search", roles=OFFICERS, answers=searching.SearchResult)
def search(actor: Actor, body: NewSearch) -> Job:
    """Find a name or phrase in every subject's id, memories, rules, aliases and notes."""
    return Job.objects.get(id=searching.start(body.phrase, actor=actor).job)
