import os

import pytest

from tests.support.cluster import Cluster


@pytest.fixture(scope="module")
def cluster():
    if not os.environ.get("TEST_POSTGRES_URL"):
        pytest.skip("needs PostgreSQL and Redis")
    with Cluster() as running:
        yield running
