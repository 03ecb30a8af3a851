"""Writing and recalling over HTTP, beside the peer in process."""

import json
import os
import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks import peer
from benchmarks.harness import WHAT, WHERE, Bench, Client, Row, Rows, lines, median_ms, seconds

ROUNDS = 5


def retain_rate(client: Client, subject: str, texts: list[str], *, keyed: bool = False) -> float:
    """A `{}` in the subject takes each line's number."""
    calls = [
        (json.dumps({"subject": subject.format(at), "text": text}).encode(), f"{at}" if keyed else "")
        for at, text in enumerate(texts)
    ]
    return len(texts) / seconds(lambda: [client.raw("POST", "/v1/memory/retain", *call) for call in calls])


def batch_rate(client: Client, subject: str, texts: list[str]) -> float:
    memories = [{"subject": subject, "text": text} for text in texts]
    bodies = [json.dumps({"memories": memories[at : at + 200]}).encode() for at in range(0, len(texts), 200)]
    return len(texts) / seconds(
        lambda: [client.raw("POST", "/v1/memory/retain_batch", body) for body in bodies]
    )


def rows(bench: Bench) -> Rows:
    yield Row("Syncing 4 KiB to this disk, median", f"{_sync_ms(bench):.2f} ms")
    yield _rounds(bench, "retain", "Single `retain`, the first 200", retain_rate, 200, "10×")
    yield _rounds(bench, "retain_batch", "`retain_batch` of 200", batch_rate, 10_000, "6×")

    client, many = bench.client("writing"), lines(bench.size(10_000))
    queries = [f"What happened with {what} in {where}?" for what in WHAT for where in WHERE[:4]]
    acknowledged = len(many) / batch_rate(client, "many", many)
    indexed = acknowledged + seconds(lambda: client.wait_until_indexed("many"))
    yield Row(f"{len(many):,} lines in batches, until all have vectors", f"{indexed:.1f} s")
    client.fill("few", many[:100])
    client.wait_until_indexed("few")
    for subject, texts in (("many", many), ("few", many[:100])):
        theirs = peer.measure(bench, "recall", texts, queries=queries)
        recall = partial(client.post, "memory/recall", subject=subject, k=10)
        took = median_ms(lambda n: recall(query=queries[n]), len(queries))  # noqa: B023
        work = f"`recall`, {len(texts):,} lines in one subject, median"
        yield peer.time_row(work, took, "ms", theirs, "2×" if subject == "many" else "")

    held = sum(process.memory_full_info().pss for process in bench.processes()) / 2**20
    yield Row("Memory of all processes, idle after that", f"{held:,.0f} MB", target="under 1.5 GB")
    for how, subject, keyed in (
        ("each about a new person", "person {}", False),
        ("each about another known person", "person {}", False),
        ("each with an `Idempotency-Key`", "careful", True),
    ):
        rate = retain_rate(client, subject, lines(bench.size(1_000)), keyed=keyed)
        yield Row(f"Single `retain`, {how}", f"{rate:,.0f}/s")
    yield from _over_tenants(bench, lines(bench.size(1_000), seed=3))
    bench.stack.stop()
    yield Row("Start until ready", f"{seconds(bench.stack.start):.1f} s", target="under 10 s")


def _rounds(
    bench: Bench,
    work: str,
    label: str,
    rate: Callable[[Client, str, list[str]], float],
    count: int,
    target: str,
) -> Row:
    """The peer and we take turns, each from an empty store, so that a slow minute hits both."""
    ours, theirs = [], []
    for number in range(1 if bench.quick else ROUNDS):
        texts, client = lines(bench.size(count), seed=number), bench.client(f"{work} {number}")
        theirs.append(peer.measure(bench, work, texts))
        client.post("memory/list", subject="someone")  # connects, as the peer does before it is timed
        ours.append(rate(client, "someone", texts))
        client.post("memory/delete", subject="someone")  # or its indexing would slow the peer
    fastest = peer.measure(bench, work, texts, fastest=True)
    spread = f"{statistics.median(ours):,.0f}/s ({min(ours):,.0f} to {max(ours):,.0f})"
    if not fastest:
        return Row(label, spread)
    default = statistics.median(figure.value for figure in theirs if figure)
    beside = f"peer {default:,.0f}/s ({fastest.value:,.0f}/s with features off)"
    return Row(label, spread, beside, statistics.median(ours) / default, target)


def _sync_ms(bench: Bench) -> float:
    def sync(turn: int) -> None:
        os.pwrite(file.fileno(), os.urandom(4096), 0)
        os.fsync(file)

    with (bench.stack.folder / "synced").open("wb") as file:
        return median_ms(sync, 101)


def _over_tenants(bench: Bench, texts: list[str]) -> Rows:
    def together(tenants: list[str]) -> float:
        clients = [bench.client(tenant) for tenant in tenants]
        with ThreadPoolExecutor(len(clients)) as pool:
            write = partial(retain_rate, subject="shared", texts=texts)
            return len(clients) * len(texts) / seconds(lambda: list(pool.map(write, clients)))

    one, four = together(["same"] * 4), together(["a", "b", "c", "d"])
    yield Row(
        "Single `retain`, 4 writers in 4 tenants", f"{four:,.0f}/s", f"in one tenant {one:,.0f}/s", four / one
    )
