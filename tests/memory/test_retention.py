from datetime import timedelta

import pytest
from django.utils import timezone

from ledger import chain
from ledger.errors import Forbidden
from ledger.models.entries import Entry
from ledger.models.sealed import Note
from memory import erasing, retention
from memory.models.holds import Hold
from memory.models.memories import Memory
from memory.retention import Terms
from memory.tasks.retention import start_retention

LONG_AGO = timezone.now() - timedelta(days=100)


@pytest.fixture
def old(monkeypatch):
    """Writes lines as they would have been written a hundred days ago."""

    def retain(cast, *arguments, **fields):
        with monkeypatch.context() as past:
            past.setattr("django.utils.timezone.now", lambda: LONG_AGO)
            return cast.retain(*arguments, **fields)

    return retain


def left():
    return set(Memory.objects.values_list("id", flat=True))


def run(cast, **terms):
    return retention.apply(retention.add(Terms(**terms), actor=cast.system), actor=cast.system)


def test_the_schedule_erases_old_lines_with_their_notes_and_nothing_else(acme, outsider, old, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    expired = old(acme, "ana", "One.", "Two.", "Three.")
    acme.api.call(f"memory/{expired[0]}/mask", reason="It says One")
    staying = acme.retain("ana", "A summary.", derived_from=tuple(expired)) + old(outsider, "ana", "Theirs.")
    retention.add(Terms(90), actor=acme.admin.actor)
    start_retention()
    assert left() == set(staying)
    assert not Note.objects.exists()
    assert "Last erased 3 lines" in acme.pages().get("/settings").text
    assert acme.api.call("ledger/verify", mode="full")["valid"]


def test_a_rule_reaches_only_its_age_layer_and_state(acme, old):
    fact, deleted = old(acme, "ana", "One.", "Two.")
    old(acme, "ana", "A summary.", derived_from=(fact,))
    acme.api.call("memory/delete", memory_id=deleted)
    assert run(acme, days=101).lines == 0
    assert run(acme, days=99, only_retired=True).lines == run(acme, days=99, layer=2).lines == 1
    assert left() == {fact}


def test_the_preview_counts_what_the_rule_then_erases_and_holds_are_obeyed(acme, old):
    held = [*old(acme, "ana", "One."), *old(acme, "bo", "Two.")]
    old(acme, "bo", "Three.", "Four.")
    acme.api.call("holds", subject="ana", kind="restriction", reason="Contested")
    acme.api.call("holds", memory_id=held[1], reason="Claim 12")
    assert acme.api.call("retention/preview", days=90) == {
        "lines": 2,
        "subjects": 1,
        "held": 2,
        "doubtful": 0,
    }
    assert len(left()) == 4
    assert (run(acme, days=90).lines, left()) == (2, set(held))


def test_a_rule_is_saved_only_from_its_preview_and_stops_when_it_is_removed(acme, old):
    lines, admin = old(acme, "ana", "One."), acme.pages(acme.admin)
    preview = admin.post("/settings/retention/new", {"days": 90}).url
    assert admin.get(preview).context["expiry"]["lines"] == 1
    assert acme.api.read("retention")["rules"] == []
    admin.post(preview)
    admin.post(preview)
    (rule,) = retention.rules(acme.tenant.pk)
    admin.post(f"/settings/retention/{rule.id}/remove")
    assert (retention.apply(rule, actor=acme.system).lines, left()) == (0, set(lines))


def test_a_row_that_was_backdated_is_left_alone(acme, old):
    (decoy,) = old(acme, "bo", "Old.")
    (line,) = acme.retain("ana", "New.")
    written = Memory.objects.get(id=decoy).written
    Memory.objects.filter(id=line).update(created=LONG_AGO, written=written)
    assert (run(acme, days=90).doubtful, left()) == (1, {line})


def test_an_edited_state_or_subject_or_a_deleted_hold_erases_nothing(acme, old):
    current, moved, held = (old(acme, name, "Old.")[0] for name in ("ana", "bo", "cy"))
    for name in ("bo", "cy"):
        acme.api.call("holds", subject=name, reason="Claim 12")
    Hold.objects.all().delete()
    Memory.objects.filter(id=current).update(state="deleted")
    assert run(acme, days=90, only_retired=True).lines == 0
    Memory.objects.filter(id=moved).update(subject=Memory.objects.get(id=current).subject)
    run(acme, days=90)
    assert left() == {moved, held}


def test_a_forged_rule_is_no_rule(acme):
    retention.add(Terms(900), actor=acme.system)
    forged = Entry.objects.get(action="retention.changed")
    forged.pk, forged.position, forged.content = None, 999, forged.content.replace(":900", ":1")
    forged.save()
    assert [rule.terms.days for rule in retention.rules(acme.tenant.pk)] == [900]


def test_only_an_admin_adds_a_rule_and_its_age_must_make_sense(acme):
    with pytest.raises(Forbidden):
        retention.add(Terms(90), actor=acme.officer.actor)
    assert acme.api.post("/v1/retention/preview", {"days": 0}).json()["field"] == "days"


def test_the_history_of_holds_is_read_once_and_a_hold_placed_meanwhile_binds(acme, old, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 1)
    *_, last = old(acme, "ana", "One.", "Two.", "Three.", "Four.")
    hold = acme.api.call("holds", subject="ana", reason="Claim 12")["id"]
    acme.api.call(f"holds/{hold}/release", reason="Settled")
    is_authentic, erase, read = chain.is_authentic, erasing.erase, []

    def erase_then_hold(model, ids, **why):
        erase(model, ids, **why)
        if model is Memory and len(left()) == 2:
            acme.api.call("holds", memory_id=last, reason="Claim 13")
            Hold.objects.all().delete()

    monkeypatch.setattr(erasing, "erase", erase_then_hold)
    monkeypatch.setattr(chain, "is_authentic", lambda entry: read.append(entry.target) or is_authentic(entry))
    assert (run(acme, days=90).held, left(), read.count(hold)) == (1, {last}, 2)
