import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.test.client import MULTIPART_CONTENT
from django.utils import timezone

from ledger import chain
from ledger.errors import Conflict
from ledger.models.sealed import Note
from ledger.models.tenants import Tenant
from ledger.verification import runs
from memory.models.memories import Memory, Subject
from memory.models.transfer import Import, Upload
from memory.transfer import importing, uploads
from tests.support.transfer import about, imported, jsonl, rows, run, send, staged, texts

THEIRS = jsonl(
    {
        "id": "a",
        "mtype": "semantic",
        "content": "Old.",
        "status": "active",
        "superseded_by": "b",
        "project": "p",
    },
    {"id": "b", "mtype": "semantic", "content": "New.", "consolidated_from": ["left-out"], "project": "p"},
    {"id": "c", "mtype": "semantic", "content": "[x]", "meta": {"masked": True, "masked_original": "Debt."}},
)


def test_an_import_is_entered_with_its_counts_and_leaves_no_upload(acme):
    answer = send(acme.api, about("mira", "One.", "Two.")).json()
    assert texts(acme.api) == ["One.", "Two."]
    entry = chain.entries_about(acme.tenant.pk, answer["id"])[-1].data
    assert (entry["action"], entry["actor"], entry["count"]) == ("data.imported", acme.api.actor.id, 2)
    assert entry["into"] == [Subject.objects.get().id]
    trace = acme.api.read(f"memory/{Memory.objects.first().id}/trace")
    assert (trace["imported"], trace["writer"]) == (True, acme.api.actor.id)
    assert not Upload.objects.exists()
    assert runs.verify("full", actor=acme.system).valid


def test_importing_a_file_twice_doubles_nothing(acme):
    data = about("mira", "One.", "Two.", "One.") + about("omar", "One.")
    assert imported(acme.api, data) == (3, 1, 0)
    assert imported(acme.api, data) == (0, 4, 0)
    assert Memory.objects.count() == 3


def test_the_same_words_at_another_time_are_another_memory(acme):
    def dose(day):
        return jsonl({"subject": "mira", "text": "Took the dose.", "written_at": f"2026-07-{day}T09:00"})

    Tenant.objects.update(time_zone="Europe/Dublin")
    assert [imported(acme.api, dose(day))[0] for day in (11, 12, 11)] == [1, 1, 0]
    assert rows(acme.api)[0]["written_at"] == "2026-07-11T08:00:00.000000Z"


def test_a_second_import_does_not_revive_a_corrected_line(acme):
    imported(acme.api, about("mira", "Wrong."))
    acme.api.call(f"memory/{Memory.objects.get().id}/correct", text="Right.", reason="Chart")
    assert imported(acme.api, about("mira", "Wrong.")) == (0, 1, 0)
    assert texts(acme.api) == ["Right."]


def test_pointers_lead_to_later_rows_to_duplicates_and_to_stored_memories(acme):
    known, stored = acme.retain("mira", "Known.", "Stored.")
    data = jsonl(
        {"subject": "mira", "text": "Summary.", "derived_from": [1, 2, stored]},
        {"subject": "mira", "text": "Known.", "id": 1},
        {"subject": "mira", "text": "Fresh.", "id": 2},
    )
    assert imported(acme.api, data) == (2, 1, 0)
    *_, fresh, summary = rows(acme.api)
    assert (summary["layer"], summary["derived_from"]) == (2, [known, fresh["memory_id"], stored])


@pytest.mark.parametrize(
    ("pointers", "cause"),
    [
        ([{"derived_from": [1]}], "form a cycle"),
        ([{"derived_from": [2]}, {"derived_from": [1]}], "form a cycle"),
        ([{"derived_from": [n % 5 + 1]} for n in range(1, 6)], "form a cycle"),
        ([{"replaced_by": 2}, {"replaced_by": 3}, {"replaced_by": 2}], "form a cycle"),
        ([{"derived_from": [9]}], "neither a row nor a stored memory"),
        ([{"derived_from": [2]}, {"subject": "omar"}], "of the same subject"),
        ([{"derived_from": [2], "layer": 1}, {}], "cannot derive"),
        ([{}, {"id": 1}], "Row 1 has this id too"),
    ],
)
def test_bad_pointers_import_nothing(acme, pointers, cause):
    data = jsonl(
        *({"id": n, "subject": "mira", "text": f"Line {n}."} | it for n, it in enumerate(pointers, 1))
    )
    response = send(acme.api, data)
    assert response.status_code == 400 and cause in response.json()["detail"]
    assert not Subject.objects.exists()


def test_a_dry_run_stores_nothing(acme):
    api = acme.api
    before = chain.head(acme.tenant.pk)
    assert imported(api, about("mira", "One."), "?dry_run=true") == (1, 0, 0)
    assert chain.head(acme.tenant.pk) == before and not Import.objects.exists()


