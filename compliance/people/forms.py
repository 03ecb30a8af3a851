"""The forms of the people, memory and review pages. What they may hold is for the services to say."""

from typing import Any

from django import forms

from ledger import limits
from memory import tracing

PRIVATE = {"autocomplete": "off", "dir": "auto"}


def line(label: str, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=limits.LABEL, widget=forms.TextInput(PRIVATE), **options)


class Prose(forms.CharField):
    """A browser sends each line break as CRLF."""

    def __init__(self, label: str, **options: Any) -> None:
        widget = forms.Textarea(PRIVATE | {"rows": 3})
        super().__init__(label=label, max_length=limits.TEXT, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")


def confidence_field() -> forms.FloatField:
    return forms.FloatField(min_value=0, max_value=1, help_text="From 0 (surely wrong) to 1 (surely right).")


class FindForm(forms.Form):
    subject = line("Person's id", help_text="Exactly as your systems send it.")


class SearchForm(forms.Form):
    phrase = line("Name or phrase", help_text="Case, accents and the form of a word do not matter.")


class QueryForm(forms.Form):
    query = Prose("What was the agent asked?", help_text="The question is not stored.")


class MessageForm(forms.Form):
    message = forms.CharField(
        label="Message",
        help_text="Paste it from the transcript. It is compared with the writer's digest, and not stored.",
        strip=False,
        max_length=tracing.MESSAGE_LIMIT,
        widget=forms.Textarea(PRIVATE | {"rows": 3}),
    )


class ReasonForm(forms.Form):
    reason = Prose("Reason", help_text="It is kept with the memory, and erased with it.")


class ConfidenceForm(ReasonForm):
    field_order = ["confidence"]
    confidence = confidence_field()


class CorrectionForm(ReasonForm):
    field_order = ["text", "source", "confidence"]
    text = Prose("What it should say")
    source = line("Who says so?", required=False, help_text="For example: patient, physician.")
    confidence = confidence_field()
