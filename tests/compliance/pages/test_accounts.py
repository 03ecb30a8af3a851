import base64
import re
import time

import pytest
from allauth.mfa.models import Authenticator
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.contrib.sessions.models import Session
from django.core import signing
from django.core.management import CommandError, call_command
from django.test import Client

from compliance.models.cache import CacheRow
from ledger import chain, tenants
from ledger.models.tenants import User
from tests.support.cast import PASSWORD

NEW_PASSWORD = "quite another long phrase"


def sign_in(user, password=PASSWORD):
    client = Client()
    client.last = client.post("/login", {"login": user.email, "password": password})
    return client


def is_signed_in(client):
    return client.get("/account/password").status_code == 200


def choose_password(link, password=NEW_PASSWORD):
    client = Client()
    form = client.get(link, follow=True)
    return client.post(form.request["PATH_INFO"], {"password1": password, "password2": password})


def code(secret, later=0):
    totp = TOTP(base64.b32decode(secret), 6, SHA1(), 30)
    return totp.generate(time.time() + later).decode()


def offered_secret(client):
    client.post("/account/confirm", {"password": PASSWORD})
    return client.get("/account/two-step/totp/activate/").context["form"].secret


def turn_on_two_step(client):
    secret = offered_secret(client)
    assert client.post("/account/two-step/totp/activate/", {"code": code(secret)}).status_code == 302
    return secret


def changes(user):
    return [entry.data.get("changed") for entry in chain.entries_about(user.tenant_id, user.ref)]


def test_an_address_signs_in_whatever_its_case(acme):
    acme.officer.email = acme.officer.email.upper()
    assert is_signed_in(sign_in(acme.officer))


def test_a_wrong_password_or_a_deactivated_user_stays_outside(acme):
    assert not is_signed_in(sign_in(acme.officer, "wrong"))
    tenants.change_user(acme.officer.ref, actor=acme.system, is_active=False)
    assert not is_signed_in(sign_in(acme.officer))


def test_five_wrong_passwords_lock_the_account_through_the_database(acme):
    for _ in range(5):
        sign_in(acme.officer, "wrong")
    assert "Too many failed login attempts" in sign_in(acme.officer).last.text
    assert is_signed_in(sign_in(acme.colleague))
    CacheRow.objects.all().delete()
    assert is_signed_in(sign_in(acme.officer))


def test_signing_in_never_leads_to_another_site(acme):
    credentials = {"login": acme.officer.email, "password": PASSWORD, "next": "//elsewhere.example/"}
    assert Client().post("/login", credentials).url == "/"


def test_a_reset_link_works_once_ends_other_sessions_and_is_in_the_ledger(acme, mailoutbox):
    earlier = sign_in(acme.officer)
    Client().post("/account/reset", {"email": acme.officer.email})
    link = re.search(r"http\S+", mailoutbox[0].body)[0]
    assert "too short" in choose_password(link, "short one").text
    choose_password(link)
    assert "no longer works" in Client().get(link, follow=True).text
    assert is_signed_in(sign_in(acme.officer, NEW_PASSWORD))
    assert not is_signed_in(earlier)
    assert changes(acme.officer) == [None, ["password"]]


def test_a_reset_for_an_unknown_address_looks_the_same_and_sends_nothing(db, mailoutbox):
    assert Client().post("/account/reset", {"email": "nobody@example.org"}).url == "/account/reset/sent"
    assert mailoutbox == []


def test_with_two_step_on_a_password_is_not_enough_and_a_code_works_once(acme):
    secret = turn_on_two_step(sign_in(acme.officer))
    assert ["second_factor"] in changes(acme.officer)
    first, second, one_code = sign_in(acme.officer), sign_in(acme.officer), code(secret, later=30)
    assert not is_signed_in(first)
    for client in (first, second):
        client.post("/account/two-step/authenticate/", {"code": one_code})
    assert (is_signed_in(first), is_signed_in(second)) == (True, False)


def test_the_totp_seed_is_not_readable_in_the_database_during_or_after_set_up(acme):
    client = sign_in(acme.officer)
    pending = offered_secret(client)
    raw = type("Raw", (), {"loads": lambda self, data: data})
    stored = signing.loads(Session.objects.get().session_data, salt=client.session.key_salt, serializer=raw)
    assert pending.encode() not in stored
    secret = turn_on_two_step(client)
    assert secret not in str(list(Authenticator.objects.values_list("data")))


def test_the_command_makes_a_tenant_and_an_admin_who_chooses_their_own_password(db):
    create = ["createadmin", "--tenant", "Northgate", "--email", "Ada@northgate.example"]
    call_command(*create)
    choose_password(call_command(*create))
    assert sign_in(User.objects.get(), NEW_PASSWORD).get("/admin/").status_code == 200
    with pytest.raises(CommandError, match="already chosen a password"):
        call_command(*create)
