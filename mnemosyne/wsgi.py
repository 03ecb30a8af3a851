import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mnemosyne.settings")
application = get_wsgi_application()


def _get_ready() -> None:
    from ledger.databases import when_reachable
    from ledger.verification.runs import check_at_start

    get_resolver().check()  # imports every view now, and not during the first request
    when_reachable(check_at_start)


_get_ready()
