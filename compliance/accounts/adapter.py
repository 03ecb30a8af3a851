"""Where django-allauth hands over to us."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa import signals
from django.dispatch import receiver

from compliance.accounts import credentials
from ledger.models.tenants import User


class Accounts(DefaultAccountAdapter):
    def set_password(self, user: User, password: str) -> None:
        credentials.set_password(user, password, actor=user.actor)


@receiver([signals.authenticator_added, signals.authenticator_removed, signals.authenticator_reset])
def second_factor_changed(user: User, **details: Any) -> None:
    credentials.record_second_factor(user, actor=user.actor)
