from ipaddress import ip_network

import pytest

from tests.support.desk import listening


@pytest.fixture
def listener():
    with listening() as server:
        yield server


@pytest.fixture
def loopback_listed(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
