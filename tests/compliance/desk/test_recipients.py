from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.test import Client
from django.utils import timezone
from standardwebhooks import Webhook

from compliance.models.recipients import Notice
from compliance.recipients import delivery, register
from ledger.errors import Forbidden, Refused
from tests.support.erasures import Case
from tests.support.reports import pdf_text


@pytest.fixture
def crm(acme):
    """A recipient whose key has read the person's memories."""
    acme.lines = acme.retain("ana.reyes", "Takes lithium.", "Lives in Cork.")
    acme.agent.call("memory/list", subject="ana.reyes")
    return acme.api.call("recipients", name="CRM", keys=[acme.agent.key.id])["id"]


@pytest.fixture
def secret(acme, crm, listener, loopback_listed):
    return register.set_address(crm, listener.url, actor=acme.admin.actor)


def states(case):
    return {each["name"]: each["state"] for each in case.api.read(f"{case.path}/recipients")["notices"]}


def confirm(data, token=None):
    headers = {"Authorization": f"Bearer {token or data['confirm_token']}"}
    return Client().post(urlsplit(data["confirm_url"]).path, headers=headers)


def send_now():
    Notice.objects.filter(state="sending").update(next_attempt=timezone.now())
    delivery.send_due()


def reply(case):
    return pdf_text(case.api.get(f"/v1/requests/{case.id}/letter.pdf").content)


def test_recipients_are_suggested_from_reads_and_exports_and_strangers_are_pointed_out(acme, crm):
    exporter, idle, stranger = (acme.key("integrator", name=name) for name in ("Export", "Idle", "Stranger"))
    acme.api.call("recipients", name="Warehouse", keys=[exporter.key.id])
    acme.api.call("recipients", name="Idle", keys=[idle.key.id])
    acme.api.call("recipients", name="Mailer", always=True)
    acme.api.call("recipients", name="Retired", always=True, active=False)
    b"".join(exporter.post("/v1/memory/export", {"subject": "ana.reyes"}).streaming_content)
    stranger.call("memory/list", subject="ana.reyes")
    found = acme.api.read(f"{Case(acme.api, 'ana.reyes').path}/recipients")
    assert {each["name"]: each["why"] for each in found["notices"]} == {
        "CRM": "Read this person's memories",
        "Mailer": "Is told of every erasure",
        "Warehouse": "Exported this person's memories",
    }
    assert found["unregistered"] == [stranger.key.id]


def test_whoever_read_lines_before_they_were_claimed_is_suggested_too(acme, crm):
    acme.api.call("memory/claim", from_subject="ana.reyes", subject="customer-7")
    assert states(Case(acme.api, "customer-7")) == {"CRM": "planned"}


def test_a_webhook_is_signed_and_the_request_waits_for_its_confirmation(acme, secret, listener):
    case = Case(acme.api, "ana.reyes")
    assert case.approve()["state"] == "waiting"
    send_now()
    headers, body = listener.received[0]
    data = Webhook(secret).verify(body, headers)["data"]
    assert (data["subject"], data["scope"]) == ("ana.reyes", "subject")
    assert (states(case), case.status()["state"]) == ({"CRM": "delivered"}, "waiting")
    assert confirm(data, "0" * 64).status_code == confirm(data, acme.api.secret).status_code == 401
    assert confirm(data).json()["state"] == confirm(data).json()["state"] == "confirmed"
    assert case.status()["outcome"] == "erased"
    assert "CRM, which confirmed that it has erased its copy. We have not checked this." in reply(case)
    assert acme.api.call("ledger/verify", mode="full")["valid"]


def test_a_notice_of_one_fact_has_the_ids_and_not_the_fact(acme, secret, listener):
    Case(acme.api, "ana.reyes", "lithium").approve()
    send_now()
    assert (listener.last["scope"], listener.last["memory_ids"]) == ("memories", acme.lines[:1])
    assert b"lithium" not in listener.received[0][1]


def test_a_recipient_is_not_asked_to_erase_what_was_kept(acme, secret, listener):
    case = Case(acme.api, "ana.reyes")
    case.plan()
    case.keep(acme.lines[1])
    case.approve()
    send_now()
    assert (listener.last["scope"], listener.last["memory_ids"]) == ("memories", acme.lines[:1])


def test_a_confirmation_that_overtakes_the_delivery_stands(acme, secret, listener):
    listener.on_receipt = lambda payload: confirm(payload["data"])
    case = Case(acme.api, "ana.reyes")
    case.approve()
    send_now()
    assert states(case) == {"CRM": "confirmed"}


