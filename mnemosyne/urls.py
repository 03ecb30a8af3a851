from django.urls import include, path
from django.utils.module_loading import autodiscover_modules

from ledger.http import routes
from mnemosyne import health

autodiscover_modules("api")

urlpatterns = [
    *routes.urlpatterns(),
    path("healthz", health.ready, name="healthz"),
    path("", include("compliance.urls")),
]
