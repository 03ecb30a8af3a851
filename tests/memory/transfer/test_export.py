import csv
import io

import pytest

from ledger import access, chain, notes
from ledger.models.sealed import Note
from memory import erasing, holds
from memory.models.memories import Memory, Subject
from memory.transfer import exporting
from tests.support.transfer import exported, imported, rows


def by_place(found):
    """The rows with each id replaced by the place of its row."""
    place = {row["memory_id"]: at for at, row in enumerate(found)}
    return [
        row
        | {
            "memory_id": place[row["memory_id"]],
            "derived_from": [place[id] for id in row["derived_from"]],
            "replaced_by": row["replaced_by"] and place[row["replaced_by"]],
        }
        for row in found
    ]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_an_export_imported_into_an_empty_tenant_is_equal(acme, outsider, history, format):
    data = exported(acme.api, format=format, masked_text=True)
    assert imported(outsider.api, data) == (10, 0, 0)
    ours, theirs = rows(acme.api, masked_text=True), rows(outsider.api, masked_text=True)
    assert {row["state"] for row in ours} == set(Memory.State.values)
    assert by_place(theirs) == by_place(ours)
    assert imported(outsider.api, data) == imported(acme.api, data) == (0, 10, 0)


def test_no_cell_of_a_csv_export_starts_a_formula(acme, history):
    table = list(csv.reader(io.StringIO(exported(acme.api, format="csv").decode("utf-8-sig"), newline="")))
    assert table[1][2].startswith("'=1+1") and table[-1][1] == "'+353 1 555"
    assert not [cell for row in table for cell in row if cell.startswith(tuple("=+-@\t\r"))]


def test_masked_text_leaves_only_when_an_officer_asks(acme, history):
    assert b"Secret" not in exported(acme.api)
    assert b"Secret" in exported(acme.api, masked_text=True)
    assert acme.agent.post("/v1/memory/export", {"subject": "mira", "masked_text": True}).status_code == 403
    assert imported(acme.api, exported(acme.api)) == (0, 10, 0)
    acme.api.call("memory/delete", memory_id=history["masked"])
    assert b"Secret" not in exported(acme.api)


def test_an_export_is_entered_with_its_scope_count_and_destination(acme, history):
    exported(acme.api, subject="mira", destination="Outside counsel")
    ref = Memory.objects.get(id=history["fact"]).subject
    entry = chain.entries_about(acme.tenant.pk, ref)[-1].data
    assert (entry["action"], entry["scope"], entry["count"]) == ("data.exported", "subject", 9)
    assert notes.texts([entry["note"]], actor=acme.system) == {entry["note"]: "Outside counsel"}
    assert access.of_record(history["fact"], actor=acme.system)[0].kind == "export"


def test_an_erased_subject_still_has_the_list_of_exports_that_held_it(acme):
    acme.retain("omar", "First.")
    exported(acme.api)
    acme.retain("mira", "Second.")
    ref = Subject.objects.latest("written").id
    for scope in ({"subject": "omar"}, {"subject": "mira"}, {}):
        exported(acme.api, **scope)
    acme.api.call("memory/delete", subject="mira")
    assert [row["subject"] for row in rows(acme.api)] == ["omar"]
    found = exporting.exports_of(ref, tenant_id=acme.tenant.pk)
    assert [(each.whole_tenant, each.count) for each in found] == [(False, 1), (True, 2)]


def test_a_summary_whose_source_has_expired_can_still_be_imported(acme, outsider, history):
    erasing.erase(Memory, [history["fact"]], actor=acme.system, cause="retention")
    assert imported(outsider.api, exported(acme.api)) == (9, 0, 0)


def test_an_integrator_gets_one_unrestricted_subject_without_its_soft_deleted_lines(acme, history):
    assert len(rows(acme.agent, subject="mira")) == 8
    assert acme.agent.post("/v1/memory/export", {}).status_code == 403
    holds.place("restriction", Memory.objects.get(id=history["fact"]).subject, "Contested", actor=acme.system)
    assert acme.agent.post("/v1/memory/export", {"subject": "mira"}).status_code == 409
    assert len(rows(acme.api, subject="mira")) == 9


def test_auditors_and_other_tenants_get_nothing(acme, outsider, history):
    assert acme.key("auditor", text_granted=True).post("/v1/memory/export", {}).status_code == 403
    assert rows(outsider.api) == rows(outsider.api, subject="mira") == []
    assert [each.count for each in exporting.latest(5, actor=outsider.system)] == [0]


def test_a_destination_outlives_the_subject_unless_it_names_them(acme, history):
    for destination in ("Admiral Insurance", "Sent to Mira by post"):
        exported(acme.api, subject="mira", destination=destination)
    acme.api.call("memory/delete", subject="mira")
    left = notes.texts(Note.objects.values_list("id", flat=True), actor=acme.system)
    assert list(left.values()) == ["Admiral Insurance"]
