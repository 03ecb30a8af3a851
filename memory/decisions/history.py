"""Records of decisions, and their labels. They hold neither the state nor a question's text.

An answer can tell what a line said, so a record is sealed under the keys of its subject, its lines, its
rules and its batch request together. Erasing any of them erases it, in old backups too, and making
one takes neither the chain's lock nor a key of its own.
"""

import hashlib
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import msgspec
from cryptography.exceptions import InvalidTag
from django.db.models import QuerySet
from django.utils import timezone

from ledger import chain, ids, keyring, records, sealing, sql, vault
from ledger.actions import Action
from ledger.actors import WRITERS, Actor
from ledger.errors import NotFound
from ledger.models.sealed import Sealed
from ledger.tombstones import Doomed
from memory import holds
from memory.decisions.models.records import Decision
from memory.decisions.shapes import Answer, Answers, Case, Decided, Expected, check_expected
from memory.place import Certainty, Scope

KEPT_FOR = timedelta(days=30)


class Result(msgspec.Struct):
    answers: Answers
    question_hashes: dict[str, str]
    without_memory: Answers | None
    placebo: Answers | None
    model: str | None
    labels: Expected = {}


def record(subject: str, case: Case, outcome: Decided, *, tenant_id: int, request: str = "") -> str | None:
    """Returns the record's id, or None if something that it rests on has just been erased."""
    secret = sealing.derive(keyring.current().mac, f"questions|{tenant_id}")
    hashes = {
        id: hashlib.blake2b(msgspec.json.encode(question), key=secret, digest_size=8).hexdigest()
        for id, question in case.questions.items()
    }
    result = Result(outcome.answers, hashes, outcome.without_memory, outcome.placebo, outcome.model)
    row = Decision(
        id=ids.new_id("dec"),
        tenant_id=tenant_id,
        subject=subject,
        used=" ".join(outcome.used()),
        request=request,
    )
    if not _seal(row, result):
        return None
    row.save(force_insert=True)
    return row.id


def opened(rows: Sequence[Decision]) -> dict[str, Result]:
    """By id. One that rests on something erased is left out."""
    keys, found = vault.keys(list({id for row in rows for id in _rests_on(row)})), {}
    for row in rows:
        if key := _joint_key(row, keys):
            try:
                found[row.id] = msgspec.json.decode(
                    sealing.unseal(key, row.id, bytes(row.result)), type=Result
                )
            except (InvalidTag, ValueError):
                continue
    return found


def label(id: str, answers: Expected, *, actor: Actor) -> int:
    """Say what the right answers were. A later label replaces an earlier one. Returns how many it now has."""
    actor.require(WRITERS)
    with chain.writing(actor.tenant_id):
        row = records.get(Decision, id, actor=actor)
        if result := opened([row]).get(id):
            options = {name: tuple(answer.probabilities or ()) for name, answer in result.answers.items()}
            check_expected(answers, options, field="answers")
            result.labels |= answers
        if not (result and _seal(row, result)):
            raise NotFound("This decision was erased with something that it used.")
        Decision.objects.filter(id=id).update(result=row.result, labelled=True)
        chain.append(Action.DECISION_LABELLED, id, actor=actor, count=len(answers))
    return len(result.labels)


def delete_all(*, actor: Actor) -> tuple[int, int]:
    """Returns how many records were deleted, with their labels, and how many a hold kept."""
    actor.require(WRITERS)
    return _delete(Decision.objects.filter(tenant_id=actor.tenant_id), actor=actor, cause="delete")


def expire() -> None:
    old = Decision.objects.filter(created__lt=timezone.now() - KEPT_FOR)
    for tenant_id in set(old.values_list("tenant_id", flat=True).distinct()):
        _delete(old.filter(tenant_id=tenant_id), actor=Actor.system(tenant_id), cause="expired")


def drop_dependants(tenant_id: int, model: type[Sealed], rows: Sequence[Doomed]) -> None:
    """Before an erasure: remove the records that it is about to make unreadable."""
    going = {row.id for row in rows}
    query = "SELECT id, subject, request, used FROM decisions_decision WHERE subject IN ({})"
    dependants = [
        id
        for id, subject, request, used in sql.fetch_in(
            query, list({row.subject for row in rows if row.subject})
        )
        if not going.isdisjoint([subject, request, *used.split()])
    ]
    sql.execute_in("DELETE FROM decisions_decision WHERE id IN ({})", dependants)


def drop_stating(scope: Scope, actor: Actor) -> None:
    """Delete the subject's records whose question ids or options state the concept, or likely do."""
    stating = []
    for part in sql.chunks(list(Decision.objects.filter(subject=scope.subject).values_list("id", flat=True))):
        said = [
            (id, text)
            for id, result in opened(list(Decision.objects.filter(id__in=part))).items()
            for name, answer in result.answers.items()
            for text in _wordings(name, answer)
        ]
        judged = scope.judge([text for _, text in said])
        stating += [
            id
            for (id, _), found in zip(said, judged, strict=True)
            if found in (Certainty.CERTAIN, Certainty.LIKELY)
        ]
    if stating:
        with chain.writing(scope.tenant_id):
            if free := _drop(dict.fromkeys(stating, scope.subject)):
                events = [{"target": id, "count": 1, "cause": "forget"} for id in free]
                chain.append_many(Action.DECISIONS_DELETED, events, actor=actor)


def replay_deletion(tenant_id: int, said: dict[str, Any], time: datetime) -> None:
    """For a restore, which brings back the records that were deleted since the backup."""
    rows = Decision.objects.filter(tenant_id=tenant_id)
    if said["cause"] != "expired":
        rows = rows.filter(id=said["target"]) if said["cause"] == "forget" else rows.filter(created__lte=time)
        _drop(dict(rows.values_list("id", "subject")))


def _wordings(question_id: str, answer: Answer) -> list[str]:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", question_id)
    return [name, *(text for option in answer.probabilities or () for text in (option, f"{name}: {option}"))]


def _drop(subjects: dict[str, str]) -> list[str]:
    """Of these records, each with its subject, delete those that no hold keeps."""
    free = sorted(subjects.keys() - holds.held(subjects.items()))
    sql.execute_in("DELETE FROM decisions_decision WHERE id IN ({})", free)
    return free


def _delete(rows: QuerySet[Decision], *, actor: Actor, cause: str) -> tuple[int, int]:
    with chain.writing(actor.tenant_id):
        found = dict(rows.values_list("id", "subject"))
        if free := _drop(found):
            chain.append(
                Action.DECISIONS_DELETED, ids.new_id("dec"), actor=actor, count=len(free), cause=cause
            )
    return len(free), len(found) - len(free)


def _rests_on(row: Decision) -> list[str]:
    return f"{row.subject} {row.request} {row.used}".split()


def _joint_key(row: Decision, keys: dict[str, bytes]) -> bytes | None:
    if not all(id in keys for id in _rests_on(row)):
        return None
    secret = sealing.derive(keyring.current().mac, "decisions")
    return hashlib.blake2b(b"".join(keys[id] for id in _rests_on(row)), key=secret).digest()


def _seal(row: Decision, result: Result) -> bool:
    if key := _joint_key(row, vault.keys(_rests_on(row))):
        row.result = sealing.seal(key, row.id, msgspec.json.encode(result))
    return key is not None
