import pytest
from django.core import mail
from django.core.management import call_command

from ledger import alarms, notes, vault
from ledger.models.verification import Alarm
from memory import erasing
from memory.models.memories import Memory


def open_alarms(acme):
    return acme.api.read("ledger/status")["alarms"]


def explain(acme):
    [alarm] = open_alarms(acme)
    return acme.api.call(f"ledger/alarms/{alarm['id']}/explain", explanation="A migration script went wrong.")


def test_a_failure_mails_the_admins_once_and_shows_in_the_health_route(
    acme, insider, verify, client, settings
):
    settings.ADMINS = [("", "ops@acme.example")]
    assert acme.admin and acme.officer
    assert client.get("/healthz/ledger").status_code == 200
    insider.edit(3, ts="earlier")
    verify(), verify(), verify(mode="incremental")
    [sent] = mail.outbox
    assert sent.to == ["ada@acme.example", "ops@acme.example"]
    assert "Entry 3 was changed" in sent.body
    assert [alarm["position"] for alarm in open_alarms(acme)] == [3]
    assert client.get("/healthz/ledger").status_code == 503
    assert client.get("/healthz").status_code == 200


def test_an_alarm_stays_after_the_damage_is_undone_until_it_is_explained(acme, insider, verify, client):
    original = insider.entry(3)["ts"]
    insider.edit(3, ts="earlier")
    verify()
    insider.edit(3, ts=original)
    assert verify()["valid"]
    alarm = Alarm.objects.get(id=explain(acme)["id"])
    assert open_alarms(acme) == []
    assert client.get("/healthz/ledger").status_code == 200
    assert list(notes.texts([alarm.note], actor=acme.system).values()) == ["A migration script went wrong."]
    assert insider.entry(15)["action"] == "alarm.explained"


def test_explained_damage_is_still_reported_but_only_new_damage_raises_the_alarm(acme, lines, verify):
    Memory.objects.filter(id=lines[0]).update(confidence=0.1)
    verify()
    explain(acme)
    assert not verify()["valid"]
    assert open_alarms(acme) == []
    Memory.objects.filter(id=lines[5]).update(confidence=0.1)
    verify()
    assert explain(acme)["record"] == lines[5]

    call_command("repair_ledger", tenant="acme")
    Memory.objects.filter(id=lines[0]).update(confidence=0.1)
    verify()
    assert [alarm["record"] for alarm in open_alarms(acme)] == [lines[0]]


@pytest.mark.parametrize(
    "statement", ["DELETE FROM ledger_alarm", "UPDATE ledger_alarm SET explained = raised"]
)
def test_an_alarm_silenced_in_the_database_comes_back(acme, insider, verify, statement):
    insider.edit(3, ts="earlier")
    verify()
    insider.run(statement)
    verify(mode="incremental")
    assert len(open_alarms(acme)) == 1


def test_an_auditor_or_another_tenant_cannot_close_an_alarm(acme, outsider, insider, verify):
    insider.edit(3, ts="earlier")
    verify()
    path, body = f"/v1/ledger/alarms/{open_alarms(acme)[0]['id']}/explain", {"explanation": "Nothing."}
    assert acme.key("auditor").post(path, body).status_code == 403
    assert outsider.api.post(path, body).status_code == 404
    assert acme.api.post(path, {"explanation": " "}).status_code == 400


def test_an_alarm_never_stops_an_erasure(acme, lines, insider, verify):
    insider.forge(14)
    verify()
    assert erasing.erase(Memory, lines[:1], actor=acme.system, cause="delete") == lines[:1]
    assert not vault.keys(lines[:1])


def test_a_mail_that_could_not_be_sent_is_sent_later(acme, insider, verify, settings, tmp_path):
    assert acme.admin
    working, settings.EMAIL_BACKEND = settings.EMAIL_BACKEND, "no.such.Backend"
    insider.edit(3, ts="earlier")
    assert not verify()["valid"]
    settings.EMAIL_BACKEND = working
    alarms.mail_admins()
    assert len(mail.outbox) == 1
