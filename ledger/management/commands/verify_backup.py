from typing import Any

import environ
from django.core.management.base import CommandError, CommandParser

from ledger.management.base import ServiceCommand
from ledger.recovery import backups
from ledger.sql import MAIN, VAULT


class Command(ServiceCommand):
    help = "Verify a PostgreSQL backup that you have restored into two scratch databases."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("main_url", help="the postgres:// address of the restored main database")
        parser.add_argument("vault_url", help="that of the restored vault")

    def handle(self, *args: Any, main_url: str, vault_url: str, **options: Any) -> None:
        if not all(url.startswith(("postgres://", "postgresql://")) for url in (main_url, vault_url)):
            raise CommandError("Give two postgres:// addresses.")
        copies = {MAIN: environ.Env.db_url_config(main_url), VAULT: environ.Env.db_url_config(vault_url)}
        backups.verify(copies)
        self.stdout.write("The backup is verified.")
