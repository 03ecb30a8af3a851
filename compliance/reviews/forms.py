from typing import Any

from django import forms

from compliance.fields import line, paragraph
from compliance.people.forms import FindForm, QueryForm

OTHER_PEOPLE = "It is erased with the memories under review. Leave out other people's details."
MINUTE = "%Y-%m-%dT%H:%M"


class ReproduceForm(QueryForm, FindForm):
    field_order = ["subject"]


class PastRecallForm(forms.Form):
    moment = forms.DateTimeField(
        label="When was the answer given?", widget=forms.DateTimeInput({"type": "datetime-local"}, MINUTE)
    )
    subject = line("Person's id", required=False)

    def clean_moment(self) -> Any:
        if not 1970 < self.cleaned_data["moment"].year < 9000:
            raise forms.ValidationError("Check the year.")
        return self.cleaned_data["moment"]


class OpeningForm(forms.Form):
    memory_ids = forms.MultipleChoiceField(
        error_messages={"required": "Choose at least one memory to review."}
    )
    summary = paragraph("What happened?", help_text=OTHER_PEOPLE)

    def __init__(self, data: Any, *, offered: list[str]) -> None:
        super().__init__(data, initial={"memory_ids": offered[:1]})
        self.fields["memory_ids"].choices = [(id, id) for id in offered]  # type: ignore[attr-defined]


class FindingForm(forms.Form):
    finding = paragraph("Add a finding", help_text=OTHER_PEOPLE)
