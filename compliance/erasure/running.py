"""Carrying out an approved plan. Each step is safe to repeat, and is recorded in the ledger when it ends."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec
from django.db.models import Exists, OuterRef

from compliance.erasure import bystanders, plans, probes, progress, results, tampering
from compliance.erasure.probes import ProbeReading
from compliance.models.erasures import FinishedStep, PlanItem
from compliance.models.requests import Request
from compliance.recipients import telling
from compliance.requests import closing, recording, texts
from ledger import anchors, chain, records, sql, tombstones
from ledger.actions import Action
from ledger.actors import Actor
from ledger.errors import Conflict
from ledger.models.entries import Tombstone
from ledger.models.sealed import Note
from memory import forgetting, holds, inventory
from memory.decisions import training
from memory.deleting import PORTION
from memory.inventory import Choice, Inventory
from memory.models.memories import Memory, Subject
from memory.place import PLACES, Certainty, Item, Scope, Step
from memory.places.lines import Lines, Mentions

Chosen = PlanItem.Choice
# How often the residue check erases copies that keep arriving, before it reports them as leaks.
ROUNDS = 3
QUOTING = (Certainty.CERTAIN, Certainty.LIKELY)


class Run:
    def __init__(
        self, request: Request, report_progress: Callable[[int, int], None], *, actor: Actor
    ) -> None:
        self.request, self.report_progress, self.actor = request, report_progress, actor
        self.cause = "delete" if request.whole else "forget"
        self.base = plans.scope_of(request, plans.mentioning(request))
        self.questions: list[str] = []

    def go(self) -> None:
        """Returns when the request is closed, or must wait for a recipient or for the anchors."""
        request = self.request
        if request.state not in Request.UNDER_WAY:
            return
        tampering.require_none(request)
        for name in progress.STEPS:
            if name not in progress.finished(request):
                getattr(self, name)()
                if name not in progress.finished(request):
                    return

    def control(self) -> None:
        asked = probes.ask_before(self.request, probes.going(self.request)) if self.base else []
        searched = bool(self.base) and Subject.objects.filter(id=self.request.subject).exists()
        with self._finishing("control", searched=searched) as result:
            for reading, text in asked:
                reading.note = reading.note or texts.add(
                    self.request, texts.Kind.PROBE, text, actor=self.actor
                )
            result["probes"] = [reading for reading, _ in asked]

    def forget(self) -> None:
        self._thin_out()
        self._erase_for("forget", Step.FORGET)

    def golden(self) -> None:
        self._erase_for("golden", Step.GOLDEN)

    def models(self) -> None:
        retrained, own = [], self._scope()
        scopes = [own, *bystanders.scopes(own, self._erased_mentions())] if own else []
        for model in sorted(plans.ids(self.request.items.filter(choice=Chosen.RETRAIN, held=False))):
            found = (item for scope in scopes for item in PLACES["models"].find(scope))
            if scopes and not any(item.held for item in found if item.id == model):
                for scope in scopes:
                    trained = training.retrain_without(scope, model, actor=self.actor, cause=self.cause)
                retrained.append(trained)
        self._erase_for("models", Step.MODELS, retrained=retrained)

    def compare(self) -> None:
        readings = self._compared()
        with self._finishing("compare", finding=probes.overall(readings)) as result:
            result["probes"] = readings

    def residue(self) -> None:
        """The last sweep, which takes the person's id too, and then a fresh look at every place."""
        left: list[Item] = []
        asked = 0
        for _ in range(ROUNDS if self.base else 0):
            with self._sweep(Step.SUBJECT) as found:
                assert found
            choice = replace(
                found.choice, keep=plans.ids(self.request.items.filter(choice__in=PlanItem.STAYING))
            )
            outcome = forgetting.check(found.scope, choice, self.questions, actor=self.actor)
            asked = outcome.asked
            left, seen = outcome.leaks + outcome.remains, {item.id for item in found.items}
            reported = {item.id for item in left}
            left += [item for id, item in self._out_of_sight(found).items() if id not in reported]
            if self.request.whole and (again := recording.find_subject(self.request)) not in (
                "",
                found.scope.subject,
            ):
                self.base = replace(found.scope, subject=again)
                left.append(
                    Item("subject", again, why="The person was recorded again while the request ran.")
                )
            if all(item.id in seen or not item.certainty.is_sure for item in left):
                break
        self._erase_own_notes()
        covered = bool(self.base) or results.is_covered_without_search(self.request)
        with self._finishing("residue", asked=asked, covered=covered) as result:
            result["left"] = left

    def recipients(self) -> None:
        telling.start(self.request, plans.ids(self.request.items.filter(erased=True)), actor=self.actor)
        with chain.writing(self.actor.tenant_id):
            if telling.all_closed(self.request):
                with self._finishing("recipients", recipients=len(telling.summary(self.request))):
                    self._move_to(Request.State.ANCHORING)
            else:
                self._move_to(Request.State.WAITING)

    def anchored(self) -> None:
        tombstones.destroy_keys(self.actor.tenant_id)
        anchors.try_publishing(self.actor.tenant_id)
        if progress.is_anchored(self.request):
            with self._finishing("anchored", size=anchors.status(self.actor.tenant_id).anchored):
                pass

    def report(self) -> None:
        self._erase_own_notes()
        with chain.writing(self.actor.tenant_id):
            with self._finishing("report"):
                pass
            found = results.of(self.request)
            closing.close(self.request, found.outcome, actor=self.actor, causes=found.causes)

    @contextmanager
    def _finishing(self, name: str, **facts: Any) -> Iterator[dict[str, Any]]:
        """The step's last changes and its record, in one transaction. `facts` go into the ledger too.

        A worker that was taken for dead may still be going. It stops here if its successor got ahead of it.
        """
        with chain.writing(self.actor.tenant_id):
            if name in progress.finished(self.request):
                raise Conflict("Another worker has taken this run over.")
            result = dict(facts)
            yield result
            result = msgspec.to_builtins(result)
            counts = tampering.in_entry(result)
            position = chain.append(
                Action.REQUEST_STEP, self.request.id, actor=self.actor, step=name, **counts
            )
            FinishedStep.objects.create(request=self.request, name=name, result=result, position=position)

    def _erased_mentions(self) -> frozenset[str]:
        return plans.ids(self.request.items.filter(erased=True, place=Mentions.name))

    def _out_of_sight(self, found: Inventory) -> dict[str, Item]:
        """What is left that the check may not see: others' records, and matches by an id or alias that went."""
        unjudged = self.request.items.filter(choice=Chosen.OPEN).exclude(certainty=Certainty.MENTION)
        stored = unjudged.exclude(Exists(Tombstone.objects.filter(id=OuterRef("record"))))
        left = [row.as_item() for row in stored]
        left += [item for item in found.staying if item.id in found.choice.also]
        left += bystanders.resting_on(found.scope, self._erased_mentions())
        return {item.id: item for item in left}

    def _move_to(self, state: str) -> None:
        self.request.refresh_from_db()
        if self.request.state != state:
            recording.change(self.request, Action.REQUEST_CHANGED, {"state": state}, actor=self.actor)

    def _scope(self) -> Scope | None:
        """With the lines and rules that went, by which the cases and models that used them are found."""
        gone = plans.ids(self.request.items.filter(erased=True, place__in=(Lines.name, "rules")))
        return self.base and replace(self.base, memory_ids=gone)

    def _thin_out(self) -> None:
        """Erase most of a very long list in portions, newest first, so that other writers get their turn."""
        waiting = self.request.items.filter(place=Lines.name, choice=Chosen.ERASE, held=False, erased=False)
        lines = sorted(plans.ids(waiting))[: PORTION - 1 : -1]
        for number, portion in enumerate(sql.chunks(lines, PORTION)):
            self.report_progress(number * PORTION, len(lines) + PORTION)
            with chain.writing(self.actor.tenant_id):
                assert self.base
                held = holds.held((id, self.request.subject) for id in portion)
                free = [id for id in portion if id not in held]
                Lines().erase(self.base, free, actor=self.actor, cause=self.cause)
                plans.update(self.request, free, erased=True)
        self.report_progress(0, 0)

    def _erase_for(self, name: str, step: Step, **more: Any) -> None:
        places = [place.name for place in PLACES.values() if place.step == step]
        with self._sweep(step), self._finishing(name) as result:
            result |= more | {"erased": self.request.items.filter(erased=True, place__in=places).count()}

    @contextmanager
    def _sweep(self, last: Step) -> Iterator[Inventory | None]:
        """Erase, up to this step, what was approved and every sure copy made since. The block shares the lock."""
        scope, items = self._scope(), self.request.items
        if scope is None:
            yield None
            return
        steps = list(Step)[: list(Step).index(last) + 1]
        approved = items.filter(choice=Chosen.ERASE, erased=False)
        choice = Choice(plans.ids(approved), plans.ids(items.exclude(choice__in=(Chosen.ERASE, Chosen.OPEN))))
        with inventory.settled(scope, choice) as own:
            found = bystanders.added_to(own, self._erased_mentions())
            self.questions = self.questions or forgetting.questions_for(found)
            listed, current = plans.ids(items.all()), {item.id for item in found.items}
            late = [item for item in found.items if item.id in found.going and item.id not in listed]
            PlanItem.objects.bulk_create(plans.row_for(self.request, item, late=True) for item in late)
            missed = self._not_held([row.as_item() for row in approved if row.record not in current])
            doomed = replace(
                found, items=found.items + missed, going=found.going | {item.id for item in missed}
            )
            erased = inventory.erase(doomed, steps, actor=self.actor, cause=self.cause)
            self._mark({id for ids in erased.values() for id in ids}, listed | {item.id for item in late})
            yield found

    def _not_held(self, items: list[Item]) -> list[Item]:
        """An approved record is erased even if it no longer matches, as when it matched by an alias that went."""
        by_place = defaultdict(list)
        for item in items:
            by_place[item.place].append(item.id)
        free = set()
        for place, ids in by_place.items():
            rows = tombstones.stored(self.actor.tenant_id, PLACES[place].model, ids)
            free |= {row.id for row in rows} - holds.held(rows)
        return [item for item in items if item.id in free]

    def _mark(self, erased: set[str], listed: frozenset[str]) -> None:
        """What is not listed went with a line of somebody else's that the officer chose to erase."""
        plans.update(self.request, erased & listed, erased=True)
        why = "Was made from a mention that was erased."
        others = (
            Item(Mentions.name, id, Certainty.DERIVED, why)
            for id in erased - listed
            if id.startswith(Memory.PREFIX)
        )
        PlanItem.objects.bulk_create(
            plans.row_for(self.request, item, late=True, erased=True) for item in others
        )

    def _compared(self) -> list[ProbeReading]:
        before = progress.finished(self.request)["control"].result["probes"]
        asked, erased = probes.own(self.request), plans.ids(self.request.items.filter(erased=True))
        readings = []
        for reading in msgspec.convert(before, list[ProbeReading]):
            if reading.note in asked:
                reading = probes.ask_after(self.request, reading, asked[reading.note])
            readings.append(msgspec.structs.replace(reading, finding=probes.judge(reading, erased)))
        return readings

    def _erase_own_notes(self) -> None:
        """The request's own notes can quote the fact. With no concept to judge them by, all working notes go."""
        if closing.is_held(self.request):
            return
        rows = texts.rows(self.request).exclude(kind__in=(texts.Kind.REQUESTER, *texts.COPIES_OF_THE_FACT))
        if self.request.whole:
            quoting = [row.id for row in rows if row.kind == texts.Kind.NOTE]
        else:
            written = records.open_many(rows, str)
            verdicts = self.base.judge(list(written.values())) if self.base else [None] * len(written)
            quoting = [id for id, verdict in zip(written, verdicts, strict=True) if verdict in QUOTING]
        if quoting:
            tombstones.erase(Note, quoting, actor=self.actor, cause=self.cause, request=self.request.id)
