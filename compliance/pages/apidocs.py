"""The OpenAPI document as a page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from compliance.pages.guards import page
from ledger.actors import Actor
from ledger.api.service import schema


@page("api-docs", name="api_docs")
def api_docs(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "api_docs.html", {"schema": schema(actor)})
