"""What stands on every page: the main menu, and the alarm."""

from dataclasses import dataclass

from django import template

from ledger import alarms

register = template.Library()


@dataclass(frozen=True)
class Link:
    group: str
    label: str
    path: str
    icon: str
    also: tuple[str, ...] = ()
    """Other first path segments whose pages belong to this link."""


LINKS = [
    Link("", "Today", "/", "today"),
    Link("", "Requests", "/requests", "inbox"),
    Link("", "People", "/people", "people", also=("memories", "search")),
    Link("Evidence", "Reviews", "/reviews", "review"),
    Link("Evidence", "Ledger", "/ledger", "ledger"),
    Link("Governance", "Holds", "/holds", "lock"),
    Link("Governance", "Recipients", "/recipients", "send"),
    Link("Governance", "Import and export", "/transfer", "transfer"),
    Link("System", "Settings", "/settings", "settings"),
    Link("System", "API", "/api-docs", "code"),
    Link("System", "Admin", "/admin/", "key"),
]


@register.inclusion_tag("components/navigation.html", takes_context=True)
def navigation(context: template.RequestContext) -> dict[str, object]:
    section = context.request.path.split("/")[1]
    groups: dict[str, list[Link]] = {}
    for link in LINKS:
        if link.path != "/admin/" or context.request.user.is_staff:
            groups.setdefault(link.group, []).append(link)
    current = next((link for link in LINKS if section in (link.path.strip("/"), *link.also)), None)
    return {"groups": groups, "current": current}


@register.inclusion_tag("components/alarm.html")
def alarm_banner(tenant_id: int) -> dict[str, object]:
    return {"alarm": alarms.open_alarms(tenant_id).first()}
