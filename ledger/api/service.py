from typing import Any

from django.http import HttpResponse
from drf_spectacular.generators import SchemaGenerator

from ledger import records
from ledger.actors import EVERYONE, OFFICERS, Actor
from ledger.http.routes import endpoint, job_response
from ledger.models.calls import Job


@endpoint("GET", "schema", roles=EVERYONE)
def schema(actor: Actor) -> dict[str, Any]:
    """This OpenAPI document."""
    return dict(SchemaGenerator().get_schema(public=True))


@endpoint("GET", "jobs/<id:id>", roles=EVERYONE, answers=dict[str, Any])
def job(actor: Actor, id: str) -> HttpResponse:
    """The answer of a call that returned 202, or 202 again with its progress."""
    found = records.get(Job, id, actor=actor)
    if found.actor["id"] != actor.id:
        actor.require(OFFICERS)
    return job_response(found, actor)
