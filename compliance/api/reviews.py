from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta

from compliance.models.reviews import Review
from compliance.reports import routes
from compliance.reviews import concluding, report, reviewing
from ledger import records
from ledger.actors import OFFICERS, REVIEWERS, Actor
from ledger.http.bodies import Body
from ledger.http.routes import endpoint
from ledger.limits import Id, Text
from ledger.models.calls import Job


class NewReview(Body):
    memory_ids: Annotated[list[Id], Meta(min_length=1, max_length=reviewing.MEMORIES)]
    summary: Text
    findings: Annotated[list[Text], Meta(max_length=reviewing.FINDINGS)] = []


class ReviewStatus(msgspec.Struct):
    id: str
    reference: str
    memory_ids: list[str]
    opened_at: datetime
    sealed_at: datetime | None


@endpoint("POST", "reviews", roles=OFFICERS, answers=concluding.SealedReview)
def review(actor: Actor, body: NewReview) -> Job:
    """Review these memories: verify the whole ledger, and seal their evidence into a report."""
    return concluding.open_and_start(body.memory_ids, body.summary, body.findings, actor=actor)


@endpoint("GET", "reviews/<id:id>", roles=REVIEWERS)
def review_status(actor: Actor, id: str) -> ReviewStatus:
    """Which memories a review is about, and whether it is sealed."""
    row = records.get(Review, id, actor=actor)
    return ReviewStatus(row.id, row.reference, row.memory_ids, row.created, row.sealed_at)


routes.serve_api(report.KIND)
