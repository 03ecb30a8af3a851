from typing import Any

from django.core.management.base import CommandParser

from compliance.accounts import credentials
from ledger import tenants
from ledger.actors import Actor, Role
from ledger.management.base import ServiceCommand
from ledger.models.tenants import User


class Command(ServiceCommand):
    help = "Create an admin, and the tenant if it is new. Prints the link at which they choose a password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", required=True)
        parser.add_argument("--email", required=True)
        parser.add_argument("--name", default="")
        parser.add_argument("--operator", action="store_true", help="Let them manage every tenant.")

    def handle(self, *args: Any, **options: Any) -> str:
        actor = Actor.command_line(tenants.named_or_new(options["tenant"]).pk)
        admins = User.objects.filter(tenant_id=actor.tenant_id, role=Role.ADMIN)
        user = admins.filter(email=options["email"].lower()).first() or tenants.create_user(
            options["email"], Role.ADMIN, actor=actor, name=options["name"], is_operator=options["operator"]
        )
        link = credentials.invitation_link(user, actor=actor)
        self.stderr.write("Open this link to choose a password. It works once.", style_func=str)
        return link
