"""The ledger, people, memories and tombstones: read-only, and without their personal text."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from compliance.admin.base import TenantRows, site
from ledger.actions import Action
from ledger.errors import Refused
from ledger.models.entries import Entry, Tombstone
from memory.models.memories import Memory, Subject


class NewestFirst(ChangeList):
    """Pages by position, with no COUNT and no OFFSET, so the size of the table does not matter."""

    def get_ordering(self, request: HttpRequest, queryset: QuerySet[Any]) -> list[Any]:
        return ["-position"]

    def get_results(self, request: HttpRequest) -> None:
        rows = list(self.queryset[: self.list_per_page + 1])
        self.result_list = rows[: self.list_per_page]
        self.result_count = len(self.result_list)
        self.full_result_count = None
        self.show_admin_actions = True
        self.show_full_result_count = self.can_show_all = self.multi_page = False
        more = len(rows) > self.list_per_page
        self.older = self.get_query_string({"position__lt": rows[-2].position}) if more else ""


class ReadOnlyRows(TenantRows):
    change_list_template = "admin/newest_first.html"
    list_per_page = 50
    lookups: tuple[str, ...] = ("position__lt",)
    sortable_by = ()

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return NewestFirst

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ByAction(admin.SimpleListFilter):
    title = parameter_name = "action"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return sorted(Action.choices, key=lambda choice: str(choice[1]))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Entry]) -> QuerySet[Entry]:
        return queryset.filter(action=self.value()) if self.value() else queryset


@admin.register(Entry, site=site)
class EntryAdmin(ReadOnlyRows):
    list_display = ("position", "ts", "action", "actor", "target")
    list_filter = (ByAction,)
    lookups = (*ReadOnlyRows.lookups, "action")
    fields = ("position", "ts", "action", "actor", "target", "content", "prev", "hash")


@admin.register(Tombstone, site=site)
class TombstoneAdmin(ReadOnlyRows):
    list_display = fields = ("id", "subject", "position", "key_destroyed")


@admin.action(description="Open an erasure request for this person")
def open_erasure_request(table: ReadOnlyRows, request: HttpRequest, rows: QuerySet[Any]) -> HttpResponse:
    """Leads to the officer's form with the person filled in, so that the request takes the one ordinary path."""
    people = set(rows.values_list("subject", flat=True)[: table.list_per_page + 1])
    if len(people) != 1:
        raise Refused("A request is about one person. Select rows of one person only.")
    return redirect(f"/requests/new?subject={people.pop()}")


@admin.register(Subject, site=site)
class SubjectAdmin(ReadOnlyRows):
    actions = (open_erasure_request,)
    list_display = fields = ("id", "created", "page")

    @admin.display(description="Who it is")
    def page(self, subject: Subject) -> str:
        return format_html('<a href="/people/{}">Open the person’s page</a>', subject.id)


@admin.register(Memory, site=site)
class MemoryAdmin(ReadOnlyRows):
    actions = (open_erasure_request,)
    list_display = fields = ("id", "subject", "layer", "confidence", "state", "created", "page")

    @admin.display(description="Text")
    def page(self, memory: Memory) -> str:
        """That page records the read in the access log."""
        return format_html('<a href="/memories/{}">Open the memory’s page</a>', memory.id)
