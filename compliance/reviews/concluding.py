"""Sealing a review. It verifies the whole ledger first, so it runs as a job."""

from functools import partial

import msgspec
from django.utils import timezone

from compliance.models.reviews import Review
from compliance.reports import sealing
from compliance.reviews import casefile, reviewing
from compliance.reviews.report import KIND
from ledger import access, anchors, chain, jobs, records
from ledger.actors import OFFICERS, Actor
from ledger.models.calls import Job
from ledger.verification import runs
from ledger.verification.workers import Progress

JOB = "seal_review"


class SealedReview(msgspec.Struct):
    id: str
    reference: str


def start(review: Review, *, actor: Actor) -> Job:
    """A second call while the first job is still going gives that job."""
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        review.refresh_from_db()
        job = job_of(review)
        if job is None or job.state == Job.State.FAILED:
            job = jobs.start(JOB, actor=actor, review=review.id)
            review.sealing = job.id
            review.save(update_fields=["sealing"])
    return job


def open_and_verify(memory_ids: list[str], summary: str, *, read: int | None, actor: Actor) -> Review:
    """For the walk: the ledger is verified meanwhile, so that its last step has a result to show."""
    review = reviewing.open_review(memory_ids, summary, read=read, actor=actor)
    runs.start(runs.Mode.FULL, actor=actor)
    return review


def open_and_start(memory_ids: list[str], summary: str, findings: list[str], *, actor: Actor) -> Job:
    with chain.writing(actor.tenant_id):
        review = reviewing.open_review(memory_ids, summary, actor=actor)
        for finding in findings:
            reviewing.add_finding(review, finding, actor=actor)
        return start(review, actor=actor)


def job_of(review: Review) -> Job | None:
    return Job.objects.filter(id=review.sealing).first()


def seal(review: Review, *, actor: Actor, progress: Progress = lambda done, total: None) -> None:
    """A ledger that fails its verification does not stop this: the report then says so, first of all."""
    if review.sealed_at:
        return
    access.seal(actor=Actor.system(actor.tenant_id))
    anchors.try_publishing(actor.tenant_id)
    verification = runs.verify(runs.Mode.FULL, actor=actor, report=progress)
    with chain.writing(actor.tenant_id):
        if Review.objects.filter(id=review.id, sealed_at=None).update(sealed_at=timezone.now()):
            found = casefile.gather(review, verification, actor=actor)
            sealing.seal(
                KIND.name,
                review.id,
                found,
                reference=review.reference,
                subjects=[dossier.subject for dossier in found.memories],
                entries=casefile.positions(review, found),
                disclosures=found.records(),
                actor=actor,
            )


@jobs.kind(JOB)
def _work(job: Job, actor: Actor, review: str) -> SealedReview:
    row = records.get(Review, review, actor=actor)
    seal(row, actor=actor, progress=partial(jobs.report_progress, job))
    return SealedReview(row.id, row.reference)
