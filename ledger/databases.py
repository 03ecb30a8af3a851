from django.conf import settings
from django.core.management import call_command
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock


def migrate_both() -> None:
    """Bring the main database and the vault up to date."""
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        for connection in connections.all():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", database=connection.alias, verbosity=0, skip_checks=True)
