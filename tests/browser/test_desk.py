import csv
import json
from datetime import UTC, datetime, timedelta

import httpx
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.browser import accessibility_faults
from tests.support.desk import listening, pdf_text
from tests.support.stack import answer, eventually


def call(site, path, **body):
    return answer(site.api, site.api.post(f"/v1/{path}", json=body))


def record(site, subject, days_ago=0):
    received_on = datetime.now(UTC).date() - timedelta(days_ago)
    return call(site, "erasures", subject=subject, received_on=str(received_on), regime="gdpr")["id"]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name).first.click()


def download(page, name):
    with page.expect_download() as started:
        follow(page, name)
    return started.value.path().read_bytes()


def test_a_hold_blocks_an_api_delete_until_it_is_released(site, page):
    line = call(site, "memory/retain", subject="ana", text="Was in an accident.")["memory_id"]
    page.goto("/holds")
    follow(page, "Place a hold")
    page.get_by_label("The person's id").fill("anna")
    page.get_by_label("Reason").fill("Claim 12")
    press(page, "Place the hold")
    expect(page.get_by_text("Nobody has this id").first).to_be_visible()
    page.get_by_label("The person's id").fill("ana ")
    page.get_by_role("button", name="Place the hold").dblclick()
    expect(page.get_by_role("link", name="Legal hold")).to_have_count(1)

    assert site.api.post("/v1/memory/delete", json={"memory_id": line, "hard": True}).status_code == 409
    assert site.api.post("/v1/memory/delete", json={"subject": "ana"}).status_code == 409
    assert call(site, "memory/list", subject="ana")["count"] == 1

    follow(page, "Legal hold")
    page.get_by_label("Why does it end?").fill("Settled")
    press(page, "Release the hold")
    expect(page.get_by_text("No hold is in force")).to_be_visible()
    assert call(site, "memory/delete", subject="ana")["memories"] == 1


def test_an_access_request_ends_in_a_letter_with_the_copy(site, page):
    for text in ("Prefers tea.", "Her brother is bankrupt."):
        call(site, "memory/retain", subject="ana", text=text, source="intake form")
    page.goto("/requests/new?kind=access")
    page.get_by_label("Person", exact=True).fill("ana")
    press(page, "Record the request")
    follow(page, "Continue")
    page.get_by_label("How did you confirm it?").fill("Passport")
    press(page, "Confirm and continue")
    follow(page, "Continue")
    press(page, "Continue")
    follow(page, "Include them or leave them out")
    page.get_by_role("listitem").filter(has_text="bankrupt").get_by_label("Leave out").check()
    assert accessibility_faults(page) == []
    press(page, "Continue")
    page.get_by_label("Why do you hold this data?").fill("To advise you.")
    press(page, "Close and write the reply")

    letter, copy = (
        pdf_text(download(page, "Download the PDF")),
        json.loads(download(page, "The copy as JSON")),
    )
    assert "Prefers tea." in letter and "intake form" in letter and "bankrupt" not in letter
    assert ([item["text"] for item in copy["items"]], copy["withheld"]) == (["Prefers tea.", "ana"], 1)
    press(page, "Record it as sent")
    expect(page.get_by_text("Sent on")).to_be_visible()


def test_an_officer_finds_assigns_and_extends_a_request_from_the_queue(site, page):
    for subject, days_ago in [("ana.reyes", 50), ("bo.lind", 3), ("bo.lind", 1)]:
        record(site, subject, days_ago)
    page.goto("/")
    follow(page, "Overdue 1")
    expect(page.get_by_role("rowheader")).to_contain_text(["ER-0001"])
    page.get_by_label("Search by reference").fill("lind")
    press(page, "Search")
    expect(page.get_by_text("May duplicate ER-0003")).to_be_visible()
    assert "lind" not in page.url

    follow(page, "ER-0002")
    page.get_by_label("Assigned to").select_option(label="Colm")
    press(page, "Assign")
    expect(page.get_by_text("ER-0002 is assigned.")).to_be_visible()
    follow(page, "Extend the deadline")
    page.get_by_label("Why is more time needed?").fill("The archive is slow.")
    press(page, "Extend and write the notice")
    expect(page.get_by_role("article")).to_contain_text("We are extending the period by two months")

    page.goto("/requests")
    page.get_by_label("Assigned to").select_option(label="Colm")
    press(page, "Filter")
    expect(page.get_by_role("rowheader")).to_have_count(1)
    (row,) = csv.DictReader(download(page, "Export as CSV").decode("utf-8-sig").splitlines())
    assert (row["reference"], row["assignee"], bool(row["extended_on"])) == ("ER-0002", "Colm", True)


def test_a_recipient_is_told_by_the_worker_after_a_retry_and_confirms(open_site, own_stack):
    own_stack.env["MNEMOSYNE_WEBHOOK_NETWORKS"] = "127.0.0.1"
    site = open_site(own_stack.start())
    call(site, "memory/retain", subject="ana.reyes", text="Takes lithium.")
    call(site, "memory/list", subject="ana.reyes")
    page = site.page("admin")
    page.goto("/recipients/new")
    page.get_by_label("Name").fill("CRM")
    page.get_by_role("checkbox", name="Officer").check()
    press(page, "Save the recipient")
    follow(page, "CRM")
    follow(page, "Set up a webhook")
    with listening() as crm:
        page.get_by_label("Webhook address").fill(crm.url)
        press(page, "Save the address")
        secret = page.get_by_text("whsec_").inner_text().strip()

        crm.on_receipt = lambda payload: setattr(crm, "status", 503 if len(crm.received) == 1 else 200)
        id = record(site, "ana.reyes")
        call(site, f"erasures/{id}/confirm_identity", method="Passport")
        plan = answer(site.api, site.api.get(f"/v1/erasures/{id}/plan"))
        call(site, f"erasures/{id}/approve", digest=plan["digest"])
        page.goto(f"/requests/{id}/progress")
        expect(page.get_by_text("Told, not confirmed")).to_be_visible()
        page.goto(f"/requests/{id}")
        assert accessibility_faults(page) == []
    assert len(crm.received) == 2
    headers, body = crm.received[-1]
    data = Webhook(secret).verify(body, headers)["data"]
    assert data["subject"] == "ana.reyes"
    assert httpx.post(
        data["confirm_url"], headers={"Authorization": f"Bearer {data['confirm_token']}"}
    ).is_success
    assert eventually(lambda: site.api.get(f"/v1/erasures/{id}").json()["outcome"]) == "erased"

    page.close()
    own_stack.stop()
    files = [own_stack.log, *(path for path in own_stack.data.rglob("*") if path.is_file())]
    assert [
        path for path in files for text in ("ana.reyes", secret) if text.encode() in path.read_bytes()
    ] == []
