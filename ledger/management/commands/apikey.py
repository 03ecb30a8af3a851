from typing import Any

from django.core.management.base import CommandParser

from ledger import apikeys, tenants
from ledger.actors import Actor, Role
from ledger.management.base import ServiceCommand


class Command(ServiceCommand):
    help = "Create or revoke an API key."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        create = verbs.add_parser("create", help="Print a new key, making the tenant if it is new.")
        create.add_argument("--role", required=True, choices=[r for r in Role.values if r != Role.ADMIN])
        create.add_argument("--name", default="", help="The system that will use the key.")
        create.add_argument(
            "--read-text", action="store_true", help="Let an auditor's key read personal text."
        )
        revoke = verbs.add_parser("revoke", help="Revoke a key.")
        revoke.add_argument("id", help="The key's first 30 characters.")
        for verb in (create, revoke):
            verb.add_argument("--tenant", required=True)

    def handle(self, *args: Any, **options: Any) -> str:
        if options["verb"] == "revoke":
            apikeys.revoke(options["id"], actor=Actor.command_line(tenants.named(options["tenant"]).pk))
            return "Revoked."
        actor = Actor.command_line(tenants.named_or_new(options["tenant"]).pk)
        key, secret = apikeys.create(
            options["role"], actor=actor, name=options["name"], text_granted=options["read_text"]
        )
        self.stderr.write(f"Created {key.id}. The key is shown only this once.", style_func=str)
        return secret
