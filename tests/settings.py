"""The product's settings on throwaway databases. TEST_POSTGRES_URL names a server to use instead of SQLite."""

import atexit
import os
import shutil
import tempfile

from mnemosyne.folder import create_keyring
from tests.support.postgres import database_variables

for name in ("DATABASE_URL", "VAULT_DATABASE_URL", "CELERY_BROKER_URL", "MNEMOSYNE_KEYRING"):
    os.environ.pop(name, None)
os.environ["MNEMOSYNE_DATA"] = tempfile.mkdtemp(prefix="mnemosyne-test-")
os.environ["MNEMOSYNE_URL"] = "http://testserver"
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the tests' thread
atexit.register(shutil.rmtree, os.environ["MNEMOSYNE_DATA"], ignore_errors=True)
create_keyring()
if server := os.environ.get("TEST_POSTGRES_URL"):
    os.environ.update(database_variables(server), CELERY_BROKER_URL="memory://")

from mnemosyne.settings import *  # noqa: E402, F403

# Tests in this process run tasks in line. The `stack` fixture has real workers.
CELERY_TASK_ALWAYS_EAGER = CELERY_TASK_EAGER_PROPAGATES = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
