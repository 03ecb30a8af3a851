"""What the benchmarks share: a served product, a lean client, and invented lines."""

import json
import random
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil

from tests.support.stack import ROOT, Stack

SHARED_DATA = ROOT.parent / "shared" / "data"
WHO = ["She", "He", "The client", "The patient", "Her brother", "The tenant", "His manager", "The member"]
DOES = [
    "booked",
    "cancelled",
    "asked about",
    "paid for",
    "complained about",
    "renewed",
    "prefers",
    "returned",
    "ordered",
    "declined",
]
WHAT = [
    "a dental check",
    "the winter tariff",
    "two concert tickets",
    "a cycling holiday",
    "the larger flat",
    "a knee scan",
    "the paper invoice",
    "a vegetarian menu",
    "the evening course",
    "a parking permit",
    "the travel cover",
    "a new boiler",
]
WHERE = [
    "Cork",
    "Porto",
    "Lyon",
    "Gdansk",
    "Turin",
    "Leeds",
    "Ghent",
    "Malmo",
    "Graz",
    "Bilbao",
    "Brno",
    "Tartu",
    "Split",
    "Basel",
]


@dataclass(frozen=True)
class Row:
    """`beside` is what ours is compared with in the same run, and `ratio` is above 1 where ours is better."""

    work: str
    ours: str
    beside: str = ""
    ratio: float | None = None
    target: str = ""


class Client:
    """One kept-alive connection, so that the figures are the server's and not a client library's."""

    def __init__(self, port: int, key: str) -> None:
        self.port, self.key = port, key
        self.connection = HTTPConnection("127.0.0.1", port)

    def raw(self, method: str, path: str, body: bytes | None = None, once: str = "") -> bytes:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        headers |= {"Idempotency-Key": once} if once else {}
        try:
            self.connection.request(method, path, body, headers)
            response = self.connection.getresponse()
        except ConnectionError:  # the server closes a connection that has been idle
            self.connection.close()
            self.connection.request(method, path, body, headers)
            response = self.connection.getresponse()
        content = response.read()
        if response.status == 202:
            time.sleep(0.05)
            return self.raw("GET", response.headers["Location"])
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}: {content[:300]!r}")
        return content

    def post(self, path: str, /, **body: Any) -> Any:
        return json.loads(self.raw("POST", f"/v1/{path}", json.dumps(body).encode()))

    def get(self, path: str) -> Any:
        return json.loads(self.raw("GET", f"/v1/{path}"))

    def fill(self, subject: str, texts: list[str]) -> list[str]:
        batches = [texts[start : start + 5000] for start in range(0, len(texts), 5000)]
        memories = [[{"subject": subject, "text": text} for text in batch] for batch in batches]
        return [
            id for each in memories for id in self.post("memory/retain_batch", memories=each)["memory_ids"]
        ]

    def wait_until_indexed(self, subject: str) -> None:
        while self.post("memory/recall", subject=subject, query="anything", k=1)["pending"]:
            time.sleep(0.2)


@dataclass
class Bench:
    stack: Stack
    quick: bool  # sizes a hundredth as large, to check that the benchmarks run
    peer_python: Path | None = None

    def client(self, tenant: str) -> Client:
        created = self.stack.run("apikey", "create", "--tenant", tenant, "--role", "officer")
        return Client(self.stack.port, created.stdout.split()[-1])

    def processes(self) -> list[psutil.Process]:
        server = psutil.Process(self.stack.process.pid)
        return [server, *server.children(recursive=True)]

    def size(self, full: int) -> int:
        return max(full // 100, 5) if self.quick else full


def lines(count: int, seed: int = 0) -> list[str]:
    pick = random.Random(seed)
    parts = (WHO, DOES, WHAT, ["in"], WHERE, ["under reference"])
    return [f"{' '.join(map(pick.choice, parts))} {pick.randrange(10**6)}." for _ in range(count)]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_ms(work: Callable[[int], object], times: int) -> float:
    return 1000 * statistics.median(seconds(lambda: work(turn)) for turn in range(times))  # noqa: B023


Rows = Iterator[Row]
