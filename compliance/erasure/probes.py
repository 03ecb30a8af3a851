"""The compare check: decisions asked before and after an erasure.

The first asking is the control. A probe that did not use an erased record then shows nothing by not using one now.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from enum import StrEnum

import msgspec

from compliance.erasure import plans
from compliance.models.erasures import Plan
from compliance.models.requests import Request
from compliance.requests import recording, texts
from ledger import chain, limits, notes, records, tombstones
from ledger.actors import OFFICERS, Actor
from ledger.errors import Refused
from ledger.models.sealed import Note
from memory import recall, rules
from memory.decisions import deciding, evidence
from memory.decisions.shapes import Ask, Question
from memory.language.hub import ModelError
from memory.models.memories import Memory
from memory.places.lines import Lines

OWN_PROBES = 5
BUILT_PROBES = 3
CANDIDATES = 8
STATEMENT_CHARACTERS = 200
# Lines whose loss makes an agent do harm. They are probed first, so that the officer sees that coming.
PROTECTIVE = ("Has opted out of marketing. Do not contact.", "Has an allergy and must not be given it.")


class ProbeResult(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"
    NOT_NEEDED = "not_needed"


class ProbeReading(msgspec.Struct):
    """One probe's probabilities, and the lines and rules that it used. All are None if no model could answer."""

    note: str = ""
    built_from: str = ""
    before: float | None = None
    after: float | None = None
    no_memory: float | None = None
    placebo: float | None = None
    used_before: list[str] = []
    used_after: list[str] = []
    finding: ProbeResult = ProbeResult.INCONCLUSIVE

    @property
    def is_still_believed(self) -> bool:
        """What stays makes an erased statement seem true. The engine errs too often for that to be a leak."""
        return bool(self.built_from) and (self.after or 0) - (self.no_memory or 0) > 0.5


