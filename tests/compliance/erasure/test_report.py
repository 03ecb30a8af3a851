import io
import json
import re
import zipfile
from hashlib import sha256

import pytest
from django.core.management import call_command

from compliance.models.requests import Request
from ledger import anchors, chain, records, tenants
from ledger.actions import TOMBSTONES, Action
from ledger.models.entries import Entry
from ledger.models.sealed import Note
from ledger.proofs import command
from memory.models.memories import Memory, Subject
from memory.models.rules import Rule
from tests.support.erasures import Case, stored
from tests.support.reports import pdf_text

LITHIUM, INVOICES = "Takes lithium every morning.", "Pays invoices by bank transfer."


def test_the_receipt_repeats_no_erased_text(acme):
    acme.retain("anastasia-7", LITHIUM, INVOICES)
    case = Case(acme.api, "anastasia-7", "lithium")
    case.call("notes", text="She rang about the lithium.")
    case.call("notes", text="Reply by post.")
    case.call("probes", question="Does she take lithium?")
    assert case.approve()["outcome"] == "erased"

    api = [acme.api.get(f"/v1/{case.path}{tail}").text for tail in ("", "/plan", "/preview", "/report")]
    bundle = zipfile.ZipFile(io.BytesIO(acme.api.get(f"/v1/{case.path}/bundle.zip").content))
    files = [bundle.read(name).decode() for name in bundle.namelist() if not name.endswith(".pdf")]
    receipts = " ".join(
        [*api, *files, pdf_text(bundle.read("report.pdf")), *Entry.objects.values_list("content", flat=True)]
    )
    pages = " ".join(
        acme.pages().get(f"{case.page}{tail}").text for tail in ("", "/items", "/progress", "/report")
    )
    notes = records.open_many(Note.objects.all(), str).values()

    assert "lithium" not in f"{receipts} {pages} {' '.join(notes)}".lower() and "anastasia" not in receipts
    assert not any(
        sha256(text.encode()).hexdigest() in receipts for text in (LITHIUM, "lithium", "anastasia-7")
    )
    assert "Reply by post." in notes


def test_the_report_is_in_the_ledger_and_its_bundle_proves_the_tombstones(acme, tmp_path):
    line, _ = acme.retain("ana", LITHIUM, INVOICES)
    case = Case(acme.api, "ana", "lithium")
    assert acme.api.get(f"/v1/{case.path}/report").status_code == 409
    case.approve()

    answer = acme.api.read(f"{case.path}/report")
    assert (
        sha256(chain.canonical(answer["report"])).hexdigest()
        in Entry.objects.get(position=answer["position"]).content
    )
    assert Entry.objects.get(action=Action.MEMORY_ERASED, target=line).position in answer["report"]["entries"]
    (bundle := tmp_path / "bundle.zip").write_bytes(acme.api.get(f"/v1/{case.path}/bundle.zip").content)
    assert command.main([str(bundle), "--key", anchors.verifier_key(acme.tenant.pk)]) == 0


def test_the_report_says_what_remains_and_until_when(acme):
    tenants.change_settings(backup_days=35, actor=acme.system)
    kept, _ = acme.retain("ana", INVOICES, LITHIUM)
    acme.agent.call("memory/recall", subject="ana", query="lithium", k=1)
    case = Case(acme.api, "ana")
    case.plan()
    case.keep(kept)
    case.approve()

    remains, text = case.report()["remains"], pdf_text(acme.api.get(f"/v1/{case.path}/report.pdf").content)

    assert remains["who_asked_until"] == str(Request.objects.get().record_kept_until)
    assert acme.agent.actor.id in remains["readers_not_told"] and remains["backups_until"]
    for words in (
        "Partly erased",
        "What the system checked",
        "Confirmed the person's identity",
        "1 item kept",
        "Legal claims",
        "The person's id",
        "Backups made before",
        "What was not checked",
        "not an outside witness",
    ):
        assert words in text


