from playwright.sync_api import expect

from tests.support.browser import accessibility_faults

FILE = "Subject;Text;Confidence;Remarks\nmira;Likes tea.;0,9;seen\nomar;=1+1;{};\n"


def choose(page, text):
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    page.get_by_role("button", name="Preview").click()


def test_an_officer_mends_a_file_imports_it_and_exports_it(page):
    page.goto("/transfer")
    page.get_by_role("link", name="Import a file").click()
    choose(page, FILE.format("high"))
    expect(page.get_by_role("row", name="3 confidence")).to_contain_text("a number from 0 to 1")
    faults = accessibility_faults(page)

    choose(page, FILE.format("1"))
    expect(page.get_by_role("row", name="Likes tea.")).to_contain_text("0.90")
    expect(page.get_by_text("not part of a memory: Remarks")).to_be_visible()
    faults += accessibility_faults(page)
    page.get_by_role("button", name="Import 2 rows").click()
    expect(page.get_by_text("2 of 2 rows came in")).to_be_visible()

    page.goto("/transfer/export")
    page.get_by_label("Person’s id").fill("omar")
    page.get_by_label("Where is this copy going?").fill("Outside counsel")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert ",omar,'=1+1," in download.value.path().read_text()
    page.get_by_role("link", name="Back to the list").click()
    expect(page.get_by_role("row", name="Outside counsel")).to_contain_text("Olga")
    assert faults + accessibility_faults(page) == []
