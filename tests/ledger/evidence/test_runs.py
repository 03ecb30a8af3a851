from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger import anchors, jobs, links
from ledger.models.verification import VerificationRange
from ledger.verification import runs, workers
from memory.models.memories import Memory
from tests.support.stack import answer, eventually


def test_an_intact_ledger_is_valid_and_verifying_adds_no_entry(lines, verify):
    for result in (verify(), verify(mode="full")):
        assert (result["valid"], result["total"], result["first_broken_at"]) == (True, 14, None)
        assert (result["reason"], result["not_covered"]) == (None, [])


def test_an_incremental_run_reads_what_is_new_and_says_what_it_left(acme, lines, insider, verify):
    verify()
    insider.edit(3, ts="earlier")
    [new] = acme.retain("maria", "New.")
    result = verify(mode="incremental")
    assert (result["valid"], result["checked_from"], result["total"]) == (True, 14, 15)
    assert "first 14 entries" in result["not_covered"][0]
    assert "from 14 on are not anchored" in result["not_covered"][1]
    [newer] = acme.retain("maria", "Newer.")
    Memory.objects.filter(id__in=[new, newer]).update(confidence=0.1)
    assert verify(mode="incremental")["record"] == newer


def test_an_incremental_run_keeps_reporting_known_damage(insider, verify):
    insider.edit(3, ts="earlier")
    assert [verify(mode=mode)["first_broken_at"] for mode in ("full", "incremental", "incremental")] == [
        3,
        3,
        3,
    ]


def test_an_incremental_run_sees_an_old_part_cut_or_recomputed(insider, verify):
    verify()
    insider.cut(12)
    assert verify(mode="incremental")["first_broken_at"] == 12
    insider.recompute_from(5)
    assert verify(mode="incremental")["first_broken_at"] == 5


def test_an_incremental_run_makes_as_many_queries_on_a_long_ledger_as_on_a_short_one(acme, lines):
    def queries():
        anchors.publish(acme.tenant.pk)
        runs.verify("full", actor=acme.system)
        acme.retain("maria", "New.")
        with CaptureQueriesContext(connection) as captured:
            assert runs.verify("incremental", actor=acme.system).valid
        return len(captured)

    short = queries()
    acme.retain("maria", *map(str, range(3 * links.BLOCK)))
    assert queries() == short


def test_a_run_ends_when_no_worker_is_free_or_one_dies_with_a_range(acme, insider, monkeypatch):
    def die_with_a_range(task, *arguments):
        VerificationRange.objects.filter(start=4).update(taken=True)

    monkeypatch.setattr(workers, "SMALLEST_RANGE", 4)
    monkeypatch.setattr(workers, "LEAST_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(workers, "REPORT_SECONDS", 0)
    monkeypatch.setattr(jobs, "send", die_with_a_range)
    insider.edit(5, ts="earlier")
    progress = []
    run = runs.verify("full", actor=acme.system, report=lambda done, total: progress.append(done))
    assert run.first_broken_at == 5
    assert progress == sorted(set(progress)) and len(progress) == 3


def test_beat_verifies_every_minute_and_every_night(acme, outsider):
    assert jobs.schedule["ledger.tasks.evidence.verify_new_entries"]["schedule"] == 60
    assert jobs.schedule["ledger.tasks.evidence.verify_everything"]["schedule"].hour == {2}
    runs.start_for_all("incremental")
    assert runs.history(acme.tenant.pk).get().valid and runs.history(outsider.tenant.pk).get().valid


def test_the_running_product_anchors_seals_and_verifies_by_itself(stack):
    api = stack.api("anchored-by-beat")
    retained = answer(api, api.post("/v1/memory/retain", json={"subject": "maria", "text": "Takes lithium."}))
    eventually(lambda: api.get("/v1/ledger/status").json()["anchors"]["anchored"] >= 4)
    answer(api, api.post("/v1/memory/recall", json={"subject": "maria", "query": "lithium"}))
    reads = f"/v1/memory/{retained['memory_id']}/reads"
    eventually(lambda: api.get(reads).json()["reads"][0]["sealed_in"])
    result = answer(api, api.post("/v1/ledger/verify", json={}))
    assert result["valid"] and result["anchored"] >= 4
