from django.urls import include, path

from compliance import pages
from compliance.admin.base import site
from compliance.pages import guards
from ledger.discovery import import_submodules

import_submodules(pages.__name__)

urlpatterns = [
    *guards.registered,
    path("", include("compliance.accounts.urls")),
    path("admin/", site.urls),
]
