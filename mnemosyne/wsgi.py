import os

from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mnemosyne.settings")
application = get_wsgi_application()
get_resolver().url_patterns  # noqa: B018 (import every view now, not during the first request)

from ledger.verification.runs import check_at_start  # noqa: E402 (models need the set-up above)

check_at_start()
connections.close_all()
