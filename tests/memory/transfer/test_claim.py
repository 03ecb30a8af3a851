import pytest
from django.utils import timezone

from ledger import chain, jobs, records, vault
from ledger.http import routes
from ledger.models.calls import Job
from ledger.models.vault import VaultKey
from ledger.verification import runs
from memory import holds
from memory.models.memories import Memory, Subject
from memory.models.transfer import Upload
from memory.transfer import claiming, exporting
from tests.support.transfer import about, exported, imported, jsonl, rows, texts


def claim(cast, **body):
    return cast.api.post("/v1/memory/claim", {"subject": "mira-2"} | body)


def test_a_claimed_subject_keeps_its_ids_times_pointers_states_and_history(acme, history):
    before, old = rows(acme.api, subject="mira"), Memory.objects.get(id=history["fact"]).subject
    assert claim(acme, from_subject="mira").json() == {"moved": 9, "other_records": 3, "file": None}
    assert rows(acme.api, subject="mira-2") == [row | {"subject": "mira-2"} for row in before]
    assert vault.look_up(acme.tenant.pk, ["mira"]) == {}
    entries = acme.api.read(f"memory/{history['masked']}/audit")["entries"]
    assert [(each["action"], each["reason"]) for each in entries[1:]] == [
        ("memory.masked", "Disputed"),
        ("data.claimed", None),
    ]
    new = Memory.objects.get(id=history["fact"]).subject
    entry = chain.entries_about(acme.tenant.pk, new)[1].data
    assert (entry["action"], entry["from"], entry["count"]) == ("data.claimed", old, 9)
    assert VaultKey.objects.get(record=history["fact"]).subject == new
    assert len(exporting.exports_of(new, tenant_id=acme.tenant.pk)) == 2
    assert runs.verify("full", actor=acme.system).valid
    assert claim(acme, from_subject="mira").json()["moved"] == 0


def test_a_large_subject_is_claimed_by_a_job_with_the_same_answer(acme, history, monkeypatch):
    monkeypatch.setattr(claiming, "AT_ONCE", 8)
    assert claim(acme, from_subject="mira").json() == {"moved": 9, "other_records": 3, "file": None}
    assert "mira" not in str(Job.objects.get(kind=claiming.MOVE_JOB).arguments)
    assert texts(acme.api) == [] != texts(acme.api, "mira-2")


def test_erasing_the_claimant_leaves_nothing_of_the_claimed(acme):
    imported(acme.api, about("mira", "Takes lithium."))
    acme.api.call("memory/rules", subject="mira", text="Never mention lithium.")
    acme.api.call("memory/aliases", subject="mira", aliases={"lithium": ["Priadel"]})
    claim(acme, from_subject="mira")
    acme.api.call("memory/delete", subject="mira-2")
    assert imported(acme.api, about("mira", "Takes lithium.")) == (0, 0, 1)
    assert not any(model.objects.exists() for model in records.sealed_models().values())


def test_claiming_an_export_whose_lines_are_here_moves_them(acme, history):
    answer = claim(acme, export=exported(acme.api, subject="mira").decode()).json()
    assert (answer["moved"], answer["file"]["imported"], Memory.objects.count()) == (9, 0, 10)
    assert texts(acme.api) == []


def test_claiming_an_export_from_elsewhere_imports_it(acme, outsider, history):
    answer = claim(outsider, export=exported(acme.api, subject="mira", format="csv").decode()).json()
    assert (answer["moved"], answer["file"]["imported"]) == (0, 9)
    assert texts(outsider.api, "mira-2") == texts(acme.api) != []


def test_a_claim_is_no_way_round_the_replay_guard(acme):
    acme.retain("mira", "Takes lithium.")
    acme.api.call("memory/delete", subject="mira")
    assert claim(acme, export=about("mira", "Takes lithium.").decode()).json()["file"]["erased"] == 1


def test_a_held_subject_cannot_be_claimed(acme, history):
    holds.place("legal", history["fact"], "Dispute", actor=acme.system)
    assert claim(acme, from_subject="mira").status_code == 409
    assert Subject.objects.count() == 2


def test_a_claim_gives_no_genuine_entry_to_an_edited_row(acme, history):
    Memory.objects.filter(id=history["fact"]).update(confidence=1)
    claim(acme, from_subject="mira")
    assert not runs.verify("full", actor=acme.system).valid


@pytest.mark.parametrize(
    "body", [{}, {"from_subject": "mira-2"}, {"export": (about("a", "x") + about("b", "y")).decode()}]
)
def test_a_claim_names_one_other_subject(acme, body):
    assert claim(acme, **body).status_code == 400


def test_a_claim_waits_for_an_open_request(acme, history):
    acme.api.call("erasures", subject="mira", received_on=str(timezone.now().date()), regime="gdpr")
    assert "open request" in claim(acme, from_subject="mira").json()["detail"]


def test_a_review_follows_its_memory_so_that_an_erasure_reaches_its_summary(acme):
    acme.api.call("reviews", memory_ids=acme.retain("mira", "Takes lithium."), summary="She takes lithium.")
    claim(acme, from_subject="mira")
    assert acme.api.call("memory/delete", subject="mira-2")["erased"]["reviews"] == 1


@pytest.fixture
def queued(acme, history, monkeypatch):
    """Claims a large subject by its export and one more row, and gives the job before it has run."""
    export = exported(acme.api, subject="mira") + about("mira", "One more.")
    monkeypatch.setattr(claiming, "AT_ONCE", 8)
    with monkeypatch.context() as patch:
        patch.setattr(routes, "PATIENCE_SECONDS", 0)
        patch.setattr(jobs, "send", lambda *arguments: None)
        return claim(acme, export=export.decode()).json()["job"]


def test_a_large_export_is_moved_by_its_job_which_can_be_repeated(acme, queued):
    before = texts(acme.api)
    assert before != texts(acme.api, "mira-2") == []
    for _ in range(2):
        Job.objects.update(state=Job.State.WAITING)
        jobs.run(queued)
        answer = acme.api.read(f"jobs/{queued}")
        assert (answer["moved"], answer["file"]["imported"], answer["file"]["duplicates"]) == (9, 1, 9)
    assert (texts(acme.api), texts(acme.api, "mira-2")) == ([], [*before, "One more."])


def test_a_hold_placed_while_the_job_waits_stops_both_the_move_and_the_import(acme, queued):
    acme.api.call("holds", subject="mira", reason="Dispute")
    jobs.run(queued)
    assert acme.api.get(f"/v1/jobs/{queued}").status_code == 409
    assert (Memory.objects.count(), Upload.objects.count(), texts(acme.api, "mira-2")) == (10, 0, [])


def test_a_claimed_file_without_ids_for_some_rows_doubles_and_loses_nothing(acme):
    first, _ = acme.retain("mira", "Likes tea.", "Has a cat.")
    export = jsonl(
        {"memory_id": first, "subject": "mira", "text": "Likes tea."},
        {"subject": "mira", "text": "Has a cat."},
        {"subject": "mira", "text": "Likes tea.", "conversation": "a later visit"},
    )
    file = claim(acme, export=export.decode()).json()["file"]
    assert (file["imported"], file["duplicates"], file["erased"]) == (1, 2, 0)


def test_a_claimed_file_whose_rows_clash_under_the_new_id_moves_nothing(acme):
    (line,) = acme.retain("mira", "Likes tea.")
    export = jsonl({"id": line, "subject": "mira", "text": "Likes tea."}, {"id": line, "text": "Has a cat."})
    assert claim(acme, export=export.decode()).status_code == 400
    assert texts(acme.api) == ["Likes tea."]
