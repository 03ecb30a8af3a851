"""The places that can hold a person's data."""

from ledger.discovery import import_submodules

import_submodules(__name__)
