"""The forms of the people, memory and review pages. What they may hold is for the services to say."""

from django import forms

from compliance.fields import PRIVATE, line, paragraph
from memory import tracing


def confidence_field() -> forms.FloatField:
    return forms.FloatField(min_value=0, max_value=1, help_text="From 0 (surely wrong) to 1 (surely right).")


class FindForm(forms.Form):
    subject = line("Person's id", help_text="Exactly as your systems send it.")


class SearchForm(forms.Form):
    phrase = line("Name or phrase", help_text="Case, accents and the form of a word do not matter.")


class QueryForm(forms.Form):
    query = paragraph("What was the agent asked?", help_text="The question is not stored.")


class MessageForm(forms.Form):
    message = forms.CharField(
        label="Message",
        help_text="Paste it from the transcript. It is compared with the writer's digest, and not stored.",
        strip=False,
        max_length=tracing.MESSAGE_LIMIT,
        widget=forms.Textarea(PRIVATE | {"rows": 3}),
    )


class ReasonForm(forms.Form):
    reason = paragraph("Reason", help_text="It is kept with the memory, and erased with it.")


class ConfidenceForm(ReasonForm):
    field_order = ["confidence"]
    confidence = confidence_field()


class CorrectionForm(ReasonForm):
    field_order = ["text", "source", "confidence"]
    text = paragraph("What it should say")
    source = line("Who says so?", required=False, help_text="For example: patient, physician.")
    confidence = confidence_field()
