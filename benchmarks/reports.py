"""Sealing a review, its PDF and bundle, and the search across a tenant.

The lines are still getting their vectors in the background meanwhile, at low priority.
"""

from functools import partial

from benchmarks.harness import Bench, Row, Rows, lines, median_ms, seconds

SUBJECTS = 20


def rows(bench: Bench) -> Rows:
    client, each = bench.client("reports"), bench.size(2_500)
    stored = [client.fill(f"person-{number}", lines(each, number)) for number in range(SUBJECTS)]
    total = each * SUBJECTS
    summary = client.post("memory/retain", subject="person-0", text="A summary.", derived_from=stored[0][:5])

    review = partial(client.post, "reviews", memory_ids=[summary["memory_id"]], summary="A wrong answer.")
    path = f"/v1/reviews/{review()['id']}"
    yield Row(f"Seal a review, with a full verification of {total:,} memories", f"{seconds(review):.2f} s")
    for work, route in (("Report as a PDF", "report.pdf"), ("Evidence bundle, with its PDF", "bundle.zip")):
        took = median_ms(lambda _: client.raw("GET", f"{path}/{route}"), 11)  # noqa: B023
        yield Row(f"{work}, a review of one summary with five sources", f"{took:.0f} ms")

    for kind, phrase in (
        ("a rare name", "Keiko"),
        ("a common phrase", "knee scan"),
        ("a number", "020 7946 0018"),
    ):
        took = median_ms(lambda _: client.post("search", phrase=phrase), 3)  # noqa: B023
        yield Row(f"Search {total:,} memories for {kind}", f"{1000 * total / took:,.0f} lines/s")

    for number in range(SUBJECTS):  # or their indexing would go on under the next benchmark
        client.post("memory/delete", subject=f"person-{number}")