def test_failures_back_off_and_a_silent_recipient_stays_open_until_an_officer_ends_it(acme, secret, listener):
    listener.status = 503
    case = Case(acme.api, "ana.reyes")
    case.approve()
    delivery.send_due()
    send_now()
    delivery.send_due()
    assert len(listener.received) == 2
    assert Notice.objects.get().next_attempt > timezone.now() + delivery.BACK_OFF[0]
    for _ in delivery.BACK_OFF:
        send_now()
    assert len(listener.received) == 10
    assert len({headers["webhook-id"] for headers, _ in listener.received}) == 1
    assert (states(case), case.status()["state"]) == ({"CRM": "failed"}, "waiting")
    acme.api.call(f"notices/{Notice.objects.get().id}/abandon", statement="The firm has closed.")
    assert case.status()["state"] == "closed"
    assert "We have no confirmation that CRM was told." in reply(case)


def test_a_recipient_that_was_not_reached_can_be_told_again(acme, crm, secret, listener):
    listener.status = 410
    case = Case(acme.api, "ana.reyes")
    case.approve()
    send_now()
    assert states(case) == {"CRM": "failed"}
    listener.status = 200
    case.call("recipients", recipient=crm)
    send_now()
    assert states(case) == {"CRM": "delivered"}


def test_the_address_is_checked_again_when_it_is_used(acme, secret, listener, settings):
    settings.WEBHOOK_NETWORKS = []
    Case(acme.api, "ana.reyes").approve()
    send_now()
    assert listener.connections == 0
    assert "not public" in Notice.objects.get().trouble


def test_a_new_secret_ends_the_old_tokens(acme, crm, secret, listener):
    Case(acme.api, "ana.reyes").approve()
    send_now()
    assert register.set_address(crm, listener.url, actor=acme.admin.actor) != secret
    assert confirm(listener.last).status_code == 401


def test_neither_the_secret_nor_the_payload_is_stored(acme, secret, listener):
    Case(acme.api, "ana.reyes").approve()
    send_now()
    stored = b"".join(path.read_bytes() for path in settings.DATA_DIR.rglob("*") if path.is_file())
    for text in (secret, listener.url, "ana.reyes", listener.last["confirm_token"]):
        assert text.encode() not in stored


def test_a_manual_task_closes_with_an_attestation(acme, crm):
    case = Case(acme.api, "ana.reyes")
    case.approve()
    page, url = acme.pages(), f"/recipients/notices/{Notice.objects.get().id}"
    assert "ana.reyes" in page.get(url).text
    assert page.post(url, {"result": "attest", "statement": " "}).status_code == 200
    assert page.post(url, {"result": "attest", "statement": "Rang their desk."}).status_code == 302
    assert case.status()["outcome"] == "erased"
    assert case.report()["recipients"][0]["closed_by"] == acme.officer.ref


def test_a_recipient_that_is_left_out_holds_nothing_up(acme, crm):
    case = Case(acme.api, "ana.reyes")
    case.call("recipients", recipient=crm, leave_out_because="It keeps no copy.")
    assert case.approve()["outcome"] == "erased"
    assert "We decided that CRM did not need to be told." in reply(case)


def test_nobody_hears_of_a_person_of_whom_nothing_was_erased(acme):
    acme.api.call("recipients", name="Mailer", always=True)
    case = Case(acme.api, "nobody")
    assert (case.approve()["outcome"], states(case)) == ("nothing_held", {})


def test_only_an_admin_sets_an_address_and_sees_all_of_it(acme, crm, listener, settings):
    with pytest.raises(Forbidden):
        register.set_address(crm, listener.url, actor=acme.officer.actor)
    with pytest.raises(Refused, match="MNEMOSYNE_WEBHOOK_NETWORKS"):
        register.set_address(crm, listener.url, actor=acme.admin.actor)
    url, address = f"/recipients/{crm}/address", "https://crm.example.com/t0ken"
    assert "whsec_" in acme.pages(acme.admin).post(url, {"address": address}).text
    assert "whsec_" not in acme.pages(acme.admin).get(url).text
    assert "t0ken" not in acme.pages().get(f"/recipients/{crm}").text
    assert acme.api.call(f"recipients/{crm}", name="Sales", instructions="Ring Jo")["webhook"]


def test_another_tenants_key_or_recipient_cannot_be_used(acme, crm, outsider):
    assert outsider.api.post("/v1/recipients", {"name": "X", "keys": [acme.agent.key.id]}).status_code == 400
    assert Case(outsider.api, "bo").post("recipients", recipient=crm).status_code == 404


def test_the_schema_describes_the_confirmation_and_its_own_token(acme):
    schema = acme.api.read("schema")
    [security] = schema["paths"]["/v1/notices/{notice_id}/confirm"]["post"]["security"]
    assert [schema["components"]["securitySchemes"][name]["scheme"] for name in security] == ["bearer"]
    assert "key" not in security
