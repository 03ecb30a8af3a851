from django.urls import include, path
from django.utils.module_loading import autodiscover_modules

from compliance.recipients import callback
from ledger.health import ledger_health
from ledger.http import routes
from mnemosyne import health, metrics

autodiscover_modules("api")

urlpatterns = [
    *routes.urlpatterns(),
    path("v1/notices/<id:notice_id>/confirm", callback.confirm, name="confirm-notice"),
    path("healthz", health.ready, name="healthz"),
    path("healthz/ledger", ledger_health, name="ledger-health"),
    path("metrics", metrics.exposition, name="metrics"),
    path("", include("compliance.urls")),
]
