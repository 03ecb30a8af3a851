"""Keeps the vault's tables in the vault's database, and everything else out of it."""

from typing import Any

from django.db.models import Model

from ledger.sql import MAIN, VAULT


def _home(model_name: str | None) -> str:
    """A model lives in the vault if its name starts with "Vault"."""
    return VAULT if (model_name or "").startswith("vault") else MAIN


class VaultRouter:
    def db_for_read(self, model: type[Model], **hints: Any) -> str:
        return _home(model._meta.model_name)

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, model_name: str | None = None, **hints: Any) -> bool:
        return db == _home(model_name)
