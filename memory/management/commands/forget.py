from typing import Any

import msgspec
from django.core.management.base import CommandError, CommandParser

from ledger import tenants
from ledger.actors import Actor
from ledger.http import bodies
from ledger.management.base import ServiceCommand
from memory import deleting, forgetting

SOMETHING_LEFT = 3


class Command(ServiceCommand):
    help = (
        "Forget one fact about a subject, or erase all of it. Prints JSON, and exits 3 if anything is left."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", required=True)
        parser.add_argument("--subject", required=True)
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--concept", help="The fact to forget.")
        what.add_argument("--everything", action="store_true", help="Erase the whole subject.")
        parser.add_argument("--match", choices=["words", "meaning"], help="The default is words.")
        parser.add_argument("--dry-run", action="store_true", help="Show what would go, and erase nothing.")
        parser.add_argument("--also", nargs="+", action="extend", metavar="ID", help="Erase these too.")
        parser.add_argument("--keep", nargs="+", action="extend", metavar="ID", help="Erase none of these.")

    def handle(self, *args: Any, **options: Any) -> None:
        actor = Actor.command_line(tenants.named(options["tenant"]).pk)
        given = {name: options[name] for name in forgetting.Options.__struct_fields__ if options[name]}
        answer: deleting.Deleted | forgetting.Forgotten
        if not options["everything"]:
            chosen = bodies.convert(given, forgetting.Options)
            answer = forgetting.forget(options["subject"], options["concept"], chosen, actor=actor)
        elif given:
            raise CommandError("--match, --dry-run, --also and --keep go with --concept, not --everything.")
        else:
            answer = deleting.delete_subject(options["subject"], actor=actor)
        self.stdout.write(msgspec.json.format(msgspec.json.encode(answer).decode()))
        if answer.remains or (isinstance(answer, forgetting.Forgotten) and answer.leaks):
            raise CommandError("Not everything is gone: see leaks and remains.", returncode=SOMETHING_LEFT)
