"""Writing and recalling over HTTP, beside the peer in process."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks import peer
from benchmarks.harness import WHAT, WHERE, Bench, Client, Row, Rows, lines, median_ms, seconds


def retain_rate(client: Client, subject: str, texts: list[str]) -> float:
    bodies = [json.dumps({"subject": subject, "text": text}).encode() for text in texts]
    return len(texts) / seconds(lambda: [client.raw("POST", "/v1/memory/retain", body) for body in bodies])


def batch_rate(client: Client, subject: str, texts: list[str]) -> float:
    memories = [{"subject": subject, "text": text} for text in texts]
    bodies = [json.dumps({"memories": memories[at : at + 200]}).encode() for at in range(0, len(texts), 200)]
    return len(texts) / seconds(
        lambda: [client.raw("POST", "/v1/memory/retain_batch", body) for body in bodies]
    )


def rows(bench: Bench) -> Rows:
    few, many = lines(bench.size(200), seed=1), lines(bench.size(10_000), seed=2)
    queries = [f"What happened with {what} in {where}?" for what in WHAT for where in WHERE[:4]]
    theirs = {
        work: [peer.measure(bench, work, texts, fastest=fastest) for fastest in (False, True)]
        for work, texts in (("retain", few), ("retain_batch", many))
    }
    their_recall = peer.measure(bench, "recall", many, queries=queries)

    client = bench.client("writing")
    client.post("memory/list", subject="few")  # connects, as the peer does before it is timed
    rate = retain_rate(client, "few", few)
    yield peer.rate_row("Single `retain`, empty store", rate, theirs["retain"], "10×")
    client.wait_until_indexed("few")

    rate = batch_rate(client, "many", many)
    indexed = len(many) / rate + seconds(lambda: client.wait_until_indexed("many"))
    yield peer.rate_row("`retain_batch` of 200", rate, theirs["retain_batch"], "6×")
    yield Row(
        f"The same {len(many):,} lines, until all have vectors",
        f"{indexed:.1f} s ({len(many) / indexed:,.0f}/s)",
    )

    took = median_ms(
        lambda n: client.post("memory/recall", subject="many", query=queries[n], k=10), len(queries)
    )
    yield peer.time_row(
        f"`recall`, {len(many):,} lines in one subject, median", took, "ms", their_recall, "2×"
    )

    held = sum(process.memory_full_info().pss for process in bench.processes()) / 2**20
    yield Row("Memory of all processes, idle after that", f"{held:,.0f} MB", target="under 1.5 GB")
    yield from _over_tenants(bench, lines(bench.size(1_000), seed=3))
    bench.stack.stop()
    yield Row("Start until ready", f"{seconds(bench.stack.start):.1f} s", target="under 10 s")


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
