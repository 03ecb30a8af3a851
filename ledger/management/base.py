from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import ProgrammingError
from psycopg.errors import UndefinedColumn, UndefinedTable

from ledger import vault
from ledger.databases import migrate_both
from ledger.errors import Refused


class ServiceCommand(BaseCommand):
    """Shows a service's refusal as one line, with exit status 1.

    An embedded data folder is brought up to date first; production is migrated by its operator.
    """

    requires_system_checks: list[str] = []
    opens_vault = True

    def execute(self, *args: Any, **options: Any) -> Any:
        if not settings.PRODUCTION:
            migrate_both()
        try:
            if self.opens_vault:
                vault.check_keyring()
            return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(refusal.detail) from None
        except ProgrammingError as error:
            if not isinstance(error.__cause__, UndefinedTable | UndefinedColumn):
                raise
            raise CommandError("The databases are not up to date. Run `mnemosyne migrate`.") from None
