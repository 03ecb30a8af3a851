"""What each kind of report supplies: the words for its JSON."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import msgspec
from django.db.models import Model
from django.utils import dateformat

from compliance.reports.documents import DAMAGED, ERASED, WITHHELD, Document, Text
from compliance.reports.sealing import ReportBody
from ledger import access, records, sql, tenants, tombstones, vault
from ledger.actors import Actor
from ledger.models.sealed import Sealed
from ledger.models.tenants import Tenant

T = TypeVar("T")


class Reader:
    """Turns ids into what one actor may see of them today. `rows` and `payloads` are the records that opened."""

    report: ReportBody  # set when it reads a sealed report

    def __init__(self, ids: Collection[str], *, actor: Actor) -> None:
        self.actor, self.tenant = actor, Tenant.objects.get(id=actor.tenant_id)
        stored = _stored(ids, actor.tenant_id)
        payloads = records.open_many(stored, bytes)
        self.payloads = payloads if actor.reads_text else {}
        self.rows = [row for row in stored if row.id in self.payloads]
        self._closed = dict.fromkeys(payloads.keys() - self.payloads.keys(), WITHHELD)
        # Only a destroyed key is an erasure. A row that was changed or removed must not pass for one.
        self._closed |= dict.fromkeys(vault.keys([id for id in ids if id not in payloads]), DAMAGED)
        self._names: dict[str, str] = {}

    def log(self, kind: str) -> None:
        """Write to the access log that the actor is shown these records."""
        by_subject = defaultdict(list)
        for row in self.rows:
            by_subject[row.subject].append(row.id)
        for subject, shown in by_subject.items():
            access.record(kind, subject, shown, actor=self.actor)

    def opened(self, id: str, as_type: type[T]) -> T | None:
        return msgspec.json.decode(self.payloads[id], type=as_type) if id in self.payloads else None

    def absent(self, id: str) -> Text:
        """What stands in the place of a disclosure that did not open."""
        return self._closed.get(id, ERASED)

    def text(self, id: str) -> Text:
        """A disclosed note, or a subject's id."""
        text = self.opened(id, str)
        return self.absent(id) if text is None else Text(text, "quote")

    def name(self, actor_id: str) -> str:
        if actor_id not in self._names:
            self._names |= tenants.actor_names([actor_id])
        return self._names[actor_id]

    def when(self, moment: date | str, pattern: str = "j M Y, H:i:s T") -> str:
        """A date, or a time in the tenant's zone."""
        if isinstance(moment, str):
            moment = datetime.fromisoformat(moment) if "T" in moment else date.fromisoformat(moment)
        if isinstance(moment, datetime):
            return dateformat.format(moment.astimezone(ZoneInfo(self.tenant.time_zone)), pattern)
        return dateformat.format(moment, "j M Y")


@dataclass(frozen=True)
class Kind:
    """`model` is what its reports are about. `api` and `pages` are the first segment of that model's routes."""

    name: str
    model: type[Model]
    content: type[msgspec.Struct]
    document: Callable[[Any, Reader], Document]
    api: str
    pages: str


def _stored(ids: Collection[str], tenant_id: int) -> list[Sealed]:
    by_model = defaultdict(list)
    for id in ids:
        by_model[tombstones.model_of(id)].append(id)
    return [
        row
        for model, own in by_model.items()
        for part in sql.chunks(own)
        for row in model._default_manager.filter(id__in=part)
        if row.tenant_id == tenant_id
    ]
