from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from filelock import FileLock, Timeout

from ledger.actors import Actor
from ledger.errors import Refused
from ledger.models.tenants import Tenant
from ledger.verification import runs


class OfflineCommand(BaseCommand):
    """Rewrites the databases, which may be damaged, while `mnemosyne serve` is stopped."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            with FileLock(settings.DATA_DIR / "serve.lock", blocking=False):
                return super().execute(*args, **options)
        except Timeout:
            raise CommandError(f"Stop `mnemosyne serve` first: it is using {settings.DATA_DIR}.") from None
        except Refused as refusal:
            raise CommandError(refusal.detail) from None
        except OSError as error:
            raise CommandError(error) from None


def verify_and_tell(command: BaseCommand, tenants: Iterable[Tenant], mode: str = runs.Mode.FULL) -> None:
    """Exit status 1 unless every ledger holds."""
    intact = True
    for tenant in tenants:
        run = runs.verify(mode, actor=Actor.command_line(tenant.pk))
        intact &= bool(run.valid)
        verdict = f"intact, {run.total} entries." if run.valid else f"BROKEN. {run.reason}"
        command.stdout.write("\n  ".join([f"{tenant.name}: {verdict}", *run.not_covered]))
    if not intact:
        raise CommandError("The ledger does not verify.")
