import os
import shutil
import sqlite3
from contextlib import ExitStack

import pytest
from django.conf import settings
from django.core.cache import cache
from django.db import connections
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis

from ledger import keyring, triggers
from ledger.databases import migrate_both
from tests.support import postgres
from tests.support.cast import Cast
from tests.support.stack import ROOT, Stack

SERVER = os.environ.get("TEST_POSTGRES_URL")
KEPT_TABLES = {"django_migrations", "django_content_type", "auth_permission"}

hypothesis.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
hypothesis.load_profile("seeded")


@pytest.fixture(scope="session")
def reset_databases(django_db_blocker):
    """Migrates once, and gives a function that empties both databases."""
    with ExitStack() as cleanup:
        if SERVER:
            cleanup.enter_context(postgres.databases(SERVER, os.environ))
        with django_db_blocker.unblock():
            migrate_both()
            empty = {} if SERVER else {each.alias: sqlite3.connect(":memory:") for each in connections.all()}
            for alias, copy in empty.items():
                connections[alias].connection.backup(copy)

        def reset():
            for connection in connections.all():
                connection.close()
                with connection.cursor() as cursor:
                    if SERVER:
                        tables = set(connection.introspection.table_names()) - KEPT_TABLES
                        deletes = "".join(f"DELETE FROM {table};" for table in tables)
                        cursor.execute(f"SET LOCAL session_replication_role = replica; {deletes}")
                    else:
                        empty[connection.alias].backup(connection.connection)
            triggers.install(connections["default"])

        yield reset


@pytest.fixture
def db(reset_databases, django_db_blocker):
    """Empty databases with real commits, which erasure depends on."""
    secrets = keyring.current()
    with django_db_blocker.unblock():
        reset_databases()
        cache.clear()
        shutil.rmtree(settings.DATA_DIR / "anchors", ignore_errors=True)
        yield
    if keyring.current() != secrets:
        keyring.save(secrets, keyring.location(), replace=True)


@pytest.fixture(scope="session")
def django_db_setup():
    """`db` does this instead of pytest-django."""


@pytest.fixture
def acme(db):
    return Cast("acme")


@pytest.fixture
def outsider(db):
    return Cast("globex")


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """One served product for all tests that leave it running. Each should use a tenant of its own."""
    with Stack(tmp_path_factory.mktemp("stack"), server=SERVER) as served:
        yield served.start()


@pytest.fixture
def own_stack(tmp_path):
    """A product that is not started yet, for a test that stops, kills or searches it."""
    with Stack(tmp_path, server=SERVER) as served:
        yield served


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside data is not beside this checkout")
    return folder
