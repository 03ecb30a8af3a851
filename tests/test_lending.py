"""Requests borrow their database connections, and never share one."""

import json
from concurrent.futures import ThreadPoolExecutor

from django.db import connections

from mnemosyne import lending
from tests.support.stack import answer


def test_the_next_request_gets_the_last_ones_connection_unless_it_is_still_in_use(db, monkeypatch):
    monkeypatch.setattr(lending, "_idle", [])

    def request(*, finished):
        def work():
            lending.lend()
            connection = connections["default"]
            connection.cursor().execute("SELECT 1")
            if finished:
                lending.take_back()
            return connection

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work).result()

    first, second, third = request(finished=True), request(finished=False), request(finished=True)
    assert second is first
    assert third is not first
    first.close()
    third.close()


def test_downloads_whole_or_abandoned_do_not_disturb_writes(stack):
    api = stack.api("lending")
    memories = [{"subject": "ines", "text": f"line {number}"} for number in range(5000)]
    answer(api, api.post("/v1/memory/retain_batch", json={"memories": memories}))

    def download(whole):
        with api.stream("GET", "/v1/ledger/export") as response:
            lines = response.iter_lines()
            return [json.loads(line) for line in (lines if whole else [next(lines)])]

    def retain(number):
        return answer(api, api.post("/v1/memory/retain", json={"subject": "omar", "text": str(number)}))

    with ThreadPoolExecutor(4) as readers, ThreadPoolExecutor(4) as writers:
        downloads, written = readers.map(download, [True, False] * 4), writers.map(retain, range(200))
        assert [len(lines) > 5000 for lines in downloads] == [True, False] * 4
        acknowledged = {each["memory_id"] for each in written}
    listing = answer(api, api.post("/v1/memory/list", json={"subject": "omar"}))
    assert {line["memory_id"] for line in listing["lines"]} == acknowledged
    assert answer(api, api.post("/v1/ledger/verify", json={"mode": "full"}))["valid"]
