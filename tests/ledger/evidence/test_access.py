import threading
from datetime import timedelta

import pytest
from django.db import connection, connections
from django.utils import timezone

from ledger import access, chain
from ledger.api import evidence
from ledger.models.reads import Read
from memory import erasing
from memory.models.memories import Memory


@pytest.fixture
def subject(lines):
    return Memory.objects.get(id=lines[0]).subject


def test_a_memory_lists_its_own_reads_also_after_it_is_erased(acme, outsider, lines, subject):
    access.record("recall", subject, lines[:2], actor=acme.agent.actor)
    access.record("view", subject, lines[1:3], actor=acme.officer.actor)
    erasing.erase(Memory, [lines[1]], actor=acme.system, cause="delete")

    def readers(memory_id):
        return [read["actor"] for read in acme.api.read(f"memory/{memory_id}/reads")["reads"]]

    assert readers(lines[0]) == [acme.agent.actor.id]
    assert readers(lines[1]) == [acme.officer.ref, acme.agent.actor.id]
    assert readers(lines[5]) == []
    assert {outsider.api.get(f"/v1/memory/{each}/reads").status_code for each in lines[:2]} == {404}


def test_a_claimed_memory_keeps_its_earlier_reads(acme, lines, subject):
    access.record("recall", subject, lines, actor=acme.agent.actor)
    acme.api.call("memory/claim", from_subject="maria", subject="nora")
    assert acme.agent.actor.id in [
        read["actor"] for read in acme.api.read(f"memory/{lines[0]}/reads")["reads"]
    ]


def test_many_reads_come_a_page_at_a_time(acme, lines, subject, monkeypatch):
    monkeypatch.setattr(evidence, "READS_PER_PAGE", 2)
    for kind in ("recall", "view", "trace"):
        access.record(kind, subject, lines, actor=acme.system)
    first = acme.api.read(f"memory/{lines[0]}/reads")
    second = acme.api.read(f"memory/{lines[0]}/reads?cursor={first['next']}")
    assert [read["kind"] for read in first["reads"] + second["reads"]] == ["trace", "view", "recall"]
    assert second["next"] is None


def test_a_past_recall_is_found_by_its_time(acme, outsider, lines, subject):
    access.record("recall", subject, lines[2::-1], actor=acme.agent.actor)
    assert access.around(timezone.now(), actor=acme.system).get().record_ids == lines[2::-1]
    assert not access.around(timezone.now() - timedelta(hours=1), actor=acme.system)
    assert not access.around(timezone.now(), actor=outsider.system)


def test_a_row_that_commits_late_with_an_early_id_gets_its_own_seal(
    acme, lines, subject, verify, monkeypatch
):
    monkeypatch.setattr(access, "ROWS_PER_SEAL", 2)
    for _ in range(4):
        access.record("recall", subject, lines, actor=acme.system)
    late = Read.objects.order_by("id").first()
    Read.objects.filter(id=late.id).delete()
    access.seal_all()
    late.save()
    access.seal_all()
    assert list(Read.objects.order_by("id").values_list("sealed_in", flat=True)) == [16, 14, 14, 15]
    assert verify()["valid"]


def test_a_read_does_not_wait_for_the_chain_lock(acme, lines, subject):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time")

    def read():
        access.record("recall", subject, lines, actor=acme.system)
        connections.close_all()

    with chain.writing(acme.tenant.pk):
        (reader := threading.Thread(target=read)).start()
        reader.join(30)
        assert Read.objects.count() == 1
