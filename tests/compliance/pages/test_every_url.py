"""Walks the URL list. A new URL is tried by itself, and fails here until the tables know it."""

import re
from fnmatch import fnmatchcase

import pytest
from django.test import Client

from ledger import ids
from ledger.models.entries import Entry
from tests.support.walk import PERSON, PERSONAL, Furnished, routes

# What answers without a sign-in or a key. None of it shows a tenant's data.
PUBLIC = r"\S+ /(login|logout|healthz(/ledger)?|account/(inactive|reset(/.*)?))"
# Django's redirect from a record's short address, which it gives without looking the record up.
REDIRECTS = r"\S+ /admin/\w+/\w+/\{\}/"
# Parameters that every tenant has, as opposed to one tenant's records.
COMMON = {"position", "step", "app"}

NOBODY, ADMIN = set(), {"admin"}
OFFICERS = ADMIN | {"officer"}
REVIEWERS, WRITERS = OFFICERS | {"auditor"}, OFFICERS | {"integrator"}
EVERYONE = REVIEWERS | WRITERS

# Role against action. The first line that matches decides. No key has the admin role, and no user the integrator's.
ROLES = [
    # The admin
    ("* /admin/*/delete/", NOBODY),
    ("* /admin/*/{entry,tombstone,subject,memory,tenant}/add/", NOBODY),
    ("POST /admin/*/{entry,tombstone,subject,memory,apikey}/*/change/", NOBODY),
    ("* /admin/*", ADMIN),
    # Pages
    ("* /{settings/*,recipients/*/address}", ADMIN),
    ("POST /{people,people/*,requests,memories/*/check,ledger/verify}", REVIEWERS),
    ("GET /{requests,holds,reviews,recipients}/new", OFFICERS),
    ("GET /{search*,reviews/choose,transfer/import,transfer/export,recipients/*/*,memories/*/*}", OFFICERS),
    ("GET /requests/*/{identity,refuse,withdraw,concept,extend,access/*,recipients/*}", OFFICERS),
    (
        "GET /{,api-docs,settings,transfer*,holds*,recipients*,reviews*,requests*,people*,memories/*,ledger*}",
        REVIEWERS,
    ),
    ("POST /{transfer,holds,recipients,reviews,requests,memories,ledger,search}*", OFFICERS),
    # The API
    ("POST /v1/{ledger/verify,memory/*/check_message}", REVIEWERS),
    ("POST /v1/memory/export", OFFICERS),  # of the whole tenant
    ("POST /v1/memory/{list,recall,rules/list}", EVERYONE),
    ("POST /v1/{memory,decisions,batches,golden,finetune}*", WRITERS),
    ("GET /v1/{schema,memory/*,quality,batches/*,finetune}", EVERYONE),
    ("GET /v1/{jobs/*,access_requests/*/*}", OFFICERS),  # a job answers its own starter too
    ("GET /v1/{ledger,holds,retention,requests,erasures,access_requests,recipients,reviews}*", REVIEWERS),
    (
        "POST /v1/{ledger,holds,retention,requests,erasures,access_requests,recipients,notices,reviews,search}*",
        OFFICERS,
    ),
]
# These take the user's own sign-in or a token of their own, whatever the role.
NO_ROLE = r"\S+ /(account/.*|metrics|v1/notices/\{\}/confirm)"


def roles_for(route):
    for pattern, roles in ROLES:
        start, choices, end = re.fullmatch(r"([^{]*)(?:\{(.*)\})?(.*)", pattern).groups()
        if any(fnmatchcase(str(route), start + choice + end) for choice in (choices or "").split(",")):
            return roles
    raise AssertionError(f"Say in ROLES who may {route}")


def guarded():
    """Reads first, and last what could remove the records that the others need."""
    found = [route for route in routes() if not re.fullmatch(PUBLIC, str(route))]
    return sorted(found, key=lambda route: (route.method, not route.kinds, route.pattern.endswith("erase")))


def with_roles():
    return [route for route in guarded() if not re.fullmatch(f"{NO_ROLE}|{REDIRECTS}", str(route))]


@pytest.fixture
def world(acme):
    return Furnished(acme)


def test_every_page_and_route_refuses_an_anonymous_caller_and_another_tenant(world, outsider):
    entries, faults = Entry.objects.filter(tenant=world.cast.tenant), []
    written, ours = entries.count(), set(entries.values_list("target", flat=True))
    stranger, anonymous = outsider.pages(outsider.admin), Client()
    for route in guarded():
        address = world.addresses(route)[0]
        answer = world.call(anonymous, route, address)
        if answer.status_code not in (401, 405) and not answer.get("Location", "").startswith("/login"):
            faults.append(f"{route} answers an anonymous caller with {answer.status_code}")
        for also in [(), ("subject",), ("memory_id", "ids")] if route.body else [()]:
            answer = world.call(outsider.api if route.is_api else stranger, route, address, also)
            turned_away = answer.status_code in (401, 403, 404, 405)
            if set(route.kinds) - COMMON and not turned_away and not re.fullmatch(REDIRECTS, str(route)):
                faults.append(f"{route} answers another tenant with {answer.status_code}")
            sent = address + str(world.fields if route.body else "")
            shown = {
                id for id in re.findall(ids.PATTERN, answer.data.decode(errors="ignore")) if id not in sent
            }
            if shown & ours or PERSONAL.search(answer.data.replace(PERSON.encode(), b"")):
                faults.append(f"{route} shows another tenant's data")
    assert not faults, "\n".join(faults)
    assert entries.count() == written


def test_each_role_may_do_what_the_table_says_and_nothing_else(world):
    cast, faults = world.cast, []
    reader = cast.user("rita", "auditor", text_granted=True)
    users = {"auditor": cast.pages(reader), "officer": cast.pages(), "admin": cast.pages(cast.admin)}
    keys = {"auditor": cast.key("auditor", text_granted=True), "integrator": cast.agent, "officer": cast.api}
    for route in with_roles():
        answers = {}
        for role, client in (keys if route.is_api else users).items():
            statuses = (world.call(client, route, address).status_code for address in world.addresses(route))
            answers[role] = next((status for status in statuses if status != 404), 404)
        allowed = {role for role, status in answers.items() if status != 403}
        # A route that finds its record for nobody would make the other tenant's 404 mean nothing.
        never_found = route.kinds and allowed and all(answers[role] == 404 for role in allowed)
        if allowed != roles_for(route) & set(answers) or never_found or max(answers.values()) >= 500:
            faults.append(f"{route} answers {answers}")
    assert not faults, "\n".join(faults)


def test_an_auditor_without_the_grant_is_shown_no_personal_text_and_changes_nothing(world):
    cast, faults = world.cast, []
    user, key = cast.pages(cast.auditor), cast.key("auditor")
    for route in with_roles():
        for address in world.addresses(route):
            if PERSONAL.search(world.call(key if route.is_api else user, route, address).data):
                faults.append(str(route))
    assert not faults, "\n".join(faults)
    done = Entry.objects.filter(actor__in=[cast.auditor.ref, key.actor.id]).values_list("action", flat=True)
    assert set(done) <= {"report.downloaded"}
