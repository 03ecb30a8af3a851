import io
import json
import re
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager

import psutil
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.support.browser import PHONE, accessibility_faults
from tests.support.erasures import NEXT_YEAR
from tests.support.stack import answer

OPT_OUT, INVOICES = "Has opted out of marketing mail.", "Pays invoices by bank transfer."
ADD_RECIPIENT = """
from compliance.recipients import register
from ledger.actors import Actor
register.save(None, name="Mail house", always=True, actor=Actor.system({tenant}))
"""
STALL_ANCHORING = """
import sys
from ledger import anchors
with anchors._only_publisher({tenant}, 30):
    print(flush=True)
    sys.stdin.read()
"""


def retain(site, subject, text, **more):
    return site.api.post("/v1/memory/retain", json={"subject": subject, "text": text, **more}).json()[
        "memory_id"
    ]


def listing(site, subject):
    return site.api.post("/v1/memory/list", json={"subject": subject}).json()["lines"]


def stored(site, subject):
    return [line["text"] for line in listing(site, subject)]


def press(page, name):
    page.get_by_role("button", name=name).click()


def arrive(page, heading):
    expect(page.get_by_role("heading", name=heading, level=1)).to_be_visible()


def record(page, subject, concept=None):
    page.goto("/requests/new")
    page.get_by_label("Person", exact=True).fill(subject)
    if concept:
        page.get_by_label("The fact").fill(concept)
    else:
        page.get_by_label("Everything about the person").check()
    press(page, "Record the request")
    arrive(page, "Erasure request")


def reach_the_review(page, subject, concept=None):
    record(page, subject, concept)
    page.get_by_role("link", name="Continue").click()
    page.get_by_label("How did you confirm it?").fill("Replied from the address on file")
    press(page, "Confirm and continue")
    arrive(page, "Review what is held")


def reach_the_check(page):
    press(page, "Continue")
    arrive(page, "Check and approve")


def expect_outcome(page, outcome):
    expect(page.locator(".verdict")).to_contain_text(re.compile(rf"^\s*{outcome}"))


def tab_to(page, control):
    for _ in range(80):
        page.keyboard.press("Tab")
        if control.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError("The Tab key never reaches this control.")


def test_an_officer_erases_a_fact_and_gets_its_pdf(site, page):
    line = retain(site, "fabrikam-7", OPT_OUT)
    retain(site, "fabrikam-7", INVOICES)
    retain(site, "fabrikam-7", "Is hard to sell to.", layer=2, derived_from=[line])
    page.goto("/requests/new")
    page.get_by_label("Person", exact=True).press_sequentially("fabrikam")
    expect(page.locator("#people option")).to_have_attribute("value", "fabrikam-7")
    faults, addresses = accessibility_faults(page), []
    page.on("request", lambda request: addresses.append(request.url))

    reach_the_review(page, "fabrikam-7", "marketing mail")
    expect(page.locator("#certain")).to_contain_text(OPT_OUT)
    expect(page.locator("#derived")).to_contain_text("Is hard to sell to.")
    faults += accessibility_faults(page)
    reach_the_check(page)
    expect(page.locator("#preview")).to_contain_text(OPT_OUT)
    faults += accessibility_faults(page)
    press(page, "Approve and erase 2 records")
    expect_outcome(page, "Erased")
    expect(page.locator("main")).to_contain_text("Placebo")
    faults += accessibility_faults(page)
    page.get_by_role("link", name="Read the report").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download PDF").click()
    faults += accessibility_faults(page)
    page.locator(".back-link").click()
    faults += accessibility_faults(page)

    pdf = " ".join(
        each.extract_text() for each in PdfReader(io.BytesIO(download.value.path().read_bytes())).pages
    )
    assert "2 records erased" in pdf and "marketing" not in pdf
    assert stored(site, "fabrikam-7") == [INVOICES]
    assert faults == [] and not any("fabrikam" in url or "marketing" in url for url in addresses)


def test_the_walk_works_by_keyboard_on_a_phone_with_back_reload_and_a_double_click(site, page):
    def use(control, keys="", last="Enter"):
        expect(control).to_be_visible()
        tab_to(page, control)
        page.keyboard.type(keys)
        page.keyboard.press(last)

    retain(site, "ana", OPT_OUT)
    page.set_viewport_size(PHONE)
    page.goto("/requests/new")
    use(page.get_by_label("Person", exact=True), "ana", "End")
    use(page.get_by_label("The fact"), "marketing")
    use(page.get_by_role("link", name="Continue"))
    use(page.get_by_label("How did you confirm it?"), "Passport", "End")
    use(page.get_by_role("button", name="Confirm and continue"))
    use(page.get_by_role("radio", name="Erase"))
    arrive(page, "Check and approve")
    page.go_back()
    page.reload()
    use(page.get_by_role("button", name="Continue"))
    page.get_by_role("button", name="Approve and erase").dblclick()
    expect_outcome(page, "Erased")
    page.go_back()
    expect_outcome(page, "Erased")

    entries = [
        json.loads(json.loads(line)["content"]) for line in site.api.get("/v1/ledger/export").iter_lines()
    ]
    actions = Counter(entry["action"] for entry in entries)
    assert (actions["request.recorded"], actions["request.approved"], actions["memory.erased"]) == (1, 1, 1)


