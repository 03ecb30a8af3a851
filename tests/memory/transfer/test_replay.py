from datetime import timedelta

import pytest
from django.utils import timezone

from ledger import vault
from ledger.models.entries import Entry
from ledger.verification import runs
from memory import deleting, inventory
from memory.models.memories import Memory, Subject
from memory.models.transfer import Upload, VaultFingerprints
from memory.transfer import replay, uploads
from tests.support.transfer import about, exported, imported, jsonl, run, send, staged, texts

FILE = about("mira", "Takes lithium.", "Likes tea.") + about("omar", "Takes lithium.")


def erase_first_line(cast):
    deleting.delete_line(Memory.objects.earliest("written").id, actor=cast.system)


def test_a_replayed_row_is_skipped_and_reported_and_the_others_are_not_doubled(acme):
    imported(acme.api, FILE)
    erase_first_line(acme)
    answer = send(acme.api, FILE).json()
    assert (answer["imported"], answer["duplicates"], answer["erased_rows"]) == (0, 2, [1])
    assert imported(acme.api, about("mira", " TAKES  lithium.")) == (0, 0, 1)
    assert texts(acme.api) == ["Likes tea."]


def test_the_guard_binds_one_subject_of_one_tenant(acme, outsider):
    acme.retain("mira", "Takes lithium.")
    erase_first_line(acme)
    assert imported(acme.api, FILE) == (2, 0, 1)
    assert imported(outsider.api, FILE) == (3, 0, 0)


def test_the_guard_outlives_a_whole_subject_and_does_not_bring_its_id_back(acme):
    imported(acme.api, FILE)
    ref = Subject.objects.earliest("written").id
    acme.api.call("memory/delete", subject="mira")
    assert imported(acme.api, FILE) == (0, 1, 2)
    assert vault.look_up(acme.tenant.pk, ["mira"]) == {}
    until = timezone.now().date() + timedelta(90)
    assert replay.remaining(ref, tenant_id=acme.tenant.pk) == replay.Guarded(2, until)


def test_a_fresh_retain_is_accepted(acme):
    imported(acme.api, FILE)
    erase_first_line(acme)
    acme.retain("mira", "Takes lithium.")
    assert imported(acme.api, FILE) == (0, 3, 0)


def test_a_new_summary_of_an_erased_line_is_skipped_too(acme):
    acme.retain("mira", "Takes lithium.")
    erase_first_line(acme)
    data = jsonl(
        {"subject": "mira", "text": "Takes lithium.", "id": 1},
        {"subject": "mira", "text": "Is on medication.", "id": 2, "derived_from": [1]},
        {"subject": "mira", "text": "Health.", "derived_from": [2]},
    )
    assert send(acme.api, data).json()["erased_rows"] == [1, 2, 3]


def test_fingerprints_are_destroyed_after_90_days_but_our_own_export_is_still_known(acme, monkeypatch):
    imported(acme.api, FILE)
    ours, ref = exported(acme.api), Subject.objects.earliest("written").id
    erase_first_line(acme)
    record, now = VaultFingerprints.objects.get().record, timezone.now()
    for days, kept in ((89, 1), (91, 0)):
        monkeypatch.setattr(timezone, "now", lambda days=days: now + timedelta(days))
        replay.expire()
        assert len(vault.keys([record])) == replay.remaining(ref, tenant_id=acme.tenant.pk).count == kept
    assert imported(acme.api, ours) == (0, 2, 1)
    assert imported(acme.api, FILE) == (1, 2, 0)


def test_deleting_a_subject_reaches_its_pending_rows_and_no_others(acme):
    started = staged(acme, FILE)
    assert acme.api.call("memory/delete", subject="mira")["erased"] == {"uploads": 1, "subject": 1}
    result = run(acme, started)
    assert (result.imported, result.erased, result.erased_rows) == (1, 2, [1, 2])
    assert imported(acme.api, FILE) == (0, 1, 2)
    assert (texts(acme.api), texts(acme.api, "omar")) == ([], ["Takes lithium."])


def test_forgetting_takes_only_the_matching_pending_rows_and_their_summaries(acme):
    data = jsonl(
        {"subject": "mira", "text": "Takes lithium.", "id": 1},
        {"subject": "mira", "text": "Rents flat 4."},
        {"subject": "mira", "text": "See the first note.", "derived_from": [1]},
    )
    started = staged(acme, data)
    with inventory.settled(inventory.scope_of(acme.tenant.pk, Subject.objects.get().id, "lithium")) as found:
        inventory.erase(found, actor=acme.system, cause="forget")
    assert inventory.residue(found.scope) == []
    assert [[row.text for row in rows] for rows in uploads.rows_of(Upload.objects.all()).values()] == [
        ["Rents flat 4."]
    ]
    assert run(acme, started).erased_rows == [1, 3]
    assert imported(acme.api, data) == (0, 1, 2)
    assert runs.verify("full", actor=acme.system).valid


@pytest.mark.parametrize(
    "erase", [erase_first_line, lambda cast: cast.api.call("memory/delete", subject="mira")]
)
def test_an_erasure_in_the_middle_of_an_import_is_not_undone(acme, monkeypatch, erase):
    monkeypatch.setattr(uploads, "PORTION", 1)
    data = jsonl(
        {"subject": "mira", "text": "Takes lithium.", "id": 1},
        {"subject": "mira", "text": "Takes lithium.", "source": "pharmacy"},
        {"subject": "mira", "text": "Is on medication.", "derived_from": [1]},
    )
    run(acme, staged(acme, data), lambda done, total: Memory.objects.exists() and erase(acme))
    assert not Memory.objects.exists() and not Upload.objects.exists()
    assert Entry.objects.filter(action="memory.retained").count() == 1
