import io
import json
from hashlib import sha256

import pytest
from pypdf import PdfReader

from compliance.models.reports import Report
from compliance.reports import copies
from ledger import chain
from ledger.models.entries import Entry
from ledger.verification import runs
from memory.models.memories import Memory
from tests.support.reports import checked, every_form, files_in

PERSONAL = [
    "allergic to ibuprofen",
    "consult-77",
    "crawled page",
    "her pregnancy",
    "Nurofen",
    "crawler wrote",
    "usual painkillers",
]


def test_every_form_of_the_report_answers_the_three_questions(acme, sealed):
    forms = every_form(acme, sealed)
    for form, text in forms.items():
        assert [words for words in PERSONAL if words not in text] == [], form
    for form in ("page", "pdf"):
        assert "Written by Integrator (API key)" in forms[form]
        assert "Integrator (API key) set it to 0.90" in forms[form]
        assert "from 0.90 to 0.40, by Olga" in forms[form]
        assert "The record is intact" in forms[form]


def test_what_is_sealed_holds_no_text_and_its_hash_is_an_anchored_entry(acme, sealed):
    answer, stored = acme.api.read(f"{sealed}/report"), Report.objects.get().body
    assert not any(words in stored for words in [*PERSONAL, "priya"])
    canonical = json.dumps(answer["report"], sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert canonical == stored
    entry = Entry.objects.get(position=answer["position"])
    assert entry.data["report"] == answer["hash"] == sha256(stored.encode()).hexdigest()
    assert answer["anchored"]


def test_the_bundle_proves_the_write_and_each_disclosure(acme, incident, sealed):
    bundle = acme.api.get(f"/v1/{sealed}/bundle.zip").content
    assert checked(bundle, acme).disclosures == 6
    for entry in chain.entries_about(acme.tenant.pk, incident.line):
        assert f"entries/{entry.position}.tlog-proof" in files_in(bundle)


@pytest.mark.parametrize(
    ("route", "body"),
    [("delete", {"hard": True}), ("forget", {"concept": "ibuprofen"}), ("delete", {})],
    ids=["hard delete", "forget", "whole subject"],
)
def test_after_an_erasure_it_shows_erased_and_still_verifies(acme, incident, sealed, route, body):
    before = acme.api.read(f"{sealed}/report")
    target = {"memory_id": incident.line} if "hard" in body else {"subject": "priya"}
    acme.api.call(f"memory/{route}", **target, **body)

    forms = every_form(acme, sealed)
    assert [(form, words) for form, text in forms.items() for words in PERSONAL if words in text] == []
    assert '<span class="erased">Erased</span>' in forms["page"] and "[Erased]" in forms["pdf"]
    after = acme.api.read(f"{sealed}/report")
    assert after["hash"] == before["hash"]
    assert {"id": incident.line, "state": "erased", "content": None} in after["disclosures"]
    assert checked(acme.api.get(f"/v1/{sealed}/bundle.zip").content, acme).disclosures == bool(body)
    assert runs.verify("full", actor=acme.system).valid


def test_downloads_of_text_are_listed_as_copies_and_a_look_at_the_page_is_not(acme, incident, sealed):
    acme.pages().get(f"/{sealed}/report")
    acme.key("auditor").get(f"/v1/{sealed}/report.pdf")
    assert copies.outside(incident.subject, tenant_id=acme.tenant.pk) == []
    assert acme.officer.ref in [
        read["actor"] for read in acme.api.read(f"memory/{incident.line}/reads")["reads"]
    ]

    acme.pages().get(f"/{sealed}/report.pdf")
    acme.api.get(f"/v1/{sealed}/bundle.zip")
    acme.api.call("memory/delete", subject="priya")
    acme.api.get(f"/v1/{sealed}/bundle.zip")
    found = copies.outside(incident.subject, [incident.line], tenant_id=acme.tenant.pk)
    assert [(copy.format, copy.actor) for copy in found] == [
        ("pdf", acme.officer.ref),
        ("bundle", acme.api.actor.id),
    ]
    assert copies.outside(incident.subject, ["mem_other"], tenant_id=acme.tenant.pk) == []


def test_a_download_is_still_listed_once_after_its_subject_was_claimed(acme, incident, sealed, monkeypatch):
    monkeypatch.setattr(copies, "IDS_PER_ENTRY", 2)
    acme.api.get(f"/v1/{sealed}/report.pdf")
    acme.api.call("memory/claim", subject="priya-2", from_subject="priya")
    new = Memory.objects.get(id=incident.line).subject
    [copy] = copies.outside(new, [incident.line], tenant_id=acme.tenant.pk)
    assert len(copy.records) == 6
    assert checked(acme.api.get(f"/v1/{sealed}/bundle.zip").content, acme).disclosures == 5


def test_an_auditor_gets_the_evidence_without_the_text_unless_granted(acme, sealed):
    auditor = acme.key("auditor")
    assert {each["state"] for each in auditor.read(f"{sealed}/report")["disclosures"]} == {"withheld"}
    assert checked(auditor.get(f"/v1/{sealed}/bundle.zip").content, acme).disclosures == 0
    for path in (f"/{sealed}/report", f"/{sealed}/steps/2", "/reviews"):
        page = acme.pages(acme.auditor).get(path).text
        assert "Withheld" in page and not any(words in page for words in [*PERSONAL, "priya"])
    assert "ibuprofen" in acme.key("auditor", text_granted=True).get(f"/v1/{sealed}/report").text


@pytest.mark.parametrize("route", ["report", "report.pdf", "bundle.zip"])
def test_a_report_that_was_edited_is_not_shown(acme, sealed, route):
    Report.objects.update(body=Report.objects.get().body.replace("0.9", "0.2"))
    for response in (acme.api.get(f"/v1/{sealed}/{route}"), acme.pages().get(f"/{sealed}/{route}")):
        assert response.status_code == 409 and "changed or lost" in response.text


def test_a_memory_that_was_removed_behind_our_back_does_not_pass_for_erased(acme, incident, sealed):
    Memory.objects.filter(id=incident.line).delete()
    disclosures = acme.api.read(f"{sealed}/report")["disclosures"]
    assert {"id": incident.line, "state": "damaged", "content": None} in disclosures


def test_a_review_of_a_tampered_ledger_says_so_first(acme, incident):
    Memory.objects.filter(id=incident.line).update(confidence=0.1)
    id = acme.api.call("reviews", memory_ids=[incident.line], summary="Wrong advice.")["id"]
    page = acme.pages().get(f"/reviews/{id}/report").text
    assert "The record is not intact" in page and "It stands at 0.40" in page


def test_markup_in_a_memory_stays_text_on_the_page(acme):
    [line] = acme.retain(
        "<i>x</i>", "<b>bold</b>", source="<u>s</u>", conversation="<s>c</s>", message_ids=("<q>",)
    )
    id = acme.api.call("reviews", memory_ids=[line], summary="<em>so</em>")["id"]
    for path in (f"/reviews/{id}/report", f"/memories/{line}", f"/reviews/choose?memory={line}"):
        page = acme.pages().get(path).text
        assert "&lt;b&gt;bold" in page
        assert not any(tag in page for tag in ("<i>x", "<b>bold", "<u>s", "<s>c", "<q>", "<em>so"))


def test_the_last_page_of_the_pdf_is_never_just_a_few_lines(acme, incident):
    """Each finding makes the report three lines longer, so that its end passes a page break."""
    lengths = set()
    for count in range(0, 18, 2):
        findings = [f"Finding {number}." for number in range(count)]
        review = acme.api.call("reviews", memory_ids=[incident.line], summary="Wrong.", findings=findings)
        pages = PdfReader(io.BytesIO(acme.api.get(f"/v1/reviews/{review['id']}/report.pdf").content)).pages
        assert "How far the proof reaches" in pages[-1].extract_text()
        lengths.add(len(pages))
    assert len(lengths) > 1
