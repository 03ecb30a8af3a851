import os
import socket
import subprocess
from http.client import HTTPConnection
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError, CommandParser
from filelock import FileLock, Timeout

from ledger import vault
from ledger.databases import migrate_both
from ledger.management.base import ServiceCommand
from mnemosyne import processes
from mnemosyne.supervisor import Supervisor

HOST = "127.0.0.1"


class Command(ServiceCommand):
    help = "Migrate, then run web, workers and beat on loopback until stopped."
    opens_vault = False  # not before it is migrated

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--demo", action="store_true", help="Add a tenant with invented data, and a login."
        )

    def handle(self, *args: Any, port: int, demo: bool, **options: Any) -> None:
        try:
            with FileLock(settings.DATA_DIR / "serve.lock", blocking=False):
                self.serve(port, demo)
        except Timeout:
            raise CommandError(f"Another `mnemosyne serve` is using {settings.DATA_DIR}.") from None
        except KeyboardInterrupt:
            pass

    def serve(self, port: int, demo: bool) -> None:
        try:  # Granian would share a port that is in use
            socket.create_server((HOST, port)).close()
        except (OSError, OverflowError) as error:
            raise CommandError(
                f"Cannot listen on port {port} ({error}). Choose another with --port."
            ) from None
        address = os.environ.setdefault("MNEMOSYNE_URL", f"http://{HOST}:{port}")
        call_command("fetch_models")
        if settings.PRODUCTION:  # every command migrates an embedded folder
            migrate_both()
        vault.check_keyring()
        login = _seed_demo() if demo else ""
        with Supervisor(processes.commands(HOST, port)) as supervisor:
            while not _answers(port):
                if not supervisor.tend(0.2):
                    return
            self.stdout.write(f"\nMnemosyne is ready at {address}\n{login}Press Ctrl-C to stop.")
            self.stdout.flush()
            while supervisor.tend(1):
                pass


def _seed_demo() -> str:
    """In a process of its own, so that the supervisor does not keep the models in memory."""
    seeded = subprocess.run([*processes.PYTHON, "mnemosyne", "seed_demo"], stdout=subprocess.PIPE, text=True)
    if seeded.returncode:
        raise CommandError("The demo's data could not be added.")
    return seeded.stdout


def _answers(port: int) -> bool:
    connection = HTTPConnection(HOST, port, timeout=2)
    try:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()
