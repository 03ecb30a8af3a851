from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from ledger import anchors, ids, stamps, tenants
from ledger.management.base import ServiceCommand
from ledger.models.tenants import Tenant


class Command(ServiceCommand):
    help = "Publish a checkpoint now, and print it with its verifier key for a paper archive."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", help="all of them if left out")

    def handle(self, *args: Any, tenant: str | None, **options: Any) -> None:
        for each in [tenants.named(tenant)] if tenant else Tenant.objects.order_by("name"):
            checkpoint = anchors.publish(each.pk)
            stamps.stamp_latest(each.pk)
            self.stdout.write(f"Checkpoint of {each.name} at {ids.timestamp(timezone.now())}:\n\n")
            self.stdout.write(f"{checkpoint.note.decode()}\nVerifier key:\n{checkpoint.key}\n\n")
