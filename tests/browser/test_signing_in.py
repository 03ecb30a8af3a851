from playwright.sync_api import expect

from tests.support.browser import accessibility_faults
from tests.support.cast import PASSWORD


def sign_in(page, site):
    page.get_by_label("Email").fill(f"olga@{site.name}.example")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def test_signing_in_leads_to_the_page_that_was_asked_for(site):
    page = site.page(None)
    page.goto("/api-docs")
    assert accessibility_faults(page) == []
    sign_in(page, site)
    expect(page.get_by_role("heading", level=1)).to_have_text("API")
    expect(page.get_by_text("/v1/memory/retain", exact=True)).to_be_visible()
