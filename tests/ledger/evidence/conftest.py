import shutil

import pytest

from ledger import anchors
from tests.support.authority import Authority
from tests.support.insider import Insider


@pytest.fixture
def lines(acme):
    """Ten memories in an anchored ledger of 14 entries. Entry 4 wrote the first."""
    assert acme.api and acme.agent
    written = acme.retain("maria", *(f"Line number {number}." for number in range(10)))
    assert anchors.publish(acme.tenant.pk).size == 14
    return written


@pytest.fixture
def insider(acme, lines):
    return Insider(acme.tenant)


@pytest.fixture
def verify(acme):
    return lambda **body: acme.api.call("ledger/verify", **body)


@pytest.fixture
def shelf(acme, settings):
    """The tenant's folder in the anchor storage."""
    return settings.DATA_DIR / "anchors" / acme.tenant.ref


@pytest.fixture
def outage(shelf):
    """Puts a file where the anchors' folder was, so that nothing there can be read or written."""
    folder, aside = shelf.parent, shelf.parent.with_name("anchors-aside")

    class Outage:
        def __enter__(self):
            folder.rename(aside)
            folder.touch()

        def __exit__(self, *error):
            folder.unlink()
            aside.rename(folder)

    return Outage()


@pytest.fixture
def authority(tmp_path, settings):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    (tmp_path / "authority").mkdir()
    made = Authority(tmp_path / "authority")
    with made.serving() as url:
        settings.TIMESTAMP_URL, settings.TIMESTAMP_ROOTS = url, made.roots
        yield made
