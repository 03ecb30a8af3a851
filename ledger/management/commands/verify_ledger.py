from typing import Any

from django.core.management.base import CommandParser

from ledger import tenants
from ledger.management.base import ServiceCommand
from ledger.management.offline import verify_and_tell
from ledger.models.tenants import Tenant
from ledger.verification.runs import Mode


class Command(ServiceCommand):
    help = "Verify the chain, its anchors and the stored records. The exit status is 1 if any fails."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", help="all of them if left out")
        parser.add_argument("--mode", choices=Mode.values, default=Mode.FULL.value)

    def handle(self, *args: Any, tenant: str | None, mode: str, **options: Any) -> None:
        verify_and_tell(self, [tenants.named(tenant)] if tenant else Tenant.objects.order_by("name"), mode)
