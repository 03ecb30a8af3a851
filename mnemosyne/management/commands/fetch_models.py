from typing import Any

from django.core.management.base import BaseCommand, CommandError

from memory.language import hub


class Command(BaseCommand):
    help = "Download and convert the language models, so that no request has to wait for them."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            hub.prepare()
        except hub.ModelError as error:
            raise CommandError(error) from None