def test_adoption_is_erased_for_one_person_of_a_real_data_set(site, page, shared_data):
    source = shared_data / "locomo" / "memories.jsonl"
    answer(site.api, site.api.post("/v1/memory/import", content=source.read_bytes()))
    people = {json.loads(line)["subject"] for line in source.read_text().splitlines()}
    before = {person: listing(site, person) for person in people}
    naming = [
        line["text"] for line in before["caroline-26"] if re.search(r"\badoption\b", line["text"], re.I)
    ]
    assert (len(people), len(naming)) == (10, 9)

    reach_the_review(page, "caroline-26", "adoption")
    for text in naming:
        expect(page.locator("#certain")).to_contain_text(text)
    shown = page.locator("#certain .user-text, #likely .user-text").all_inner_texts()
    assert all(line["text"] in shown for line in before["caroline-26"] if "adopt" in line["text"].lower())
    certain = page.locator("#certain .user-text").all_inner_texts()
    reach_the_check(page)
    press(page, "Approve and erase")
    expect_outcome(page, "(Partly e|E)rased")

    assert sorted(certain) == sorted(naming)
    before["caroline-26"] = [line for line in before["caroline-26"] if line["text"] not in naming]
    assert {person: listing(site, person) for person in people} == before


def test_a_whole_subject_is_erased_with_one_item_kept_and_one_recipient(site, page):
    for text in (OPT_OUT, INVOICES, "Lives in Cork."):
        retain(site, "ana", text)
    site.stack.shell(ADD_RECIPIENT.format(tenant=site.tenant_id))

    reach_the_review(page, "ana")
    page.get_by_role("group", name=OPT_OUT).get_by_label("Keep").check()
    press(page, "Continue")
    expect(page.locator(".error-summary")).to_contain_text("Choose the ground")
    page.get_by_label("Ground for keeping").select_option("legal_obligation")
    page.get_by_label("Review on").fill(NEXT_YEAR)
    reach_the_check(page)
    press(page, "Approve and erase 2 records")
    expect(page.locator("main")).to_contain_text("Erased here. Waiting for recipients")
    assert stored(site, "ana") == [OPT_OUT]
    page.get_by_role("link", name="Tell it").click()
    page.get_by_label("I told the recipient myself").check()
    page.get_by_label("Your statement").fill("Rang their privacy desk, which confirmed.")
    press(page, "Record my statement")
    page.goto(f"{page.url.partition('#')[0]}/progress")

    expect_outcome(page, "Partly erased")
    page.get_by_role("link", name="Read the report").click()
    for words in ("1 item kept", "Legal obligation", "Mail house", "An officer attested"):
        expect(page.locator("main")).to_contain_text(words)


def test_a_refusal_needs_a_ground(site, page):
    retain(site, "ana", OPT_OUT)
    record(page, "ana")
    page.get_by_role("link", name="Refuse").click()
    page.get_by_label("Reasons").fill("The records are needed for a pending claim.")
    press(page, "Refuse and close")
    expect(page.locator(".error-summary")).to_be_focused()
    page.get_by_label("Legal claims").check()
    press(page, "Refuse and close")

    expect_outcome(page, "Refused")
    assert stored(site, "ana") == [OPT_OUT]


def test_a_plan_that_changed_before_approval_is_shown_first(site, page):
    retain(site, "ana", OPT_OUT)
    reach_the_review(page, "ana", "marketing")
    reach_the_check(page)
    retain(site, "ana", "Complained about our marketing.")

    press(page, "Approve and erase 1 record")

    expect(page.locator("#changes")).to_contain_text("Complained about our marketing.")
    assert len(stored(site, "ana")) == 2
    press(page, "Approve and erase 2 records")
    expect_outcome(page, "Erased")


@contextmanager
def anchoring_stalled(site):
    code = STALL_ANCHORING.format(tenant=site.tenant_id)
    command = [sys.executable, "-m", "mnemosyne", "shell", "--no-imports", "-c", code]
    with subprocess.Popen(
        command, env=site.stack.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        assert holder.stdout.readline()
        yield


def test_a_run_is_resumed_after_its_worker_was_killed(open_site, own_stack):
    site = open_site(own_stack.start())
    page = site.page()
    retain(site, "ana", OPT_OUT)
    reach_the_review(page, "ana", "marketing")
    reach_the_check(page)

    with anchoring_stalled(site):
        press(page, "Approve and erase")
        expect(page.locator(".tasks li", has_text="Anchor the tombstones")).to_contain_text("Running")
        workers = [
            each for each in psutil.Process(own_stack.process.pid).children() if "worker" in each.cmdline()
        ]
        for process in [*workers, *(child for worker in workers for child in worker.children())]:
            process.kill()

    expect_outcome(page, "Erased")
    attempts = "from ledger.models.calls import Job; print(Job.objects.get(kind='erasure.run').attempts)"
    assert (own_stack.shell(attempts), stored(site, "ana")) == ("2", [])
