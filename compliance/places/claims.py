"""What a claim means for cases: it waits for open requests, and the others follow the person."""

from compliance.models.requests import Request
from compliance.models.reviews import ReviewedLine
from ledger.errors import Conflict
from memory.transfer import claiming


def follow(source: str, target: str) -> None:
    """Their notes are filed under no subject, so an erasure finds them only through these references."""
    requests = Request.objects.filter(subject=source)
    if requests.exclude(state=Request.State.CLOSED).exists():
        raise Conflict("The subject to be claimed has an open request. An officer must close it first.")
    requests.update(subject=target)
    ReviewedLine.objects.filter(subject=source).update(subject=target)


claiming.before_claiming.append(follow)
