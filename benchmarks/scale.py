"""A tenant of a million memories: verification beside the peer, and everyday work beside a tenant of 10,000."""

import json
import re
import statistics
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

import httpx
import psutil

from benchmarks import peer
from benchmarks.harness import Bench, Client, Row, Rows, lines, median_ms, seconds
from benchmarks.writing import retain_rate

PER_SUBJECT = 100
SIGN_IN = """
from django.conf import settings
from django.test import Client
from ledger import actors, tenants
admin = tenants.create_user("bench@scale.example", "admin", actor=actors.Actor.system(tenants.named("scale").pk))
client = Client()
client.force_login(admin)
print(f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}")
"""
PAGES = [
    "/",
    "/requests",
    "/people",
    "/reviews",
    "/ledger",
    "/holds",
    "/recipients",
    "/transfer",
    "/settings",
]


def rows(bench: Bench) -> Rows:
    small, large = bench.size(10_000), bench.size(1_000_000)
    their_verify = peer.measure(bench, "verify", lines(100), entries=large)
    client = bench.client("scale")
    browser = httpx.Client(
        base_url=bench.stack.url, headers={"Cookie": bench.stack.shell(SIGN_IN)}, timeout=120
    )

    measured = []
    for start, stop in ((0, small), (small, large)):
        _grow(client, start, stop)
        _settle(client)
        rate = retain_rate(client, f"single {stop}", lines(bench.size(10_000)))
        measured.append((rate, _everyday(client, browser, stop)))
    (rate_small, at_small), (rate_large, at_large) = measured
    beside = f"at {small:,}: {rate_small:,.0f}/s"
    yield Row(
        f"Single `retain` at {large:,}", f"{rate_large:,.0f}/s", beside, rate_large / rate_small, "0.8×"
    )
    for work, took in at_large.items():
        beside = f"at {small:,}: {at_small[work]:.1f} ms"
        yield Row(f"{work} at {large:,}", f"{took:.1f} ms", beside, at_small[work] / took, "0.5×")

    _settle(client)
    chain_only = _chain_only(client)
    yield peer.time_row(f"Verify the chain, {large:,} entries", chain_only, "s", their_verify, "5×")
    yield peer.time_row(
        "The same with anchors and stored records", _verify(client), "s", their_verify, "0.5×"
    )
    peak = _peak_mb(bench, lambda: _verify(client))
    beside = f"peer {their_verify.peak_mb:,.0f} MB" if their_verify else ""
    yield Row("Memory of a process while it verifies", f"{peak:,.0f} MB", beside, target="under 200 MB")

    bench.stack.stop()
    bench.stack.env["MNEMOSYNE_VERIFICATION_WORKERS"] = "1"
    bench.stack.start()
    _settle(client)
    alone = _chain_only(client)
    yield Row(
        "Verify the chain on all workers", f"{chain_only:.2f} s", f"on one {alone:.2f} s", alone / chain_only
    )


def _grow(client: Client, start: int, stop: int) -> None:
    for first in range(start, stop, 5000):
        texts = enumerate(lines(min(5000, stop - first), seed=first), first)
        memories = [{"subject": f"person {number // PER_SUBJECT}", "text": text} for number, text in texts]
        client.raw("POST", "/v1/memory/retain_batch", json.dumps({"memories": memories}).encode())


def _settle(client: Client) -> None:
    """Let anchoring and the routine verification catch up. Indexing goes on, as it would in service."""
    client.post("ledger/checkpoint")
    while seconds(lambda: client.post("ledger/verify", mode="incremental")) > 2:
        time.sleep(1)


def _everyday(client: Client, browser: httpx.Client, size: int) -> dict[str, float]:
    subject = f"probe {size}"
    ids = client.fill(subject, [*lines(PER_SUBJECT), *(f"Holds voucher K{number}Z." for number in range(7))])
    client.wait_until_indexed(subject)
    today = datetime.now(UTC).date().isoformat()
    request = client.post("erasures", subject=subject, received_on=today, regime="gdpr")["id"]
    ref = re.findall(r"/people/(sub_\w+)", browser.get(f"/memories/{ids[0]}").text)[0]
    pages = {path: path for path in PAGES} | {
        "/requests/{id}": f"/requests/{request}",
        "/people/{id}": f"/people/{ref}",
        "/memories/{id}": f"/memories/{ids[0]}",
        "/admin/ledger/entry/": "/admin/ledger/entry/",
        "/admin/memory/memory/": "/admin/memory/memory/",
    }

    def page(path: str) -> Callable[[int], object]:
        return lambda _: browser.get(path).raise_for_status()

    return {
        "Incremental verify": median_ms(lambda _: client.post("ledger/verify", mode="incremental"), 15),
        "`audit`": median_ms(lambda n: client.get(f"memory/{ids[n]}/audit"), 51),
        "`forget`": median_ms(lambda n: client.post("memory/forget", subject=subject, concept=f"K{n}Z"), 7),
        **{f"Page `{name}`": median_ms(page(path), 15) for name, path in pages.items()},
    }


def _chain_only(client: Client) -> float:
    return statistics.median(_verify(client, records=False) for _ in range(5))


def _verify(client: Client, *, records: bool = True) -> float:
    started = time.perf_counter()
    result = client.post("ledger/verify", mode="full", records=records)
    if not result["valid"]:
        raise RuntimeError(result["reason"])
    return time.perf_counter() - started


def _peak_mb(bench: Bench, work: Callable[[], object]) -> float:
    """The most resident memory in any process of the workers that verify, sampled while they do."""
    peak, workers = 0, [process for process in bench.processes() if "jobs" in process.cmdline()]
    thread = threading.Thread(target=work)
    thread.start()
    while thread.is_alive():
        time.sleep(0.05)
        for process in workers:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
    return peak / 2**20
