import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import Site

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def chromium():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def open_site(chromium):
    """Makes a `Site` on a started stack. A script error or a breach of the CSP in it fails the test."""
    sites = []
    with ExitStack() as cleanup:

        def open_on(stack):
            sites.append(Site(stack, chromium, cleanup))
            return sites[-1]

        yield open_on
    assert [fault for site in sites for fault in site.faults] == []


@pytest.fixture
def site(open_site, stack):
    return open_site(stack)


@pytest.fixture
def page(site):
    return site.page()
