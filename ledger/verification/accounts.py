"""Users and API keys against the chain: who may do what must be what the last entry about them says."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ledger import chain
from ledger.actions import Action
from ledger.findings import Finding, FindingKind
from ledger.models.tenants import ApiKey, User
from ledger.tenants import USER_FACTS


def check_accounts(tenant_id: int) -> Iterator[Finding]:
    for account, _ in strayed(tenant_id):
        # It may have been changed between the two reads, so look again with the writers held off.
        with chain.writing(tenant_id):
            account.refresh_from_db()
            wrong = corrections(account)
        if wrong:
            name = f"User {account.ref}" if isinstance(account, User) else f"API key {account.id}"
            yield Finding(
                FindingKind.RECORD,
                None,
                f"{name} has other rights than the ledger recorded.",
                name.split()[-1],
            )


def strayed(tenant_id: int) -> list[tuple[User | ApiKey, dict[str, Any]]]:
    accounts: list[User | ApiKey] = [
        *User.objects.filter(tenant_id=tenant_id),
        *ApiKey.objects.filter(tenant_id=tenant_id, revoked_at=None),
    ]
    return [(account, wrong) for account in accounts if (wrong := corrections(account))]


def corrections(account: User | ApiKey) -> dict[str, Any]:
    """The columns that differ from the chain, with their right values."""
    target = account.ref if isinstance(account, User) else account.id
    about = chain.genuine_about(account.tenant_id, target)
    if isinstance(account, ApiKey):
        revocations = [entry.ts for entry in about if entry.data["action"] == Action.KEY_REVOKED]
        return (
            {"revoked_at": datetime.fromisoformat(revocations[0])}
            if revocations and not account.revoked_at
            else {}
        )
    recorded = next((entry.data for entry in reversed(about) if "role" in entry.data), {"is_active": False})
    return {
        fact: recorded[fact]
        for fact in USER_FACTS
        if fact in recorded and recorded[fact] != getattr(account, fact)
    }
