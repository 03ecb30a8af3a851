"""Opens every page in the URL list, with real records behind it, under axe-core and the CSP."""

import re

import pytest
from django.test.testcases import LiveServerThread

from tests.support.browser import accessibility_faults, open_tab
from tests.support.walk import Furnished, routes

# Pages that show something else for each state of their record. Of the others, one state is opened.
EACH_STATE = r"GET /(requests/\{\}(/access|/progress)?|reviews/\{\}/steps/\{\})"


@pytest.fixture
def url(db):
    """This process's databases over HTTP, so that the tenant can be furnished through the services."""
    server = LiveServerThread("127.0.0.1", lambda handler: handler)
    server.daemon = True
    server.start()
    server.is_ready.wait()
    yield f"http://127.0.0.1:{server.port}"
    server.terminate()


def pages_of(world, client):
    found = {}
    for route in routes():
        if route.method == "GET" and not route.is_api:
            shown = (
                address
                for address in world.addresses(route)
                if (answer := client.get(address)).status_code == 200 and "html" in answer["Content-Type"]
            )
            found[route] = list(shown) if re.fullmatch(EACH_STATE, str(route)) else [next(shown, None)]
    return [address for addresses in found.values() for address in addresses if address]


def test_no_page_has_a_serious_fault_scrolls_sideways_or_breaks_the_policy(acme, chromium, url):
    world, faults = Furnished(acme), []
    admin = acme.pages(acme.admin)
    addresses = pages_of(world, admin)
    assert len(addresses) > 80
    page = open_tab(chromium, url, faults)

    def inspect(*addresses):
        for address in addresses:
            page.goto(address)
            faults.extend(accessibility_faults(page))

    with page.context:
        inspect("/login", "/no-such-page", "/account/reset/1-stale")
        page.context.add_cookies([{"name": "sessionid", "value": admin.session.session_key, "url": url}])
        inspect(*addresses, "/no-such-page")
    assert not faults, "\n".join(faults)
