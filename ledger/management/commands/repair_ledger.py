from typing import Any

from django.core.management.base import CommandParser

from ledger import tenants
from ledger.actors import Actor
from ledger.management.offline import OfflineCommand, verify_and_tell
from ledger.recovery import mending


class Command(OfflineCommand):
    help = "After tampering: rebuild a chain from its anchors. Copy the database first, as evidence."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", required=True)

    def handle(self, *args: Any, tenant: str, **options: Any) -> None:
        found = tenants.named(tenant)
        self.stdout.write(f"{found.name}: {mending.repair(actor=Actor.command_line(found.pk))}.")
        verify_and_tell(self, [found])
