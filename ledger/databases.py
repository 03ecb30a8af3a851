"""Both databases at once."""

import logging
import select
import time
from collections.abc import Callable

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connections
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

log = logging.getLogger(__name__)


def migrate_both() -> None:
    """Bring the main database and the vault up to date."""
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        for connection in connections.all():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", database=connection.alias, verbosity=0, skip_checks=True)


def when_reachable(work: Callable[[], None]) -> None:
    """For start-up: a database that is restarting should delay a process, not end it."""
    while True:
        try:
            return work()
        except OperationalError as error:
            log.warning("Waiting for the databases", exc_info=error)
            time.sleep(1)
        finally:
            connections.close_all()


def drop_dead_connections(**signal: object) -> None:
    """An idle connection has something to read only if PostgreSQL has ended it.

    Django's own health check would cost each request a round trip to each database.
    """
    for connection in connections.all(initialized_only=True):
        if connection.vendor == "postgresql" and connection.connection and not connection.in_atomic_block:
            waiting = select.poll()
            if not connection.connection.closed:
                waiting.register(connection.connection, select.POLLIN)
            if connection.connection.closed or waiting.poll(0):
                connection.close()
