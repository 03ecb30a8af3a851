"""`kill -9` at random moments, under eight writers and a stream of erasures. KILLS=100 is the long form."""

import multiprocessing
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count

import httpx
import psutil
import pytest

from ledger.sql import WORTH_A_THREAD
from tests.support.stack import Stack, answer, eventually

KILLS = int(os.environ.get("KILLS", 4))
WRITERS = 8
HASTY = "hasty"  # these write line by line with no Idempotency-Key, so a repeat may store a line twice


class Insistent:
    """A careful integrator: it repeats a call under the same Idempotency-Key until a server answers it."""

    def __init__(self, ports, headers, name):
        self.clients = [
            httpx.Client(base_url=f"http://127.0.0.1:{p}/v1/", headers=headers, timeout=60) for p in ports
        ]
        self.name, self.calls, self.pick = name, count(), random.Random(name)

    def __call__(self, path, body=None, *, keyed=True):
        method = "GET" if body is None else "POST"
        headers = {"Idempotency-Key": f"{self.name} {next(self.calls)}"} if keyed else {}
        for _ in range(2000):
            try:
                response = self.pick.choice(self.clients).request(method, path, json=body, headers=headers)
            except httpx.TransportError:
                response = None
            if response is not None and response.status_code not in (202, 503):
                assert response.status_code == 200, f"{path}: {response.text}"
                return response.json()
            time.sleep(0.1)
        raise AssertionError(f"{path} was never answered")

    def lines(self, subject):
        found, cursor = {}, None
        while True:
            page = self("memory/list", {"subject": subject, "cursor": cursor})
            found |= {line["memory_id"]: line["text"] for line in page["lines"]}
            if not (cursor := page["next"]):
                return found


def write(ports, headers, subject, stop):
    call, acknowledged = Insistent(ports, headers, subject), {}
    while not stop.exists():
        size = call.pick.choice([1, 1, 1, 1, 5, WORTH_A_THREAD])
        texts = [f"Order {len(acknowledged) + n}." for n in range(size)]
        memories = [{"subject": subject, "text": text} for text in texts]
        if subject.startswith(HASTY):
            ids = [call("memory/retain", memory, keyed=False)["memory_id"] for memory in memories]
        else:
            ids = call("memory/retain_batch", {"memories": memories})["memory_ids"]
        acknowledged |= zip(ids, texts, strict=True)
        time.sleep(0.1)
    return acknowledged


def erase(ports, headers, stop):
    call, requests = Insistent(ports, headers, "officer"), {}
    while not stop.exists():
        subject = f"leaver {len(requests)}"
        texts = ["Takes warfarin every evening.", "Rents a flat in Cork."]
        call("memory/retain_batch", {"memories": [{"subject": subject, "text": text} for text in texts]})
        concept = {"concept": "warfarin"} if len(requests) % 2 else {}
        today = datetime.now(UTC).date().isoformat()
        id = call("erasures", {"subject": subject, "received_on": today, "regime": "gdpr", **concept})["id"]
        call(f"erasures/{id}/confirm_identity", {"method": "Signed in to the portal."})
        call(f"erasures/{id}/approve", {"digest": call(f"erasures/{id}/plan")["digest"]})
        requests[id] = (subject, texts[1:] if concept else [])
        time.sleep(2)
    return requests


def kill_at_random(ports, headers, folder, kill):
    stop, pick = folder / "stop", random.Random(7)
    with multiprocessing.get_context("fork").Pool(WRITERS) as writers, ThreadPoolExecutor(1) as officer:
        subjects = [f"{HASTY if n % 2 else 'careful'} {n}" for n in range(WRITERS)]
        written = writers.starmap_async(write, [(ports, headers, subject, stop) for subject in subjects], 1)
        erased = officer.submit(erase, ports, headers, stop)
        try:
            for turn in range(KILLS):
                time.sleep(pick.uniform(1, 4))
                kill(turn, pick)
        finally:
            stop.touch()
        return dict(zip(subjects, written.get(300), strict=True)), erased.result(300)


def assert_nothing_was_lost(call, api, written, erased):
    assert erased and all(written.values())
    for id, (subject, left) in erased.items():
        assert eventually(lambda id=id: call(f"erasures/{id}")["outcome"], 300) == "erased"
        assert list(call.lines(subject).values()) == left
    for subject, acknowledged in written.items():
        stored = call.lines(subject)
        if subject.startswith(HASTY):
            assert set(stored.values()) == set(acknowledged.values())
            stored = {id: text for id, text in stored.items() if id in acknowledged}
        assert stored == acknowledged
    result = answer(api, api.post("/v1/ledger/verify", json={"mode": "full"}))
    assert result["valid"], result
    assert api.get("/healthz/ledger").status_code == 200, "a false alarm was raised on the way"
    print(
        f"{KILLS} kills, {sum(map(len, written.values()))} writes, {len(erased)} erasures, {result['total']} entries"
    )


def test_killing_any_production_process_loses_nothing(cluster):
    def kill(turn, pick):
        kind = [("web",), ("jobs", "jobs", "upkeep", "index", "beat"), ("redis",), ("postgres",)][turn % 4]
        name = pick.choice([name for name in cluster.commands if name.startswith(kind)])
        cluster.kill(name)
        cluster.launch(name)

    api = cluster.api()
    written, erased = kill_at_random(cluster.ports, dict(api.headers), cluster.folder, kill)
    cluster.wait_until_serving()
    assert [name for name, process in cluster.processes.items() if process.poll() is not None] == []
    assert_nothing_was_lost(Insistent(cluster.ports, api.headers, "checker"), api, written, erased)


@pytest.mark.skipif("TEST_POSTGRES_URL" in os.environ, reason="the embedded set-up")
def test_killing_any_embedded_process_loses_nothing(tmp_path):
    def kill(turn, pick):
        victim = pick.choice(psutil.Process(stack.process.pid).children(recursive=True))
        with suppress(psutil.NoSuchProcess):
            victim.kill()

    with Stack(tmp_path) as stack:
        api = stack.start().api()
        written, erased = kill_at_random([stack.port], dict(api.headers), tmp_path, kill)
        assert_nothing_was_lost(Insistent([stack.port], api.headers, "checker"), api, written, erased)
