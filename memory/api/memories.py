import msgspec

from ledger.actors import EVERYONE, Actor
from ledger.errors import Refused
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from memory import listing, retaining
from memory.statements import NewMemory, SubjectName


class Retained(msgspec.Struct):
    memory_id: str


class NewMemories(Body):
    memories: list[NewMemory]


class RetainedBatch(msgspec.Struct):
    memory_ids: list[str]


class ListRequest(Body):
    subject: SubjectName
    cursor: str | None = None


@endpoint("POST", "memory/retain")
def retain(actor: Actor, body: NewMemory) -> Retained:
    """Remember one line about a subject."""
    return Retained(retaining.retain([body], actor=actor)[0])


@endpoint("POST", "memory/retain_batch")
def retain_batch(actor: Actor, body: NewMemories) -> RetainedBatch:
    """Remember up to 5,000 lines, all or none."""
    try:
        return RetainedBatch(retaining.retain(body.memories, actor=actor))
    except retaining.BadMemory as bad:
        field = f"memories[{bad.index}].{bad.field}"
        raise Refused(f"{field}: {bad.detail}", field=field) from None


@endpoint("POST", "memory/list", roles=EVERYONE, writes=False)
def list_lines(actor: Actor, body: ListRequest) -> listing.Listing:
    """A subject's current lines, oldest first, 1,000 at a time."""
    return listing.list_lines(body.subject, body.cursor, actor=actor)
