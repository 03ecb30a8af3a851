from typing import Annotated

from msgspec import Meta

from ledger.actors import Actor
from ledger.errors import Refused
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Id
from ledger.models.calls import Job
from memory import deleting
from memory.deleting import Deleted
from memory.forgetting import Forgotten, Options
from memory.inventory import CONCEPT_LIMIT
from memory.statements import SubjectName
from memory.tasks.forgetting import delete_or_start, forget_or_start


class ForgetRequest(Options, kw_only=True):
    subject: SubjectName
    concept: Annotated[str, Meta(min_length=1, max_length=CONCEPT_LIMIT, description="The fact to forget.")]


class DeleteRequest(Body):
    subject: SubjectName | None = None
    memory_id: Id | None = None
    hard: Annotated[bool | None, Meta(description="With `memory_id`: erase it for good.")] = None


@endpoint("POST", "memory/forget", slow=True, answers=Forgotten)
def forget(actor: Actor, body: ForgetRequest) -> Forgotten | Job:
    """Erase one fact about a subject with all that derives from it, then check what is left by meaning."""
    options = Options(match=body.match, dry_run=body.dry_run, also=body.also, keep=body.keep)
    return forget_or_start(body.subject, body.concept, options, actor=actor)


@endpoint("POST", "memory/delete", slow=True, answers=Deleted)
def delete(actor: Actor, body: DeleteRequest) -> Deleted | Job:
    """Erase a whole subject, or delete one line: reversibly, or for good with `hard`."""
    if body.memory_id is not None and body.subject is None:
        if body.hard:
            return deleting.delete_line(body.memory_id, actor=actor)
        return deleting.delete_line_softly(body.memory_id, actor=actor)
    if body.subject is None or body.memory_id is not None:
        raise Refused("Give either `subject` or `memory_id`, and not both.", field="subject")
    if body.hard is False:
        raise Refused("Deleting a subject cannot be undone. Only one line can be soft-deleted.", field="hard")
    return delete_or_start(body.subject, actor=actor)