def test_earlier_exports_and_the_replay_guard_are_listed(acme):
    acme.retain("ana", LITHIUM)
    b"".join(acme.api.post("/v1/memory/export", {"subject": "ana"}))
    case = Case(acme.api, "ana")
    case.approve()

    remains, page = case.report()["remains"], acme.pages().get(f"{case.page}/report").text

    assert ([copy["actor"] for copy in remains["copies"]], remains["fingerprints"]) == (
        [acme.api.actor.id],
        1,
    )
    assert "An export" in page and "1 keyed fingerprint" in page


def test_decision_records_and_other_requests_are_listed_as_remaining(acme):
    acme.retain("ana", INVOICES)
    acme.api.call("decisions", subject="ana", state="A bill.", questions={"q": {"text": INVOICES}})
    Case(acme.api, "ana", "violin").call("withdraw", reason="A mistake.")
    acme.retain("ana", LITHIUM)
    case = Case(acme.api, "ana", "lithium")
    case.approve()

    page = acme.pages().get(f"{case.page}/report").text

    assert case.report()["remains"]["other_requests"] == ["ER-0001"]
    assert "1 decision record about the person" in page and "ER-0001" in page
    assert "automated decisions" in pdf_text(acme.api.get(f"/v1/requests/{case.id}/letter.pdf").content)


def test_no_search_is_claimed_for_a_person_who_is_not_on_record(acme):
    acme.retain("bo", "Had lunch with Keiko.")
    case = Case(acme.api, "keiko")
    case.approve()

    page = acme.pages().get(f"{case.page}/report").text

    assert "They were not searched" in page and "Every place was read" not in page
    assert "We did not search" in pdf_text(acme.api.get(f"/v1/requests/{case.id}/letter.pdf").content)


def through_the_pages(acme, subject, concept, start="/requests/new"):
    pages = acme.pages(acme.admin)
    form = pages.get(start).context["form"]
    fields = {"subject": form.initial["subject"] or subject, "received_on": "2026-03-05", "regime": "gdpr"}
    case = pages.post(
        start, fields | {"scope": "concept" if concept else "whole", "concept": concept or ""}
    ).url
    pages.post(f"{case}/identity", {"method": "Passport"}, follow=True)
    check = pages.post(f"{case}/items", follow=True)
    assert (
        "Erased" in pages.post(f"{case}/approve", {"digest": check.context["plan"].digest}, follow=True).text
    )


def through_the_admin(acme, subject, concept):
    action = {"action": "open_erasure_request", "_selected_action": [Memory.objects.latest("written").id]}
    through_the_pages(acme, "", concept, acme.pages(acme.admin).post("/admin/memory/memory/", action).url)


def through_the_api(acme, subject, concept):
    Case(acme.api, subject, concept).approve()


def through_the_command(acme, subject, concept):
    what = ["--concept", concept] if concept else ["--everything"]
    call_command("forget", "--tenant", "acme", "--subject", subject, *what, stdout=io.StringIO())


def without_names(entry):
    return re.sub(r"_[0-9a-f]{26}", "", json.dumps(entry.data | {"actor": "", "request": ""}, sort_keys=True))


@pytest.mark.parametrize("concept", ["lithium", None])
def test_page_api_admin_and_command_give_the_same_result_and_tombstones(acme, concept):
    seen = []
    for number, erase in enumerate(
        [through_the_command, through_the_api, through_the_pages, through_the_admin]
    ):
        subject = f"p{number}"
        written = acme.retain(subject, LITHIUM, INVOICES)
        written += acme.retain(subject, "Has a fixed routine.", layer=2, derived_from=written[:])
        written += acme.retain(subject, "Is well organised.", layer=3, derived_from=written[-1:])
        acme.api.call("memory/rules", subject=subject, text="Never mention lithium.")
        written += [Rule.objects.latest("written").id, Subject.objects.latest("written").id]

        erase(acme, subject, concept)

        erased = Entry.objects.filter(action__in=TOMBSTONES, target__in=written).order_by("position")
        seen.append((stored(acme, subject), [(written.index(e.target), without_names(e)) for e in erased]))
    assert seen[0][0] == ([INVOICES] if concept else []) and len(seen[0][1]) == (4 if concept else 6)
    assert seen[1:] == [seen[0]] * 3
