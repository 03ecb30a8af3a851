from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from ledger.management.offline import OfflineCommand, verify_and_tell
from ledger.recovery import restoring


class Command(OfflineCommand):
    help = "Go back to a backup, then catch up with the anchors, so that what was erased since stays erased."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, nargs="?", help="made by `mnemosyne backup`")
        parser.add_argument(
            "--in-place", action="store_true", help="the databases are restored: only catch up"
        )
        parser.add_argument("--keep-vault", action="store_true", help="restore only the main database")
        parser.add_argument(
            "--without-anchors",
            action="store_true",
            help="go on although the anchors are lost: what was erased since the backup comes back",
        )

    def handle(
        self,
        *args: Any,
        folder: Path | None,
        in_place: bool,
        keep_vault: bool,
        without_anchors: bool,
        **options: Any,
    ) -> None:
        if in_place == (folder is not None):
            raise CommandError("Name a backup folder, or pass --in-place, but not both.")
        if folder:
            for name in restoring.put_back(folder, keep_vault=keep_vault, without_anchors=without_anchors):
                self.stdout.write(f"{name}: newer than the backup, and lost. Its anchors remain.")
        caught_up = restoring.catch_up_all(without_anchors=without_anchors)
        for tenant, mended in caught_up.items():
            self.stdout.write(f"{tenant.name}: {mended}.")
        verify_and_tell(self, caught_up)
