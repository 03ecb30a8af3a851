import os
from typing import Any

from django.core.management.base import CommandParser

from ledger import vault
from ledger.databases import when_reachable
from ledger.management.base import ServiceCommand
from mnemosyne import processes


class Command(ServiceCommand):
    help = "Become one process of a production set-up. Run any number of each, but one beat."
    opens_vault = False  # it waits for the vault first

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("process", choices=["web", *processes.POOLS, "beat"])
        parser.add_argument("--host", default="127.0.0.1", help="for web")
        parser.add_argument("--port", type=int, default=8000, help="for web")
        parser.add_argument("--workers", type=int, default=1, help="for web: how many processes")

    def handle(self, *args: Any, process: str, host: str, port: int, workers: int, **options: Any) -> None:
        when_reachable(vault.check_keyring)
        command = processes.commands(host, port, workers)[process]
        os.execvp(command[0], command)
