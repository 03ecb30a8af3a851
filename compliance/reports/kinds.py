"""What each kind of report supplies: the words for its JSON."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import msgspec
from django.db.models import Model
from django.utils import dateformat

from compliance.reports.documents import ERASED, WITHHELD, Document, Text
from compliance.reports.sealing import ReportBody
from ledger import tenants
from ledger.models.tenants import Tenant

T = TypeVar("T")


@dataclass
class Reader:
    """Turns a report's ids into what this reader may see today. `payloads` are its disclosures that still open."""

    report: ReportBody
    tenant: Tenant
    payloads: dict[str, bytes]
    withheld: set[str]
    _names: dict[str, str] = field(default_factory=dict)

    def opened(self, id: str, as_type: type[T]) -> T | None:
        return msgspec.json.decode(self.payloads[id], type=as_type) if id in self.payloads else None

    def absent(self, id: str) -> Text:
        """What stands in the place of a disclosure that did not open."""
        return WITHHELD if id in self.withheld else ERASED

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
