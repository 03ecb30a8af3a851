from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from ledger import tenants
from ledger.actors import Actor
from ledger.management.base import ServiceCommand
from memory.transfer import formats, importing
from memory.transfer.reading import Options
from memory.transfer.rows import BadFile


class Command(ServiceCommand):
    help = "Import memories from JSON Lines, CSV, our own export or a mnemosyne-os export."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="A file, a zip, or the folder of a mnemosyne-os export.")
        parser.add_argument("--tenant", required=True, help="It is made if it is new.")
        parser.add_argument("--subject", default="", help="The subject of the rows that name none.")
        parser.add_argument("--subject-column", default="", help="The column that holds each row's subject.")
        parser.add_argument(
            "--dry-run", action="store_true", help="Check and count the rows, and store none."
        )

    def handle(self, *args: Any, file: Path, dry_run: bool, **given: Any) -> str:
        data, manifest = _contents(file)
        options = Options(given["subject"], given["subject_column"])
        actor = Actor.command_line(tenants.named_or_new(given["tenant"]).pk)
        try:
            planned = importing.plan_of(data, options, actor=actor, manifest=manifest)
        except BadFile as bad:
            raise CommandError("\n".join(["Nothing was imported.", *map(str, bad.errors)])) from None
        if dry_run:
            return _report("Would import", planned.result())
        started = importing.stage(planned, actor=actor)
        return _report("Imported", importing.run(started.id, actor=actor, progress=self._show))

    def _show(self, done: int, total: int) -> None:
        if self.stderr.isatty():
            self.stderr.write(f"{done:,} of {total:,}", style_func=str, ending="\r")


def _contents(path: Path) -> tuple[bytes, bytes | None]:
    try:
        if not path.is_dir():
            return path.read_bytes(), None
        manifest = path / formats.MANIFEST
        return (path / formats.MEMORIES).read_bytes(), manifest.read_bytes() if manifest.exists() else None
    except OSError as error:
        raise CommandError(f"Cannot read {error.filename}: {error.strerror}.") from None


def _report(verb: str, result: importing.ImportResult) -> str:
    lines = [
        f"{verb} {result.imported:,} of {result.rows:,} rows. Subjects in the file: {result.subjects:,}."
    ]
    if result.duplicates:
        lines.append(f"Skipped as already here: {result.duplicates:,}.")
    if result.erased:
        numbers = ", ".join(map(str, result.erased_rows))
        lines.append(f"Skipped as holding an erased line: {result.erased:,} (rows {numbers}).")
    if result.ignored_columns:
        lines.append(f"Columns left out as unknown: {', '.join(map(repr, result.ignored_columns))}.")
    return "\n".join(lines)
