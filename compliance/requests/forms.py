"""The forms of a request's pages. They shape the input; the services judge it."""

from django import forms

from compliance.deadlines import Regime
from compliance.fields import PRIVATE, day, line, paragraph
from compliance.models.requests import REFUSAL_GROUNDS, Exemption
from memory.inventory import CONCEPT_LIMIT

SUGGESTING = PRIVATE | {
    "list": "people",
    "spellcheck": "false",
    "autocapitalize": "none",
    "hx-post": "/requests/people",
    "hx-trigger": "input delay:250ms",
    "hx-target": "#suggestions",
    "hx-sync": "this:replace",
}
CONCEPT_HELP = (
    "A few words that name it, such as “knee operation”. You review every match before anything is erased."
)


def conditional(field: forms.Field) -> forms.Field:
    """Needed only with some choice, so neither required nor marked as optional."""
    field.required, field.conditional = False, True  # type: ignore[attr-defined]
    return field


class RecordForm(forms.Form):
    subject = forms.CharField(
        label="Person",
        help_text="The id that your agents know them by. Start typing to pick one.",
        strip=False,
        widget=forms.TextInput(SUGGESTING),
    )
    received_on = day(
        "Received on", help_text="The day it reached your organisation. The deadline runs from it."
    )
    regime = forms.ChoiceField(
        label="Law", choices=Regime.choices, initial=Regime.GDPR, widget=forms.RadioSelect
    )
    contact = line("Name and reply address", required=False)


class ErasureForm(RecordForm):
    scope = forms.ChoiceField(
        label="What should be erased?",
        choices={"concept": "One fact", "whole": "Everything about the person"},
        initial="concept",
        widget=forms.RadioSelect,
    )
    concept = conditional(line("The fact", CONCEPT_LIMIT, help_text=CONCEPT_HELP))

    def clean(self) -> None:
        """A blank field must never widen an erasure to the whole person."""
        scope, concept = self.cleaned_data.get("scope"), self.cleaned_data.get("concept")
        if scope == "concept" and not concept:
            self.add_error("concept", "Name the fact, or choose to erase everything about the person.")
        if scope == "whole" and concept:
            self.add_error(
                "concept", "You chose to erase everything. Clear this field, or choose “One fact”."
            )


class ConceptForm(forms.Form):
    concept = line("The fact", CONCEPT_LIMIT, help_text=CONCEPT_HELP)


class IdentityForm(forms.Form):
    method = paragraph(
        "How did you confirm it?", help_text="For example: replied from the address on the account."
    )
    arrived_on = day("The proof arrived on")


class AskIdentityForm(forms.Form):
    asked_on = day("Proof was asked for on")


class NoteForm(forms.Form):
    note = paragraph("Add a note", help_text="A note that quotes what is erased is erased with it.")


class RefusalForm(forms.Form):
    ground = forms.ChoiceField(label="Ground", choices=REFUSAL_GROUNDS, widget=forms.RadioSelect)
    reason = paragraph("Reasons", help_text="The person is entitled to them, so write them for the reply.")


class WithdrawalForm(forms.Form):
    reason = paragraph("How and when did the person withdraw it?")


class KeepForm(forms.Form):
    ground = conditional(
        forms.ChoiceField(
            label="Ground for keeping", choices={"": "Choose a ground", **dict(Exemption.choices)}
        )
    )
    review_on = conditional(day("Review on"))
    reason = paragraph("Assessment", required=False)


class ProbeForm(forms.Form):
    question = line("Question or statement", help_text="For example: Should we send the newsletter?")
    state = paragraph("Situation", required=False, help_text="What your agent would pass as the state.")
