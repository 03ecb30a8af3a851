"""The data folder and the keyring, which must be there before settings can load."""

import os
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from ledger import keyring

PRODUCTION_VARIABLES = ("DATABASE_URL", "VAULT_DATABASE_URL", "CELERY_BROKER_URL")


def is_production() -> bool:
    missing = [name for name in PRODUCTION_VARIABLES if not os.environ.get(name)]
    if 0 < len(missing) < len(PRODUCTION_VARIABLES):
        raise ImproperlyConfigured(f"Production also needs {' and '.join(missing)}.")
    return not missing


def locate() -> Path:
    """The data folder. Its place and the keyring's go into the environment, for child processes."""
    data = Path(os.environ.get("MNEMOSYNE_DATA", "mnemosyne-data")).expanduser().resolve()
    os.environ["MNEMOSYNE_DATA"] = str(data)
    os.environ.setdefault("MNEMOSYNE_KEYRING", str(data / "secrets" / "keyring.json"))
    return data


def prepare() -> Path:
    """The data folder, ready for use. Only an embedded folder with no vault yet is given new secrets."""
    data, production = locate(), is_production()
    if not keyring.location().exists():
        if production:
            raise ImproperlyConfigured(
                f"The secrets are missing: there is no keyring at {keyring.location()}. Set MNEMOSYNE_KEYRING "
                "to yours, or run `mnemosyne init` once for a new installation."
            )
        if (data / "vault.sqlite3").exists():
            raise ImproperlyConfigured(
                f"This vault opens only with its keyring. Put it at {keyring.location()}."
            )
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            keyring.create(keyring.location())
    if not production:
        (data / "broker").mkdir(parents=True, exist_ok=True)
    return data


def create_keyring() -> str:
    locate()
    try:
        keyring.create(keyring.location())
    except FileExistsError:
        raise ImproperlyConfigured(f"There is a keyring at {keyring.location()} already.") from None
    return f"Wrote {keyring.location()}. Keep a copy apart from the backups: nothing opens without it."
