"""Requests, notices, recipients and reviews against the chain. Their rows are plain columns that anyone with the
database could edit, so each must say what its entries say.

A restore puts back entries but not these rows. What an entry in its gap changed is therefore unknown, until a
later entry sets it again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from typing import Any

import msgspec
from django.db.models import Model

from compliance.models.desk import Reply
from compliance.models.recipients import Notice, Recipient
from compliance.models.requests import Request
from compliance.models.reviews import Review, ReviewedLine
from ledger import chain, ids
from ledger.actions import Action
from ledger.actors import Actor
from ledger.errors import Conflict
from ledger.findings import MAX_FINDINGS, Finding, FindingKind
from ledger.models.entries import Entry

Facts = dict[str, Any]
Key = tuple[type[Model], str]

NEW_REQUEST = {"state": Request.State.RECORDED.value, "outcome": "", "ground": ""} | dict.fromkeys(
    (
        "identity_asked_on",
        "identity_arrived_on",
        "identified_at",
        "acknowledged_on",
        "extended_on",
        "closed_at",
    )
)
COLUMNS: dict[type[Model], tuple[str, ...]] = {
    Request: ("number", "kind", "regime", "whole", "received_on", "due_on", *NEW_REQUEST),
    Notice: ("request_id", "recipient_id", "state"),
    Recipient: ("always", "active"),
    Review: ("number", "opened_by"),
}
ACTIONS = [
    *(each for each in Action if each.startswith(("request.", "recipient.")) and each != Action.REQUEST_STEP),
    Action.REVIEW_OPENED,
    Action.REPORT_SEALED,
]


@dataclass(frozen=True)
class Difference:
    """`about` is the target of the row's entries. `right` holds the chain's values for the facts that differ."""

    model: type[Model]
    id: str
    about: str
    how: str
    right: Facts | None = None
    lost_since: int | None = None

    @property
    def finding(self) -> Finding:
        id = self.id[:64]
        return Finding(FindingKind.RECORD, None, f"{self.model.__name__} {id} {self.how}.", id)


@dataclass
class _Recorded:
    about: str
    facts: Facts
    position: int = 0


def check(tenant_id: int) -> Iterator[Finding]:
    return (difference.finding for difference in islice(_confirmed(tenant_id), MAX_FINDINGS))


def left_out(tenant_id: int) -> Iterator[str]:
    about_rows = Entry.objects.filter(tenant_id=tenant_id, action__in=ACTIONS)
    for gap in _gaps(tenant_id):
        if about_rows.filter(position__gte=gap.start, position__lt=gap.stop).exists():
            yield (
                f"Requests, recipients and reviews were not compared with entries {gap.start} to "
                f"{gap.stop - 1}, from where a restore or a repair put back entries."
            )


def require_unchanged(request: Request) -> None:
    """Inside `chain.writing`, before a step that cannot be undone."""
    if found := differences(request.tenant_id, request.id):
        raise Conflict(f"{found[0].finding.reason} An admin must put that right first.")


def differences(tenant_id: int, about: str | None = None) -> list[Difference]:
    """Of the whole tenant, or of one recipient, review, or request with its notices.

    Only inside `chain.writing` is a difference sure not to be a change made between two reads.
    """
    recorded, stored = _recorded(tenant_id, about), _stored(tenant_id, about)
    found = [
        Difference(model, id, facts.get("request_id", id), "has no entry in the ledger")
        for (model, id), facts in stored.items()
        if (model, id) not in recorded
    ]
    for (model, id), said in recorded.items():
        if (row := stored.get((model, id))) is None:
            if said.facts and not _is_lost(tenant_id, id):
                found.append(Difference(model, id, said.about, "was deleted", lost_since=said.position))
        elif right := {name: value for name, value in said.facts.items() if row[name] != value}:
            how = f"differs from the ledger in {', '.join(sorted(right))}"
            found.append(Difference(model, id, said.about, how, right))
    return found


def mend(tenant_id: int) -> None:
    """After a repair of the chain. An added row, a recipient's keys and a review's lines or seal stay as they are."""
    with chain.writing(tenant_id):
        found = list(_confirmed(tenant_id))
        for spare, each in enumerate(each for each in found if "number" in (each.right or {})):
            # Numbers are unique, and one may be standing where another belongs.
            each.model._default_manager.filter(pk=each.id).update(number=2**31 - 1 - spare)
        for each in found:
            right = each.right or {}
            if columns := {name: value for name, value in right.items() if name in COLUMNS[each.model]}:
                each.model._default_manager.filter(pk=each.id).update(**columns)
            if "replied_on" in right:
                Reply.objects.filter(request_id=each.id).delete()
                if right["replied_on"]:
                    Reply.objects.create(request_id=each.id, sent_on=right["replied_on"])
            if each.lost_since is not None:
                system = Actor.system(tenant_id)
                chain.append(Action.RECORD_LOST, each.id, actor=system, last_entry=each.lost_since)


def _confirmed(tenant_id: int) -> Iterator[Difference]:
    for about in dict.fromkeys(suspect.about for suspect in differences(tenant_id)):
        with chain.writing(tenant_id):
            found = differences(tenant_id, about)
        yield from found


def _gaps(tenant_id: int) -> list[range]:
    actions = (Action.BACKUP_RESTORED, Action.LEDGER_REPAIRED)
    mendings = filter(chain.is_authentic, Entry.objects.filter(tenant_id=tenant_id, action__in=actions))
    return [range(*entry.data["gap"]) for entry in mendings if "gap" in entry.data]


def _recorded(tenant_id: int, about: str | None) -> dict[Key, _Recorded]:
    entries, gaps = Entry.objects.filter(tenant_id=tenant_id), _gaps(tenant_id)
    contents: Iterable[tuple[int, str]]
    if about is None:  # a first look, which would take several times as long with each entry's MAC
        contents = sorted(entries.filter(action__in=ACTIONS).values_list("position", "content"))
    else:
        contents = [(entry.position, entry.content) for entry in chain.genuine_about(tenant_id, about)]
    found: dict[Key, _Recorded] = {}
    for position, content in contents:
        try:
            said = msgspec.json.decode(content)
            told = _told(said)
        except (ValueError, LookupError, TypeError, AttributeError):
            continue  # it is damaged, which the check of the chain reports
        if told:
            key, facts = told
            row = found.setdefault(key, _Recorded(said["target"], {}))
            row.facts, row.position = row.facts | facts, position
            if any(position in gap for gap in gaps):
                row.facts = {name: value for name, value in row.facts.items() if name not in facts}
    return found


def _told(said: Facts) -> tuple[Key, Facts] | None:
    """The row that an entry changed, and how."""
    action, target = said["action"], str(said["target"])
    if "notice" in said:
        facts = {"request_id": target, "recipient_id": said["recipient"], "state": said["notice_state"]}
        return (Notice, str(said["notice"])), facts
    if action == Action.RECIPIENT_CHANGED and "keys" in said:
        return (Recipient, target), {name: said[name] for name in ("always", "active", "keys")}
    if action == Action.REVIEW_OPENED:
        facts = {"number": said["number"], "opened_by": said["actor"], "memories": said["memories"]}
        return (Review, target), facts | {"sealed": False}
    if action == Action.REPORT_SEALED and said["kind"] == "review":
        return (Review, target), {"sealed": True}
    if action.startswith("request.") and action != Action.REQUEST_STEP and "items" not in said:
        facts = {name: said[name] for name in said.keys() & {*COLUMNS[Request], "replied_on"}}
        is_new = action == Action.REQUEST_RECORDED
        return (Request, target), NEW_REQUEST | {"replied_on": None} | facts if is_new else facts
    return None


def _stored(tenant_id: int, about: str | None) -> dict[Key, Facts]:
    def rows(model: type[Model], *names: str, tenant: str = "tenant", by: str = "id") -> Any:
        wanted = {tenant: tenant_id} | ({} if about is None else {by: about})
        return model._default_manager.filter(**wanted).values_list(*names)

    found: dict[Key, Facts] = {}
    for model, names in COLUMNS.items():
        for id, *values in rows(model, "id", *names, by="request_id" if model is Notice else "id"):
            found[model, id] = dict(zip(names, map(_as_in_entries, values), strict=True))
    replies, seals = dict(rows(Request, "id", "reply__sent_on")), dict(rows(Review, "id", "sealed_at"))
    listed: defaultdict[str, list[str]] = defaultdict(list)
    lines = rows(ReviewedLine, "review", "memory", tenant="review__tenant", by="review")
    for id, member in (*rows(Recipient, "id", "keys"), *lines):
        listed[id] += [member] if member else []
    for (model, id), facts in found.items():
        if model is Request:
            facts["replied_on"] = _as_in_entries(replies.get(id))
        elif model is Recipient:
            facts["keys"] = sorted(listed[id])
        elif model is Review:
            facts |= {"memories": listed[id], "sealed": bool(seals.get(id))}
    return found


def _as_in_entries(value: object) -> object:
    if isinstance(value, datetime):
        return ids.timestamp(value)
    return value.isoformat() if isinstance(value, date) else value


def _is_lost(tenant_id: int, id: str) -> bool:
    return any("last_entry" in entry.data for entry in chain.genuine_about(tenant_id, id))
