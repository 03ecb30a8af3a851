"""The Django admin. It reads tables directly, and changes them only through the services."""

from ledger.discovery import import_submodules

import_submodules(__name__)
