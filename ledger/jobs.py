"""Long work on Celery. The state is in the database, so a lost message or a dead worker only delays it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

import msgspec
from celery import shared_task
from celery.schedules import BaseSchedule
from django.db import DatabaseError, OperationalError, connections, transaction
from django.db.models import F
from django.utils import timezone

from ledger import errors, ids
from ledger.actors import Actor
from ledger.models.calls import Job

Work = TypeVar("Work", bound=Callable[..., Any])
State = Job.State

HEARTBEAT_SECONDS = 2
SILENCE = timedelta(seconds=15)
MAX_ATTEMPTS = 50
KEPT_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Kind:
    work: Callable[..., Any]
    present: Callable[[Actor, Any], Any]


kinds: dict[str, Kind] = {}
routes: dict[str, dict[str, str]] = {}
schedule: dict[str, dict[str, Any]] = {}


def kind(
    name: str, *, present: Callable[[Actor, Any], Any] = lambda actor, result: result
) -> Callable[[Work], Work]:
    """Register `work(job, actor, **arguments)`, which must be safe to repeat.

    Its result is stored in the clear. `present(actor, result)` makes the caller's answer from it.
    """

    def register(work: Work) -> Work:
        kinds[name] = Kind(work, present)
        return work

    return register


def task(queue: str) -> Callable[[Callable[..., Any]], Any]:
    """A Celery task that the workers of this queue run."""

    def register(work: Callable[..., Any]) -> Any:
        name = f"{work.__module__}.{work.__name__}"
        routes[name] = {"queue": queue}
        return shared_task(name=name)(work)

    return register


def periodic(every: float | BaseSchedule, *, queue: str = "upkeep") -> Callable[[Callable[[], None]], Any]:
    """A task that beat starts every so many seconds, or by a crontab. Missed turns do not pile up."""

    def register(work: Callable[[], None]) -> Any:
        made = task(queue)(work)
        name = f"{work.__module__}.{work.__name__}"
        expires = max(every, 5) if isinstance(every, float | int) else None
        schedule[name] = {"task": name, "schedule": every, "options": {"expires": expires}}
        return made

    return register


def send(task: Any, *arguments: Any) -> None:
    """Start a task after the commit. If the broker is down the caller goes on, so a sweep must cover for it."""
    transaction.on_commit(lambda: task.apply_async(arguments, retry=False), robust=True)


def start(name: str, *, actor: Actor, **arguments: Any) -> Job:
    job = Job.objects.create(
        id=ids.new_id("job"), tenant_id=actor.tenant_id, actor=asdict(actor), kind=name, arguments=arguments
    )
    send(run, job.id)
    return job


def report_progress(job: Job, done: int, total: int) -> None:
    Job.objects.filter(id=job.id).update(done=done, total=total)


def wait(job: Job, seconds: float) -> Job:
    """The job once it has finished, or as it stands when the time is up."""
    started = time.monotonic()
    while (
        not (job := Job.objects.get(id=job.id)).finished and (waited := time.monotonic() - started) < seconds
    ):
        time.sleep(min(0.01 + waited / 50, 0.2))
    return job


def answer(job: Job, *, actor: Actor) -> Any:
    """A finished job's answer. If it was refused, this raises the refusal."""
    if job.state == State.FAILED:
        raise getattr(errors, job.result["error"])(job.result["detail"], field=job.result["field"])
    return kinds[job.kind].present(actor, job.result)


@task("jobs")
def run(job_id: str) -> None:
    claim = {"state": State.RUNNING, "heartbeat": timezone.now(), "attempts": F("attempts") + 1}
    if not Job.objects.filter(id=job_id, state=State.WAITING).update(**claim):
        return
    job = Job.objects.get(id=job_id)
    ours = Job.objects.filter(id=job_id, attempts=job.attempts)
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise errors.Unavailable(f"This job was interrupted {MAX_ATTEMPTS} times. Start it again.")
        with _beating(partial(_touch, job_id)):
            result = kinds[job.kind].work(job, Actor(**job.actor), **job.arguments)
        ours.update(state=State.DONE, result=msgspec.to_builtins({} if result is None else result))
    except errors.Refused as refusal:
        ours.update(state=State.FAILED, result=_failure(refusal))
    except OperationalError:
        raise  # the database is away or full; `revive` will start the job again
    except Exception:
        ours.update(
            state=State.FAILED, result=_failure(errors.Unavailable("The job failed. See the server's log."))
        )
        raise


def revive() -> None:
    """Send again each job whose message was lost or whose worker has gone silent."""
    now = timezone.now()
    Job.objects.filter(state__in=[State.DONE, State.FAILED], heartbeat__lt=now - KEPT_FOR).delete()
    silent = Job.objects.filter(state__in=[State.WAITING, State.RUNNING], heartbeat__lt=now - SILENCE)
    for job_id in list(silent.values_list("id", flat=True)):
        if silent.filter(id=job_id).update(state=State.WAITING, heartbeat=now):
            send(run, job_id)


def _failure(refusal: errors.Refused) -> dict[str, str | None]:
    name = next(cls.__name__ for cls in type(refusal).__mro__ if cls.__module__ == errors.__name__)
    return {"error": name, "detail": refusal.detail, "field": refusal.field}


def _touch(job_id: str) -> None:
    Job.objects.filter(id=job_id).update(heartbeat=timezone.now())


@contextmanager
def _beating(beat: Callable[[], None]) -> Iterator[None]:
    stop = threading.Event()

    def keep_beating() -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):
                beat()
            connections.close_all()

    threading.Thread(target=keep_beating, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
