"""The demo's ibuprofen incident, from the complaint to the erasure, on the served product."""

import io
import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from compliance import demo
from ledger.proofs import command
from ledger.proofs.notes import Signer
from tests.support.browser import accessibility_faults, open_tab
from tests.support.reports import files_in, pdf_text
from tests.support.stack import answer, eventually

VERIFIER_KEY = (
    f"from ledger import anchors, tenants; print(anchors.verifier_key(tenants.named({demo.TENANT!r}).pk))"
)


@pytest.fixture
def page(chromium, own_stack):
    email, password = re.findall(r"(?:Email|Password): +(\S+)", own_stack.start("--demo").log.read_text())
    faults = []
    page = open_tab(chromium, own_stack.url, faults)
    page.goto("/login")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    yield page
    page.context.close()
    assert faults == []


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def fact(page, label):
    return page.locator("dl > div", has_text=label).locator("dd")


def download(page, name):
    with page.expect_download() as started:
        press(page, name, "link")
    return Path(started.value.path()).read_bytes()


def review_and_seal(page):
    press(page, "Reviews", "link")
    press(page, "Start a review", "link")
    page.get_by_label("Person's id (optional)").fill(demo.PATIENT)
    press(page, "Find recalls")
    page.locator("#past li", has_text="Consultation assistant").filter(has_text="3 lines").get_by_role(
        "link"
    ).click()
    page.get_by_role("checkbox", checked=True).uncheck()
    page.get_by_label(demo.HARMFUL_LINE).check()
    page.get_by_label("What happened?").fill("A pregnant patient was told that she can take ibuprofen.")
    press(page, "Open the review")

    expect(fact(page, "Which conversation wrote it?")).to_contain_text("consult-7731")
    expect(fact(page, "Who was the source?")).to_contain_text("crawled drug page")
    expect(fact(page, "Who was the source?")).to_contain_text("Written by Drug page crawler")
    press(page, "Continue", "link")
    expect(fact(page, "Who set its confidence?")).to_contain_text(
        "Drug page crawler (API key) set it to 0.90"
    )
    expect(fact(page, "Was it lowered?")).to_contain_text("from 0.90 to 0.40, by Owen Reilly")
    press(page, "Continue", "link")
    page.get_by_label("Message", exact=True).fill(demo.CRAWLED_MESSAGE)
    press(page, "Check the message")
    expect(page.get_by_text("This is the original")).to_be_visible()
    page.get_by_label("Add a finding").fill("General advice on ibuprofen was filed as a fact about her.")
    press(page, "Add")
    expect(page.locator("#notebook blockquote")).to_contain_text("General advice")
    press(page, "Continue", "link")
    press(page, "Mask", "link")
    page.get_by_label("Reason").fill("Unsafe in pregnancy.")
    press(page, "Mask")
    expect(page.get_by_role("row", name="Memory masked")).to_be_visible()
    expect(page.get_by_role("row", name="The recall under review")).to_be_visible()
    assert accessibility_faults(page) == []
    press(page, "Verify and seal")
    expect(page.get_by_role("heading", name="The record is intact")).to_be_visible()
    assert accessibility_faults(page) == []


def erase_the_fact(stack):
    api = stack.api(demo.TENANT)
    asked = {"subject": demo.PATIENT, "concept": "ibuprofen", "received_on": "2026-03-12", "regime": "gdpr"}
    path = "/v1/erasures/" + answer(api, api.post("/v1/erasures", json=asked))["id"]
    answer(api, api.post(f"{path}/confirm_identity", json={"method": "Patient portal"}))
    answer(api, api.post(f"{path}/approve", json={"digest": answer(api, api.get(f"{path}/plan"))["digest"]}))
    eventually(lambda: api.get(path).json()["outcome"])
    return path.replace("/v1/erasures", "/requests")


def rezipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_the_incident_is_reviewed_sealed_and_erased_and_its_bundles_verify_offline(
    page, own_stack, tmp_path, capsys
):
    review_and_seal(page)
    report = page.url
    assert demo.HARMFUL_LINE in pdf_text(download(page, "Download PDF"))
    before = download(page, "Download evidence bundle")

    page.goto(f"{erase_the_fact(own_stack)}/report")
    expect(page.get_by_role("row", name="IR-0001")).to_have_count(2)
    page.goto(report)
    expect(page.locator("blockquote .erased").first).to_have_text("Erased")
    expect(page.locator("main")).not_to_contain_text("ibuprofen")
    after = download(page, "Download evidence bundle")
    assert files_in(after)["report.json"] == files_in(before)["report.json"]
    assert not any(b"ibuprofen" in content for content in files_in(after).values())

    key, file = own_stack.shell(VERIFIER_KEY), tmp_path / "bundle.zip"
    page.goto("about:blank")
    own_stack.stop()

    def verify(bundle, key=key):
        file.write_bytes(bundle)
        done = own_stack.run("verify", file, "--key", key, check=False)
        return done.returncode, done.stdout

    assert [verify(bundle)[0] for bundle in (before, after)] == [0, 0]
    files = files_in(before)
    changed = rezipped(files | {"report.pdf": files["report.pdf"] + b" "})
    assert verify(changed) == (1, "FAILED: report.pdf was changed after the bundle was signed.\n")
    code, said = verify(before, str(Signer(key.partition("+")[0], bytes(32)).key))
    assert code == 1 and "key" in said

    for name, content in files.items():
        file.write_bytes(rezipped(files | {name: bytes([content[0] ^ 1]) + content[1:]}))
        assert command.main([str(file), "--key", key]) == 1
        assert name.replace("manifest", "list of files") in capsys.readouterr().out
