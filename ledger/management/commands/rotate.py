from typing import Any

from django.core.management.base import CommandParser

from ledger import anchors, rotation
from ledger.management.base import ServiceCommand
from ledger.models.tenants import Tenant


class Command(ServiceCommand):
    help = "Replace a secret key. The product may go on serving."

    def add_arguments(self, parser: CommandParser) -> None:
        steps = parser.add_subparsers(dest="step", required=True)
        steps.add_parser("master", help="Wrap the vault under a new master key, or carry on doing so.")
        steps.add_parser(
            "retire", help="Destroy the old master key, once a backup under the new one is verified."
        )
        steps.add_parser("signing", help="Sign checkpoints with a new key from now on.")

    def handle(self, *args: Any, step: str, **options: Any) -> str:
        if step == "master":
            done = rotation.rotate_master(self.show_progress)
            return (
                f"Rewrapped {done:,} keys. Copy the new keyring to where you keep it, make and verify a backup, "
                "then run `mnemosyne rotate retire`."
            )
        if step == "retire":
            rotation.retire_old_master()
            return "The old master key is out of the keyring. Now destroy every older copy of the keyring."
        rotation.rotate_signing()
        keys = [f"{tenant}: {anchors.verifier_key(tenant.pk)}" for tenant in Tenant.objects.all()]
        return "\n".join(
            ["Give auditors the new verifier keys. Earlier bundles verify with the earlier keys.", *keys]
        )

    def show_progress(self, done: int) -> None:
        self.stderr.write(f"{done:,} keys", ending="\r", style_func=str)
        self.stderr.flush()