def test_an_idempotency_key_gives_the_first_answer_again(acme):
    first, again = (send(acme.api, about("mira", "One."), headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert first.json() == again.json() and first.json()["imported"] == 1


def test_an_interrupted_import_goes_on_without_doubling(acme, monkeypatch):
    monkeypatch.setattr(uploads, "PORTION", 2)
    started = staged(acme, about("mira", *"abcde"))
    with pytest.raises(ZeroDivisionError):
        run(acme, started, lambda done, total: 1 / 0)
    seen = []
    result = run(acme, started, lambda done, total: seen.append((done, total)))
    assert (result.imported, result.duplicates, texts(acme.api)) == (5, 0, list("abcde"))
    assert seen == [(2, 5), (4, 5), (5, 5), (5, 5)]
    assert run(acme, started) == result


def test_two_imports_of_one_file_at_once_double_nothing(acme, monkeypatch):
    monkeypatch.setattr(uploads, "PORTION", 1)
    data = jsonl(
        {"subject": "mira", "text": "Old.", "replaced_by": 2}, {"subject": "mira", "text": "New.", "id": 2}
    )
    first, second = staged(acme, data), staged(acme, data)
    assert run(acme, first, lambda done, total: run(acme, second)).imported == 1
    old, new = rows(acme.api)
    assert old["replaced_by"] == new["memory_id"]


def test_an_upload_that_expires_or_is_discarded_leaves_no_row_and_no_subject(acme, monkeypatch):
    acme.retain("omar", "Was here before.")
    waiting, unwanted = staged(acme, about("mira", "a") + about("omar", "b")), staged(acme, about("lea", "c"))
    importing.discard(unwanted.id, actor=acme.system)
    uploads.expire()
    assert (Upload.objects.count(), Subject.objects.count()) == (2, 2)
    later = timezone.now() + timedelta(hours=2)
    monkeypatch.setattr(timezone, "now", lambda: later)
    uploads.expire()
    assert (Upload.objects.count(), Subject.objects.count()) == (0, 1)
    with pytest.raises(Conflict, match="expired"):
        importing.start(waiting.id, actor=acme.system)


def test_a_mnemosyne_os_export_needs_a_subject_and_keeps_its_states(acme):
    assert send(acme.api, THEIRS).json()["field"] == "subject"
    assert "Row 3, column project" in send(acme.api, THEIRS, "?subject_column=project").json()["detail"]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/memories.jsonl", THEIRS)
        archive.writestr("__MACOSX/export/._memories.jsonl", "noise")
        archive.writestr("export/manifest.json", '{"record_count": 3}')
    form = {"file": SimpleUploadedFile("export.zip", packed.getvalue()), "subject": "mira"}
    answer = acme.api.post("/v1/memory/import", form, content_type=MULTIPART_CONTENT).json()
    assert (answer["format"], answer["imported"]) == ("mnemosyne-os", 3)
    assert texts(acme.api) == ["New.", "[masked]"]
    assert [row["text"] for row in rows(acme.api, masked_text=True)] == ["Old.", "New.", "Debt."]


def test_the_command_imports_a_real_mnemosyne_os_folder_once(acme, shared_data):
    arguments = ("import", shared_data / "mnemosyne-os-export", "--tenant", "acme", "--subject", "mira")
    assert "Imported 7 of 7" in call_command(*arguments)
    assert "already here: 7" in call_command(*arguments)
    found = rows(acme.api)
    assert [row["state"] for row in found[:3]] == ["superseded", "active", "masked"]
    assert (found[0]["confidence"], found[0]["replaced_by"]) == (0.9, found[1]["memory_id"])
    assert found[0]["written_at"] == "2027-01-02T13:12:10.000000Z"
    assert (found[-1]["layer"], found[-1]["derived_from"]) == (3, [found[-2]["memory_id"]])
    assert not any("not allergic" in text for text in texts(acme.api))


def test_the_command_lists_mistakes_and_a_short_export(acme, tmp_path):
    (tmp_path / "a.csv").write_text("subject,text,confidence\nmira,One.,9\nmira,,1\n")
    with pytest.raises(CommandError, match=r"Row 2, column confidence: .*\nRow 3, column text"):
        call_command("import", tmp_path / "a.csv", "--tenant", "acme")
    (tmp_path / "memories.jsonl").write_bytes(THEIRS)
    (tmp_path / "manifest.json").write_text('{"record_count": 4}')
    with pytest.raises(CommandError, match="states 4 memories, but the file has 3"):
        call_command("import", tmp_path, "--tenant", "acme", "--subject", "mira")


def test_an_auditor_cannot_import(acme):
    assert send(acme.key("auditor"), about("mira", "One.")).status_code == 403


def test_the_api_lists_mistakes_and_unknown_columns_whose_names_are_soon_erased(acme, monkeypatch):
    (mistake,) = send(acme.api, b"subject,text,layer\nmira,One.,4\n").json()["errors"]
    assert mistake == {"row": 2, "column": "layer", "detail": "This must be 1, 2 or 3."}
    assert send(acme.api, b"subject,text,Remarks\nmira,One.,Seen\n").json()["ignored_columns"] == ["Remarks"]
    later = timezone.now() + timedelta(hours=2)
    monkeypatch.setattr(timezone, "now", lambda: later)
    uploads.expire()
    assert not Note.objects.exists() and Import.objects.get().state == "done"
