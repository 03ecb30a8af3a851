"""Invitations, passwords and second factors. Each change to them is a ledger entry."""

from allauth.account.app_settings import PASSWORD_RESET_TOKEN_GENERATOR
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse

from ledger import chain
from ledger.actions import Action
from ledger.actors import ADMINS, Actor
from ledger.errors import Conflict, Unavailable
from ledger.models.tenants import User


def invitation_link(user: User, *, actor: Actor) -> str:
    """Where a new user chooses a password. Once they have one, nobody else can get a link to their account."""
    actor.require(ADMINS)
    if user.has_usable_password():
        raise Conflict("This user has already chosen a password, and can reset it from the sign-in page.")
    key = PASSWORD_RESET_TOKEN_GENERATOR().make_token(user)
    return settings.SITE_URL + reverse(
        "account_reset_password_from_key", args=[user_pk_to_url_str(user), key]
    )


def mail_invitation(user: User, link: str) -> None:
    context = {"user": user, "link": link, "hours": settings.PASSWORD_RESET_TIMEOUT // 3600}
    text = render_to_string("account/email/invitation.txt", context)
    try:
        send_mail("You are invited to Mnemosyne", text, None, [user.email])
    except OSError:
        raise Unavailable("The mail server did not take the invitation.") from None


def set_password(user: User, password: str, *, actor: Actor) -> None:
    user.set_password(password)
    with chain.writing(actor.tenant_id):
        user.save(update_fields=["password"])
        chain.append(Action.USER_CHANGED, user.ref, actor=actor, changed=["password"])


def record_second_factor(user: User, *, actor: Actor) -> None:
    factors = sorted(Authenticator.objects.filter(user=user).values_list("type", flat=True))
    chain.append(Action.USER_CHANGED, user.ref, actor=actor, changed=["second_factor"], factors=factors)


def remove_second_factor(user: User, *, actor: Actor) -> None:
    """For someone who has lost both their authenticator and their recovery codes."""
    actor.require(ADMINS)
    with chain.writing(actor.tenant_id):
        if Authenticator.objects.filter(user=user).delete()[0]:
            record_second_factor(user, actor=actor)
