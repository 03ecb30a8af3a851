"""Routes under /v1. Each calls a service."""

from ledger.discovery import import_submodules

import_submodules(__name__)
