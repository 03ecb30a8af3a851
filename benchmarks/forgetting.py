"""How often forget is right on the held-out labelled cases, beside the plain rule, and how long it takes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from benchmarks import forgetting_cases
from benchmarks.forgetting_cases import Case
from benchmarks.harness import Bench, Client, Row, Rows, lines, seconds
from memory.language.words import STOP_WORDS


@dataclass(frozen=True)
class Result:
    case: Case
    removed: set[str]
    verified: bool
    removed_by_meaning: set[str]

    @property
    def fact_is_left(self) -> bool:
        return not self.removed.issuperset(self.case.facts)


def by_the_plain_rule(case: Case) -> Result:
    """Remove each line that holds all the content words. Its check uses the same rule, so it always passes."""
    wanted = set(re.findall(r"\w+", case.concept.lower())) - STOP_WORDS
    removed = {line for line in case.lines if wanted <= set(re.findall(r"\w+", line.lower()))}
    return Result(case, removed, True, removed)


def by_the_api(case: Case, subject: str, client: Client) -> Result:
    texts = dict(zip(client.fill(subject, case.lines), case.lines, strict=True))
    if case.aliases:
        client.post(
            "memory/aliases", subject=subject, aliases={name: others for name, *others in case.aliases}
        )
    default = client.post("memory/forget", subject=subject, concept=case.concept)
    removed = {texts[id] for id in default["removed"]}
    if default["verified_forgotten"]:
        return Result(case, removed, True, removed)
    more = client.post("memory/forget", subject=subject, concept=case.concept, match="meaning")["removed"]
    return Result(case, removed, False, removed | {texts[id] for id in more})


def figures(results: list[Result]) -> dict[str, str]:
    def share(hits: Iterable[bool]) -> str:
        count = sum(hits)
        return f"{count / len(results):.1%} ({count} of {len(results)})"

    return {
        "verified with the fact still there": share(r.verified and r.fact_is_left for r in results),
        "not verified with nothing left": share(not r.verified and not r.fact_is_left for r in results),
        "a bystander removed": share(not r.removed.issubset(r.case.facts) for r in results),
        'exactly right with match "meaning"': share(
            r.removed_by_meaning == set(r.case.facts) for r in results
        ),
    }


def rows(bench: Bench) -> Rows:
    client = bench.client("forgetting")
    cases = forgetting_cases.load("held_out")
    cases = cases[:: len(cases) // bench.size(len(cases))]
    ours = figures([by_the_api(case, f"case-{number}", client) for number, case in enumerate(cases)])
    plain = figures([by_the_plain_rule(case) for case in cases])
    for name, target in zip(ours, ("at most 5%", "at most 15%", "at most 2%", "at least 85%"), strict=True):
        yield Row(f"forget: {name}", ours[name], f"plain rule {plain[name]}", target=target)

    for size in (100, bench.size(2_000)):
        client.fill(subject := f"timed-{size}", lines(size))
        client.wait_until_indexed(subject)
        took = seconds(lambda: client.post("memory/forget", subject=subject, concept="knee scan"))
        yield Row(f"forget on a subject of {size:,} lines", f"{took:.2f} s")
    client.fill("deleted", lines(size := bench.size(10_000)))
    took = seconds(lambda: client.post("memory/delete", subject="deleted"))
    yield Row(f"delete a subject of {size:,} lines", f"{took:.2f} s")
