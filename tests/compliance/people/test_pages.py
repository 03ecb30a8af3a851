import re
from hashlib import sha256
from html import unescape

import pytest

from compliance.people import browsing
from compliance.provenance import dossiers
from ledger.models.reads import Read
from memory import holds, lifecycle
from memory.models.memories import Memory


@pytest.fixture
def line(acme):
    digests = {"m1": sha256(b"I take\nlithium").hexdigest()}
    [id] = acme.retain(
        "ana", "Takes lithium.", source="patient", message_ids=("m1",), message_digests=digests
    )
    return Memory.objects.get(id=id)


def walk(client, path, pattern):
    """What matches on each page of a list, following its links."""
    found, query = [], ""
    while query is not None:
        page = client.get(path + query).text
        found += re.findall(pattern, page)
        older = re.search(r'href="(\?[^"]*before=\d+)"', page)
        query = older and unescape(older[1])
    return found


def test_a_person_is_found_by_post_and_the_address_holds_only_a_reference(acme, line):
    assert acme.pages().post("/people", {"subject": " ana "})["Location"] == f"/people/{line.subject}"
    assert "Nothing is held under this id" in acme.pages().post("/people", {"subject": "Ana"}).text
    assert acme.pages().get("/people?subject=ana").status_code == 200


def test_the_cursors_visit_every_person_and_every_line_once(acme, monkeypatch):
    monkeypatch.setattr(browsing, "PAGE", 2)
    for number in range(4):
        ids = acme.retain(f"who-{number}", *[f"line-{each}" for each in range(5)])
    assert walk(acme.pages(), "/people", r"who-(\d)") == list("3210")
    subject = Memory.objects.get(id=ids[0]).subject
    assert walk(acme.pages(), f"/people/{subject}", r"line-(\d)") == list("43210")
    assert acme.pages().get("/people?before=x").status_code == 400


def test_a_look_at_a_memory_is_one_row_of_the_access_log(acme, line):
    acme.pages().get(f"/memories/{line.id}")
    [read] = Read.objects.all()
    assert (read.kind, read.actor) == ("view", acme.officer.ref) and line.id in read.record_ids


def test_an_auditor_sees_the_history_and_no_text(acme, line):
    lifecycle.set_confidence(line.id, 0.5, "Stopped the lithium.", actor=acme.system)
    for path in ("/people", f"/people/{line.subject}", f"/memories/{line.id}"):
        response = acme.pages(acme.auditor).get(path)
        assert response.status_code == 200
        assert not re.search(r"lithium|\bana\b|patient", response.text)
    assert "from 1.00 to 0.50" in response.text
    assert acme.pages(acme.auditor).post("/people", {"subject": "ana"}).status_code == 403


@pytest.mark.parametrize(
    ("message", "verdict"), [("I take\r\nlithium", "is the original"), ("I take", "is not the")]
)
def test_a_pasted_message_is_checked(acme, line, message, verdict):
    assert verdict in acme.pages().post(f"/memories/{line.id}/check", {"message": message}).text


def test_each_change_is_made_from_the_page_and_shows_in_its_audit(acme, line):
    def change(name, id=line.id, **form):
        response = acme.pages().post(f"/memories/{id}/{name}", {"reason": "Asked.", **form}, follow=True)
        assert response.redirect_chain, response.text
        return response.text

    assert "1.00 → 0.25" in change("confidence", confidence="0.25")
    masked = change("mask")
    assert "Memory masked" in masked and "lithium" not in masked
    deleted = change("delete")
    assert "Soft-deleted" in deleted and "lithium" not in deleted
    assert "Memory restored" in change("restore")
    assert "Takes lithium." in change("unmask")
    assert "Takes nothing." in change("correct", text="Takes nothing.", confidence="1")
    erased = change("erase", Memory.objects.get(state="active").id)
    assert "Memory erased" in erased and "Takes" not in erased
    assert not Memory.objects.exists()


def test_a_refused_change_keeps_the_form_and_says_why(acme, line):
    holds.place("legal", line.subject, "A claim.", actor=acme.system)
    assert "A hold covers" in acme.pages().post(f"/memories/{line.id}/erase").text
    wrong = (
        acme.pages().post(f"/memories/{line.id}/confidence", {"confidence": "nan", "reason": "Kept."}).text
    )
    assert "Enter a number" in wrong and "Kept." in wrong
    assert "Legal hold" in acme.pages().get(f"/people/{line.subject}").text


def test_a_dossier_says_what_it_leaves_out_and_keeps_every_change_by_a_person(acme, line, monkeypatch):
    monkeypatch.setattr(dossiers, "FEEDBACK_EVENTS", 2)
    lifecycle.set_confidence(line.id, 0.5, "Doubtful.", actor=acme.system)
    for _ in range(5):
        lifecycle.give_feedback(line.id, True, actor=acme.system)
    dossier = dossiers.gather(line.id, actor=acme.system)
    assert ([bool(event.feedback) for event in dossier.events], dossier.feedback_left_out) == (
        [0, 0, 1, 1],
        3,
    )

    [summary] = acme.retain("ana", "Sum.", derived_from=tuple(acme.retain("ana", "a", "b", "c")))
    trace = dossiers.gather(summary, nodes=3, actor=acme.system).trace
    assert trace.partial and len(trace.sources) == 2
