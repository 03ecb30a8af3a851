import sqlite3
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from ledger import keyring
from ledger.management.base import ServiceCommand
from ledger.recovery import backups


class Command(ServiceCommand):
    help = "Copy the embedded databases into a new folder, also while serving, and verify the copy."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        try:
            backups.make(folder)
        except (OSError, sqlite3.Error) as error:
            raise CommandError(f"The backup is not complete: {error}") from None
        self.stdout.write(f"Backed up to {folder}, and verified.")
        self.stdout.write(f"It opens only with {keyring.location()}. Keep a copy of that apart from it.")
