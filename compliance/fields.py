"""The fields that the pages' forms share. A browser is asked not to remember what is typed into them."""

from typing import Any

from django import forms

from ledger import limits

PRIVATE = {"autocomplete": "off", "dir": "auto"}


class _Text(forms.CharField):
    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        """No `maxlength`, at which a browser would cut pasted text without a word."""
        return dict(PRIVATE)

    def to_python(self, value: Any) -> str:
        """A browser sends each line break as CRLF."""
        return str(super().to_python(value)).replace("\r\n", "\n")


def day(label: str, **options: Any) -> forms.DateField:
    return forms.DateField(label=label, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options)


def line(label: str, max_length: int = limits.LABEL, **options: Any) -> forms.CharField:
    return _Text(label=label, max_length=max_length, **options)


def paragraph(label: str, **options: Any) -> forms.CharField:
    return _Text(label=label, max_length=limits.TEXT, widget=forms.Textarea({"rows": 3}), **options)
