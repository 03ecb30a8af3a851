"""A tenant of the served product, as seen through Chromium."""

import json
import secrets

import httpx
from axe_playwright_python.base import AXE_SCRIPT

DESKTOP, PHONE = {"width": 1360, "height": 900}, {"width": 375, "height": 740}
# To preload, axe copies style sheets into inline elements, which the CSP refuses.
RUN_AXE = "axe.run({resultTypes: ['violations'], preload: false}).then(results => results.violations)"

NEW_TENANT = """
import json
from tests.support.cast import Cast
cast = Cast({name!r})
people = dict(officer=cast.officer, colleague=cast.colleague, auditor=cast.auditor, admin=cast.admin)
sessions = dict((who, cast.pages(user).session.session_key) for who, user in people.items())
print(json.dumps([cast.tenant.pk, cast.api.secret, sessions]))
"""


class Site:
    """A new tenant with the standing cast. `faults` gathers what its pages wrote to the console."""

    def __init__(self, stack, chromium, cleanup):
        self.stack, self.chromium, self._cleanup = stack, chromium, cleanup
        self.name = f"bank-{secrets.token_hex(3)}"
        self.tenant_id, key, self._sessions = json.loads(stack.shell(NEW_TENANT.format(name=self.name)))
        headers = {"Authorization": f"Bearer {key}"}
        self.api = cleanup.enter_context(httpx.Client(base_url=stack.url, headers=headers, timeout=120))
        self.faults = []

    def page(self, who="officer"):
        """A tab in which the officer, colleague, auditor or admin is signed in, or with None nobody."""
        page = open_tab(self.chromium, self.stack.url, self.faults)
        self._cleanup.callback(page.context.close)
        if who:
            cookie = {"name": "sessionid", "value": self._sessions[who], "url": self.stack.url}
            page.context.add_cookies([cookie])
        return page


def open_tab(chromium, url, faults):
    def note(message):
        refused_on_purpose = "status of 4" in message.text and "/static/" not in message.location["url"]
        if message.type == "error" and not refused_on_purpose:
            faults.append(f"{page.url}: {message.text}")

    page = chromium.new_context(base_url=url, viewport=DESKTOP, locale="en-GB").new_page()
    page.set_default_timeout(60_000)
    page.on("console", note)
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    return page


def accessibility_faults(page):
    """What axe-core rates serious or worse, and any sideways scroll, at phone and at desktop width."""
    faults = []
    page.evaluate(AXE_SCRIPT)
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        where = f"{page.url} at {size['width']}"
        if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
            faults.append(f"{where}: scrolls sideways")
        faults += [
            f"{where}: {violation['id']} in {violation['nodes'][0]['html'][:200]}"
            for violation in page.evaluate(RUN_AXE)
            if violation["impact"] in ("serious", "critical")
        ]
    return faults
