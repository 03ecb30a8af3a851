"""The design system's components. Each tag's signature is its contract; its markup is in `components/`."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Literal

from django import template
from django.forms import BaseForm
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils import dateformat, timezone
from django.utils.html import format_html

from compliance.reports.documents import Tone

register = template.Library()

SYMBOLS: dict[Tone, str] = {
    "neutral": "info",
    "info": "info",
    "good": "check",
    "warn": "alert",
    "bad": "alert",
}


def _draw(component: str, **values: object) -> str:
    return render_to_string(f"components/{component}.html", values)


@register.simple_tag
def icon(name: str) -> str:
    sprite = static("img/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.simple_block_tag
def header(
    content: str,
    title: str,
    lead: str = "",
    eyebrow: str = "",
    back: str = "",
    back_label: str = "Back",
    status: str = "",
    tone: Tone = "neutral",
) -> str:
    """The page's one `h1`. The content is its actions."""
    return _draw("header", **locals())


@register.simple_block_tag
def card(
    content: str, title: str = "", note: str = "", link: str = "", link_label: str = "See all", id: str = ""
) -> str:
    return _draw("card", **locals())


@register.simple_block_tag
def table(content: str, label: str) -> str:
    """A table that scrolls by itself, also from the keyboard, where the page is too narrow for it."""
    return format_html(
        '<div class="table-scroll" role="group" aria-label="{}" tabindex="0"><table>{}</table></div>',
        label,
        content,
    )


@register.simple_block_tag
def row(content: str, label: str, change: str = "") -> str:
    """One line of a `<dl class="summary">`."""
    return _draw("row", **locals())


@register.simple_tag
def badge(text: str, tone: Tone = "neutral") -> str:
    return format_html('<span class="badge tone-{}">{}</span>', tone or "neutral", text)


@register.simple_tag
def stat(label: str, value: object, note: str = "", tone: Tone = "neutral", href: str = "") -> str:
    return _draw("stat", **locals())


@register.simple_block_tag
def notice(content: str, tone: Tone = "info", title: str = "") -> str:
    return _draw("notice", symbol=SYMBOLS[tone], **locals())


@register.simple_block_tag
def verdict(content: str, tone: Tone, title: str) -> str:
    """The one large statement of how something ended."""
    return _draw("verdict", symbol=SYMBOLS[tone], **locals())


@register.simple_block_tag
def emptystate(content: str, title: str, symbol: str = "inbox") -> str:
    return format_html(
        '<div class="empty">{}<p class="empty-title">{}</p>{}</div>', icon(symbol), title, content
    )


@register.simple_tag
def task(
    title: str, status: str, tone: Tone = "neutral", href: str = "", hint: str = "", busy: bool = False
) -> str:
    """One line of an `<ol class="tasks">`."""
    return _draw("task", **locals())


@register.simple_tag
def steps(labels: Sequence[str | tuple[str, str]], current: int) -> str:
    """Where a walk stands. A step is a label or a (label, address) pair, and `current` counts from 1."""
    pairs = [(label, "") if isinstance(label, str) else label for label in labels]
    return _draw("steps", steps=pairs, current=current)


@register.simple_tag
def progress(label: str, done: int = 0, total: int | None = None) -> str:
    return _draw("progress", **locals())


@register.simple_block_tag
def live(content: str, id: str, url: str, active: bool = True) -> str:
    """While `active`, replace this part each second with the part of the same id in the answer from `url`."""
    if not active:
        return format_html('<div id="{}" class="stack">{}</div>', id, content)
    return format_html(
        '<div id="{0}" class="stack" hx-get="{1}" hx-trigger="every 1s" hx-select="#{0}" hx-swap="outerHTML"'
        ' hx-disinherit="*">{2}</div>',
        id,
        url,
        content,
    )


@register.simple_tag
def pager(
    next: str = "", previous: str = "", next_label: str = "Older", previous_label: str = "Newer"
) -> str:
    return _draw("pager", **locals())


@register.simple_block_tag
def technical(content: str, summary: str = "Technical details") -> str:
    """Keeps hashes and the like one click away."""
    return format_html('<details class="technical"><summary>{}</summary>{}</details>', summary, content)


@register.simple_tag(name="hash")
def copyable_hash(label: str, value: str) -> str:
    return _draw("hash", **locals())


@register.simple_tag
def error_summary(form: BaseForm) -> str:
    return _draw("error_summary", form=form)


@register.filter
def when(moment: date | str | None, precision: Literal["minutes", "seconds"] = "minutes") -> str:
    """A date, or a time in the tenant's zone. Text is read as RFC 3339, which is how the ledger keeps times."""
    if not moment:
        return "—"
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment) if "T" in moment else date.fromisoformat(moment)
    pattern = "j M Y"
    if isinstance(moment, datetime):
        moment = timezone.localtime(moment)
        pattern += ", H:i:s T" if precision == "seconds" else ", H:i"
    return format_html(
        '<time datetime="{}">{}</time>', moment.isoformat(), dateformat.format(moment, pattern)
    )


@register.filter
def message_tone(level: str) -> str:
    return {"success": "good", "warning": "warn", "error": "bad"}.get(level, "info")
