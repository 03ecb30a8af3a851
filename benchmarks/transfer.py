"""Import, export, trace and audit."""

import json

from benchmarks.harness import Bench, Row, Rows, lines, median_ms, seconds


def rows(bench: Bench) -> Rows:
    count = bench.size(50_000)
    memories = [{"subject": f"person-{at % 100}", "text": text} for at, text in enumerate(lines(count))]
    data = "".join(json.dumps(memory) + "\n" for memory in memories).encode()
    client = bench.client("transfer")

    def rate(took: float) -> str:
        return f"{count / took:,.0f} rows/s"

    for work in (f"Import {count:,} rows by API", "The same file again, all duplicates"):
        yield Row(work, rate(seconds(lambda: client.raw("POST", "/v1/memory/import", data))))
    for format in ("jsonl", "csv"):
        body = json.dumps({"format": format}).encode()
        took = seconds(lambda: client.raw("POST", "/v1/memory/export", body))  # noqa: B023
        yield Row(f"Export {count:,} rows as {format}", rate(took))

    file = bench.stack.folder / "memories.jsonl"
    file.write_bytes(data)
    took = seconds(lambda: bench.stack.run("import", file, "--tenant", "transfer-command"))
    yield Row(f"Import {count:,} rows by command, its start included", rate(took))

    facts = client.fill("traced", lines(100))
    summaries = [
        {"subject": "traced", "text": "A session.", "derived_from": facts[at::10]} for at in range(10)
    ]
    sessions = client.post("memory/retain_batch", memories=summaries)["memory_ids"]
    topic = client.post("memory/retain", subject="traced", text="A topic.", derived_from=sessions)[
        "memory_id"
    ]
    for step in range(9):
        client.post(f"memory/{topic}/confidence", confidence=step / 10, reason="Checked again.")
    for route, size in (("trace", "111 memories"), ("audit", "10 entries")):
        took = median_ms(lambda _: client.get(f"memory/{topic}/{route}"), 50)  # noqa: B023
        yield Row(f"`{route}` of {size}, median", f"{took:.1f} ms")
