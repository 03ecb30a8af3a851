"""Tables. They hold no logic."""

from ledger.discovery import import_submodules

import_submodules(__name__)
