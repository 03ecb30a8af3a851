"""Who is acting: a signed-in user, an API key, the command line, or the system itself."""

from dataclasses import dataclass

from django.db.models import TextChoices

from ledger.errors import Forbidden


class Role(TextChoices):
    ADMIN = "admin"
    OFFICER = "officer"
    AUDITOR = "auditor"
    INTEGRATOR = "integrator"


ADMINS = frozenset({Role.ADMIN})
OFFICERS = ADMINS | {Role.OFFICER}
WRITERS = OFFICERS | {Role.INTEGRATOR}
REVIEWERS = OFFICERS | {Role.AUDITOR}
EVERYONE = frozenset(Role)


@dataclass(frozen=True, slots=True)
class Actor:
    id: str
    tenant_id: int
    role: str
    text_granted: bool = False

    @classmethod
    def system(cls, tenant_id: int) -> "Actor":
        return cls("system", tenant_id, Role.ADMIN)

    @classmethod
    def command_line(cls, tenant_id: int) -> "Actor":
        return cls("command", tenant_id, Role.ADMIN)

    @property
    def reads_text(self) -> bool:
        """An auditor sees personal text only where an admin has granted it."""
        return self.role != Role.AUDITOR or self.text_granted

    def require(self, roles: frozenset[Role]) -> None:
        if self.role not in roles:
            allowed = " or ".join(sorted(roles))
            raise Forbidden(f"The {self.role} role may not do this. It takes the role {allowed}.")

    def require_text(self) -> None:
        if not self.reads_text:
            raise Forbidden("This shows personal text. An admin can grant an auditor access to it.")
