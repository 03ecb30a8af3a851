import re

from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.cast import PASSWORD

ENDLESS_CHECK = """
from ledger import ids
from ledger.models.calls import Job
job = Job.objects.create(
    id=ids.new_id("job"), tenant_id={tenant_id}, kind="verify", actor="", arguments="", state="running"
)
Job.objects.filter(id=job.id).update(done=3, total=10, heartbeat="2999-01-01T00:00Z")
print(job.id)
"""


def sign_in(page, site):
    page.get_by_label("Email").fill(f"olga@{site.name}.example")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def test_a_session_that_ends_during_an_htmx_request_leads_to_the_login_page_and_back(site, page):
    job = site.stack.shell(ENDLESS_CHECK.format(tenant_id=site.tenant_id))
    page.goto(f"/ledger/verify/{job}")
    expect(page.get_by_text("3 of 10")).to_be_visible()
    page.context.clear_cookies(name="sessionid")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
    sign_in(page, site)
    expect(page.get_by_text("3 of 10")).to_be_visible()
    assert page.url.endswith(job)


def test_verifying_works_on_a_phone_by_keyboard_and_a_double_click_starts_one_check(page):
    def tab_to(target):
        for _ in range(30):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return page.keyboard.press("Enter")
        raise AssertionError("out of the keyboard's reach")

    page.set_viewport_size(PHONE)
    page.goto("/api-docs")
    tab_to(page.get_by_role("button", name="Menu"))
    tab_to(page.get_by_role("link", name="Ledger", exact=True))
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.get_by_role("button", name="Verify now").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 5); }"
    )
    expect(page).to_have_url(re.compile("/ledger/checks/"))
    expect(page.get_by_text("The record is intact")).to_be_visible()
    assert len(posts) == 1
    assert page.evaluate("localStorage.length + Number('htmx-history-cache' in sessionStorage)") == 0
