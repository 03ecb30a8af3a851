"""Where checkpoints are published and time-stamped, and how the ledger is verified."""

import os
from pathlib import Path

from mnemosyne.settings.base import DATA_DIR, env

STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    "anchors": env.json(
        "MNEMOSYNE_ANCHORS",
        {"BACKEND": "ledger.anchor_storage.FolderStorage", "OPTIONS": {"location": DATA_DIR / "anchors"}},
    ),
}

TIMESTAMP_URL = env.str("MNEMOSYNE_TIMESTAMP_URL", "")
TIMESTAMP_ROOTS = Path(_roots) if (_roots := env.str("MNEMOSYNE_TIMESTAMP_ROOTS", "")) else None
TIMESTAMP_SECONDS = env.int("MNEMOSYNE_TIMESTAMP_SECONDS", 30)

VERIFICATION_WORKERS = env.int("MNEMOSYNE_VERIFICATION_WORKERS", max(os.cpu_count() or 2, 2))
ADMINS = [("", address) for address in env.list("MNEMOSYNE_ALARM_MAIL", default=[])]
