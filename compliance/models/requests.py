from django.db import models

from compliance.deadlines import Regime
from ledger import ids
from ledger.models.tenants import Tenant, User


class Exemption(models.TextChoices):
    """Why something may be kept in spite of a request."""

    EXPRESSION = "expression", "Freedom of expression and information, Art. 17(3)(a)"
    LEGAL_OBLIGATION = "legal_obligation", "Legal obligation or public task, Art. 17(3)(b)"
    PUBLIC_HEALTH = "public_health", "Public health, Art. 17(3)(c)"
    ARCHIVING = "archiving", "Archiving, research or statistics, Art. 17(3)(d)"
    LEGAL_CLAIMS = "legal_claims", "Legal claims, Art. 17(3)(e)"


REFUSAL_GROUNDS = {
    "identity": "Identity not established, Art. 12(2) and 12(6)",
    "unfounded": "Manifestly unfounded or excessive, Art. 12(5)",
    "no_ground": "No ground for erasure applies, Art. 17(1)",
    **dict(Exemption.choices),
}


class Request(models.Model):
    """A person's request for erasure or access. All of its text is in notes: see `requests.texts`."""

    class Kind(models.TextChoices):
        ERASURE = "erasure"
        ACCESS = "access"

    class State(models.TextChoices):
        RECORDED = "recorded", "Identity to confirm"
        REVIEW = "review", "In review"
        SECOND_APPROVAL = "second_approval", "Waiting for a second approver"
        RUNNING = "running", "Erasing"
        WAITING = "waiting", "Waiting for recipients"
        ANCHORING = "anchoring", "Waiting for the anchors"
        CLOSED = "closed", "Closed"

    UNDER_WAY = (State.RUNNING, State.WAITING, State.ANCHORING)

    class Outcome(models.TextChoices):
        ERASED = "erased", "Erased"
        PARTLY_ERASED = "partly_erased", "Partly erased"
        REFUSED = "refused", "Refused"
        WITHDRAWN = "withdrawn", "Withdrawn"
        NOTHING_HELD = "nothing_held", "Nothing held"
        PROVIDED = "provided", "Copy provided"

    id = models.CharField(primary_key=True, max_length=ids.LENGTH)
    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="+")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=7, choices=Kind)
    state = models.CharField(max_length=15, choices=State, default=State.RECORDED.value)
    outcome = models.CharField(max_length=13, choices=Outcome, blank=True)
    ground = models.CharField(max_length=16, choices=REFUSAL_GROUNDS, blank=True, help_text="Of a refusal.")
    regime = models.CharField(max_length=7, choices=Regime)
    subject = models.CharField(
        max_length=ids.LENGTH, blank=True, db_index=True, help_text="Blank while nobody has this id."
    )
    whole = models.BooleanField(help_text="Everything about the person, not one concept.")
    concept = models.CharField(
        max_length=ids.LENGTH, blank=True, help_text="The id of the note that holds it."
    )
    received_on = models.DateField()
    identity_asked_on = models.DateField(null=True)
    identity_arrived_on = models.DateField(null=True)
    acknowledged_on = models.DateField(null=True)
    extended_on = models.DateField(null=True)
    due_on = models.DateField()
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    identified_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)
    record_kept_until = models.DateField(
        null=True,
        db_index=True,
        help_text="When the notes of a closed request, such as who asked, are erased.",
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "number"], name="one_request_per_number")]
        indexes = [
            models.Index(fields=["tenant", "state", "due_on"], name="request_by_state"),
            models.Index(fields=["tenant", "received_on"], name="request_by_receipt"),
            models.Index(fields=["state"], name="request_under_way"),
        ]

    def __str__(self) -> str:
        return self.reference

    def get_absolute_url(self) -> str:
        return f"/requests/{self.id}" if self.kind == self.Kind.ERASURE else f"/requests/{self.id}/access"

    @property
    def reference(self) -> str:
        return f"{'ER' if self.kind == self.Kind.ERASURE else 'AR'}-{self.number:04}"

    @property
    def is_open(self) -> bool:
        return self.state != self.State.CLOSED

    @property
    def is_undecided(self) -> bool:
        """Nothing has been erased for it yet, so it can still be changed, refused or withdrawn."""
        return self.state in (self.State.RECORDED, self.State.REVIEW, self.State.SECOND_APPROVAL)
