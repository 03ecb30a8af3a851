import re

import pytest
from allauth.mfa.models import Authenticator
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from ledger import apikeys, chain
from ledger.models.entries import Entry
from ledger.models.tenants import ApiKey, Tenant, User
from memory.models.memories import Memory

USERS, KEYS, TENANTS = "/admin/ledger/user/", "/admin/ledger/apikey/", "/admin/ledger/tenant/"
READ_ONLY = ["ledger/entry", "ledger/tombstone", "memory/subject", "memory/memory"]


@pytest.fixture
def admin(acme):
    return acme.pages(acme.admin)


@pytest.fixture
def operator(acme):
    return acme.user("opal", "admin", is_operator=True)


def act(client, table, action, row):
    return client.post(table, {"action": action, "_selected_action": row.pk, "index": 0}, follow=True)


def last_entry(tenant):
    entry = Entry.objects.filter(tenant=tenant).latest("position")
    return entry.action, entry.actor


def test_adding_a_user_invites_them_through_the_ledger(acme, admin, mailoutbox):
    page = admin.post(f"{USERS}add/", {"email": "Nia@acme.example", "role": "officer", "is_active": "on"})
    link = re.search(r"http\S+", mailoutbox[0].body)[0]
    assert link in page.text
    assert "Choose a password" in Client().get(link, follow=True).text
    assert last_entry(acme.tenant) == ("user.created", acme.admin.ref)
    assert not LogEntry.objects.exists()


def test_an_admin_gets_no_link_to_an_account_in_use_and_cannot_change_its_address(acme, admin):
    assert "already chosen a password" in act(admin, USERS, "invite_again", acme.officer).text
    form = {"email": "mine@acme.example", "role": "auditor", "is_active": "on"}
    admin.post(f"{USERS}{acme.officer.pk}/change/", form)
    acme.officer.refresh_from_db()
    assert (acme.officer.email, acme.officer.role) == ("olga@acme.example", "auditor")
    assert last_entry(acme.tenant) == ("user.changed", acme.admin.ref)


def test_a_refusal_shows_on_the_form_and_keeps_what_was_typed(acme, admin):
    page = admin.post(f"{TENANTS}{acme.tenant.pk}/change/", {"name": "Acme plc", "time_zone": "Mars/Base"})
    assert "This is not a time zone" in page.text and "Acme plc" in page.text
    page = admin.post(f"{USERS}{acme.admin.pk}/change/", {"role": "officer", "is_active": "on"})
    assert "You cannot remove your own access" in page.text
    assert (Tenant.objects.get().name, User.objects.get().role) == ("acme", "admin")


def test_a_key_is_shown_once_and_can_be_revoked(acme, admin):
    page = admin.post(f"{KEYS}add/", {"name": "Chat agent", "role": "integrator"})
    secret = re.search(r"<code>(.+)</code>", page.text)[1]
    assert apikeys.holder_of(secret).role == "integrator"
    assert secret not in act(admin, KEYS, "revoke", ApiKey.objects.get()).text
    assert apikeys.holder_of(secret) is None
    assert last_entry(acme.tenant) == ("key.revoked", acme.admin.ref)


def test_an_admin_can_turn_off_a_lost_authenticator(acme, admin):
    Authenticator.objects.create(user=acme.officer, type="totp", data={})
    act(admin, USERS, "remove_second_factor", acme.officer)
    assert not Authenticator.objects.exists()
    assert chain.entries_about(acme.tenant.pk, acme.officer.ref)[-1].data["factors"] == []


def test_an_admin_cannot_reach_into_another_tenant_or_become_an_operator(acme, outsider, admin, operator):
    form = {"email": "nia@acme.example", "role": "admin", "tenant": outsider.tenant.pk, "is_operator": "on"}
    admin.post(f"{USERS}add/", form)
    added = User.objects.get(email="nia@acme.example")
    assert (added.tenant, added.is_operator) == (acme.tenant, False)
    act(admin, KEYS, "revoke", outsider.api.key)
    assert apikeys.holder_of(outsider.api.secret)
    assert admin.get(f"{TENANTS}add/").status_code == 403
    assert admin.post(f"{USERS}{operator.pk}/change/", {"role": "auditor"}).status_code == 403
    assert "Only an operator" in act(admin, USERS, "remove_second_factor", operator).text


def test_an_operator_sets_up_another_tenant_but_does_not_see_its_records(acme, operator):
    client = acme.pages(operator)
    client.post(f"{TENANTS}add/", {"name": "Initech", "time_zone": "Europe/Dublin"})
    tenant = Tenant.objects.get(name="Initech")
    client.post(f"{USERS}add/", {"tenant": tenant.pk, "email": "ian@initech.example", "role": "admin"})
    assert last_entry(tenant) == ("user.created", operator.ref)
    assert tenant.ref not in client.get("/admin/ledger/entry/").text


def test_a_list_cannot_be_filtered_by_a_hidden_column(admin):
    assert admin.get(USERS, {"password__startswith": "md5"}).status_code == 400


@pytest.mark.parametrize("table", READ_ONLY)
def test_records_are_read_only_hold_no_text_and_page_without_counting(acme, admin, table):
    acme.retain("renee", *(f"Takes lithium, line {n}." for n in range(60)))

    with CaptureQueriesContext(connection) as queries:
        page = admin.get(f"/admin/{table}/")
    assert not re.search("COUNT|OFFSET", " ".join(query["sql"] for query in queries))
    assert "lithium" not in page.text and "renee" not in page.text
    assert admin.post(f"/admin/{table}/add/").status_code == 403
    for row in page.context["cl"].result_list[:1]:
        assert "lithium" not in admin.get(f"/admin/{table}/{row.pk}/change/").text
        for verb in ("change", "delete"):
            assert admin.post(f"/admin/{table}/{row.pk}/{verb}/", {"post": "yes"}).status_code == 403


def test_the_older_link_continues_exactly_where_the_page_ends(acme, admin):
    written = acme.retain("renee", *(f"Line {n}." for n in range(60)))
    first = admin.get("/admin/memory/memory/").context["cl"]
    second = admin.get(f"/admin/memory/memory/{first.older}").context["cl"]
    assert [row.id for row in (*first.result_list, *second.result_list)] == written[::-1]
    assert not second.older


def test_the_erasure_action_opens_the_request_form_for_exactly_one_person(acme, admin):
    hers, his = acme.retain("renee", "Takes lithium.") + acme.retain("tom", "Is on leave.")
    chosen = {"action": "open_erasure_request", "index": 0}
    both = admin.post("/admin/memory/memory/", chosen | {"_selected_action": [hers, his]}, follow=True)
    assert "A request is about one person" in both.text
    one = admin.post("/admin/memory/memory/", chosen | {"_selected_action": [hers]})
    assert one.url == f"/requests/new?subject={Memory.objects.get(id=hers).subject}"


def test_entries_filter_by_action(admin):
    listed = admin.get("/admin/ledger/entry/", {"action": "tenant.created"}).context["cl"].result_list
    assert [entry.position for entry in listed] == [0]
