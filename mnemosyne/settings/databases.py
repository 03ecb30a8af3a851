"""The main database and the vault."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured

from mnemosyne.settings.base import DATA_DIR, PRODUCTION, env


def _sqlite(name: str, *pragmas: str) -> dict[str, Any]:
    # temp_store: SQLite would otherwise copy pages to temporary files, out of an erasure's reach.
    shared = ("journal_mode=WAL", "synchronous=FULL", "temp_store=MEMORY")
    options = {
        "init_command": ";".join(f"PRAGMA {pragma}" for pragma in (*shared, *pragmas)),
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / name, "OPTIONS": options}


def _postgresql(variable: str) -> dict[str, Any]:
    database = env.db_url(variable)
    if database.get("ENGINE") != "django.db.backends.postgresql":
        raise ImproperlyConfigured(f"{variable} must be a postgres:// address.")
    options = {"prepare_threshold": 5, **database.get("OPTIONS", {})}
    return {**database, "OPTIONS": options}


def _address(database: dict[str, Any]) -> tuple[str, str, str]:
    return database["HOST"], str(database["PORT"] or 5432), database["NAME"]


if PRODUCTION:
    _main, _vault = _postgresql("DATABASE_URL"), _postgresql("VAULT_DATABASE_URL")
    if _address(_main) == _address(_vault):
        raise ImproperlyConfigured(
            "The vault must be a database of its own: a backup of the main database would keep erased keys."
        )
else:
    _main, _vault = _sqlite("main.sqlite3"), _sqlite("vault.sqlite3", "secure_delete=ON")

DATABASES = {"default": {**_main, "CONN_MAX_AGE": None}, "vault": {**_vault, "CONN_MAX_AGE": None}}
DATABASE_ROUTERS = ["ledger.routers.VaultRouter"]
