import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, reset_queries
from django.http import HttpResponse
from django.urls import get_resolver

from mnemosyne import lending

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mnemosyne.settings")
_django = get_wsgi_application()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """Granian sends a list in one piece, and streams anything else."""
    response = _django(environ, start_response)
    if not isinstance(response, HttpResponse):
        return response
    response.close()
    return [response.content]


def _get_ready() -> None:
    from ledger.databases import drop_dead_connections, when_reachable
    from ledger.verification.runs import check_at_start

    get_resolver().check()  # imports every view now, and not during the first request
    when_reachable(check_at_start)
    # Between requests a thread has no connections for these to look after.
    request_started.disconnect(reset_queries)
    request_started.disconnect(close_old_connections)
    request_finished.disconnect(close_old_connections)
    request_started.connect(lending.lend)
    request_started.connect(drop_dead_connections)
    request_finished.connect(lending.take_back)


_get_ready()