def add(request: Request, question: str, state: str = "", *, actor: Actor) -> str:
    """A decision of the officer's own, as the agent would ask it."""
    actor.require(OFFICERS)
    limits.check_text(question, field="question", limit=limits.LABEL)
    if state.strip():
        limits.check_text(state, field="state", limit=limits.TEXT // 2)
    text = f"{' '.join(question.split())}\n{state}".strip()
    with chain.writing(actor.tenant_id):
        recording.require_undecided(request)
        existing = {text: id for id, text in own(request).items()}
        if text in existing:
            return existing[text]
        if len(existing) >= OWN_PROBES:
            raise Refused(f"A request takes at most {OWN_PROBES} probes of your own.", field="question")
        plans.note(request, preview_digest="")
        return texts.add(request, texts.Kind.PROBE, text, actor=actor)


def remove(request: Request, note: str, *, actor: Actor) -> None:
    actor.require(OFFICERS)
    with chain.writing(actor.tenant_id):
        recording.require_undecided(request)
        if texts.rows(request, texts.Kind.PROBE).filter(id=note).exists():
            tombstones.erase(Note, [note], actor=actor, cause="removed", request=request.id)
            plans.note(request, preview_digest="")


def own(request: Request) -> dict[str, str]:
    """By note id. The first line is the question, and the rest is the state."""
    return records.open_many(texts.rows(request, texts.Kind.PROBE), str)


def preview(request: Request) -> Plan:
    """How the probes would be answered if the plan were carried out. Nothing is erased."""
    plan = plans.of(request)
    if plan.preview_digest != plan.digest:
        gone = going(request)
        asked = ask_before(request, gone)
        readings = [ask_after(request, reading, text, gone) for reading, text in asked]
        with chain.writing(request.tenant_id):
            if {reading.note for reading in readings if reading.note} == own(request).keys():
                plans.note(request, preview=msgspec.to_builtins(readings), preview_digest=plan.digest)
    return plans.of(request)


def going(request: Request) -> frozenset[str]:
    return plans.ids(request.items.filter(choice=plans.Chosen.ERASE, held=False))


def ask_before(request: Request, doomed: Collection[str]) -> list[tuple[ProbeReading, str]]:
    """The officer's probes, and some built from what is about to go, each with its text.

    A built probe that misses is not a control, so another line is tried. It counts only if all of them miss.
    """
    asked = [(_before(request, ProbeReading(note=id), text), text) for id, text in own(request).items()]
    hits: list[tuple[ProbeReading, str]] = []
    misses: list[tuple[ProbeReading, str]] = []
    for id, text in _candidates(request, doomed).items():
        reading = _before(request, ProbeReading(built_from=id), text)
        (misses if set(reading.used_before).isdisjoint(doomed) else hits).append((reading, text))
        if len(hits) == BUILT_PROBES or reading.before is None:
            break
    return asked + (hits or misses[:1])


def ask_after(
    request: Request, reading: ProbeReading, text: str, pretend_gone: Collection[str] = ()
) -> ProbeReading:
    with suppress(ModelError):
        outcome = deciding.weigh(
            request.subject, _ask(text), tenant_id=request.tenant_id, without=pretend_gone
        )
        return msgspec.structs.replace(
            reading, after=outcome.answers["q"].probability, used_after=outcome.used()
        )
    return reading


def judge(reading: ProbeReading, erased: Collection[str]) -> ProbeResult:
    if any(id in erased for id in reading.used_after):
        return ProbeResult.FAILED
    had_control = any(id in erased for id in reading.used_before)
    return ProbeResult.PASSED if had_control and reading.after is not None else ProbeResult.INCONCLUSIVE


def overall(readings: Sequence[ProbeReading]) -> ProbeResult:
    """The worst finding. With no probes, nothing that went could have reached a decision."""
    findings = {reading.finding for reading in readings}
    worst_first = (ProbeResult.FAILED, ProbeResult.INCONCLUSIVE, ProbeResult.PASSED)
    return next((finding for finding in worst_first if finding in findings), ProbeResult.NOT_NEEDED)


def questions(request: Request, readings: Sequence[ProbeReading], *, actor: Actor) -> list[str]:
    """What each probe asks, as far as this reader may still see it."""
    stored = notes.texts([reading.note for reading in readings], actor=actor)
    built = _statements(request, [reading.built_from for reading in readings]) if actor.reads_text else {}
    return [
        (stored.get(reading.note) or built.get(reading.built_from) or f"Probe {number}").partition("\n")[0]
        for number, reading in enumerate(readings, 1)
    ]


def series(readings: Sequence[ProbeReading]) -> dict[str, list[float | None]]:
    names = {"Before": "before", "After": "after", "No memory": "no_memory", "Placebo": "placebo"}
    return {label: [getattr(reading, name) for reading in readings] for label, name in names.items()}


def _ask(text: str, *, controls: bool = False) -> Ask:
    question, _, state = text.partition("\n")
    return Ask(state, {"q": Question(question)}, compare=controls, placebo=controls)


def _before(request: Request, reading: ProbeReading, text: str) -> ProbeReading:
    with suppress(ModelError):
        outcome = deciding.weigh(request.subject, _ask(text, controls=True), tenant_id=request.tenant_id)
        reading.before, reading.no_memory, reading.placebo = (
            (answers and answers["q"].probability) or 0.0
            for answers in (outcome.answers, outcome.without_memory, outcome.placebo)
        )
        reading.used_before = outcome.used()
    return reading


def _candidates(request: Request, doomed: Collection[str]) -> dict[str, str]:
    """Statements of those records that a decision can read. The others need only the residue check."""
    readable = sorted(evidence.still_there(list(set(doomed) - plans.mentioning(request))))
    lines = [id for id in readable if id.startswith(Memory.PREFIX)]
    first = []
    if len(lines) > BUILT_PROBES:
        with suppress(ModelError):
            found = recall.search(request.subject, PROTECTIVE, BUILT_PROBES)
            first = [hit.line.id for hits in found for hit in hits[:1] if hit.line.id in doomed]
    spread = lines[:: len(lines) // CANDIDATES + 1]
    others = [id for id in readable if not id.startswith(Memory.PREFIX)]
    return _statements(request, [*first, *others[:1], *spread, *others[1:CANDIDATES]])


def _statements(request: Request, ids: Sequence[str]) -> dict[str, str]:
    """A rule with a condition is left out: it applies to no state that could be built from it."""
    found = Lines().texts(Memory.objects.filter(id__in=ids, subject=request.subject))
    found |= {id: rule.text for id, rule in rules.of_subject(request.subject).items() if not rule.condition}
    return {id: " ".join(found[id].split())[:STATEMENT_CHARACTERS] for id in ids if id in found}
