"""The officer's pages with years of requests behind them, and a large access request."""

import httpx

from benchmarks.harness import Bench, Row, Rows, lines, median_ms, seconds

FILL = """
from datetime import timedelta
from compliance import deadlines
from compliance.requests import closing, recording
from ledger import chain
from tests.support.cast import Cast
cast = Cast("desk")
actor, today = cast.officer.actor, deadlines.today(cast.tenant)
with chain.writing(cast.tenant.pk):
    for number in range({count}):
        received_on, regime = today - timedelta(number * 730 // {count}), ("gdpr", "ccpa")[number % 2]
        request = recording.record(f"person-{{number}}", received_on=received_on, regime=regime, actor=actor)
        if number >= {count} // 10:
            closing.withdraw(request, "No longer wanted.", actor=actor)
print(cast.pages().session.session_key)
"""


def rows(bench: Bench) -> Rows:
    count = bench.size(5_000)
    session = bench.stack.shell(FILL.format(count=count))
    with httpx.Client(base_url=bench.stack.url, cookies={"sessionid": session}, timeout=120) as browser:

        def show(path: str) -> float:
            return median_ms(lambda turn: browser.get(path).raise_for_status(), 9)

        for name, path in (
            ("Home page", "/"),
            ("Queue", "/requests"),
            ("CSV", "/requests/export.csv?view=all"),
        ):
            yield Row(f"{name}, {count:,} requests, a tenth open", f"{show(path):.0f} ms")
        form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"], "words": f"person-{count - 1}"}
        search = median_ms(lambda turn: browser.post("/requests", data=form).raise_for_status(), 9)
        yield Row(f"Search by the person's id, {count:,} requests", f"{search:.0f} ms")

    client, size = bench.client("desk-access"), bench.size(2_000)
    client.fill("asker", lines(size))
    client.wait_until_indexed("asker")
    request = client.post("access_requests", subject="asker", received_on="2026-03-05", regime="gdpr")["id"]
    client.post(f"access_requests/{request}/confirm_identity", method="Passport")
    listing = seconds(lambda: client.get(f"access_requests/{request}/items"))
    yield Row(f"List an access request's items, {size:,} lines", f"{listing:.2f} s")
