import io
import json

import pytest
from django.core.management import CommandError, call_command

from ledger import notes, records, vault
from ledger.actions import Action
from ledger.models.entries import Entry
from ledger.models.vault import VaultKey
from memory import deleting, inventory, lifecycle, mentions, subjects
from memory.inventory import Choice
from memory.models.memories import Memory
from memory.place import PLACES
from memory.tasks import forgetting as forgetting_tasks

# Sealed, but never with a person's data: a webhook's address and secret.
IMPERSONAL = {"compliance.Channel"}


def test_a_place_covers_every_sealed_model():
    covered = {model for place in PLACES.values() for model in (place.model, *place.companions)}
    uncovered = {model._meta.label for model in records.sealed_models().values() if model not in covered}
    assert uncovered <= IMPERSONAL


def test_deleting_a_subject_takes_every_record_its_id_and_every_key(acme, ref, listed):
    [line, damaged] = acme.retain("ann", "Takes lithium.", "Sails.")
    acme.retain("bob", "Rows.")
    Memory.objects.filter(id=damaged).update(sealed=b"damaged" * 9)
    acme.api.call("memory/rules", subject="ann", text="Greet in French.")
    acme.api.call("memory/aliases", subject="ann", aliases={"Ann": ["Annie"]})
    notes.add("Asked twice.", about=line, kind="reason", subject=(subject := ref()), actor=acme.system)

    answer = acme.agent.call("memory/delete", subject="ann")

    assert answer["erased"] == {"memories": 2, "rules": 1, "aliases": 1, "notes": 1, "subject": 1}
    assert answer["remains"] == [] and subjects.find("ann", tenant_id=acme.tenant.pk) is None
    assert vault.keys(list(VaultKey.objects.filter(subject=subject).values_list("record", flat=True))) == {}
    assert listed("bob") == ["Rows."]
    assert acme.agent.call("memory/delete", subject="ann") == {"memories": 0, "erased": {}, "remains": []}


@pytest.mark.parametrize(
    "body", [{}, {"subject": ""}, {"subject": " "}, {"subject": None}, {"subject": "ann", "hard": False}]
)
def test_a_delete_that_names_nobody_is_refused(acme, listed, body):
    acme.retain("ann", "Sails.")
    assert acme.api.post("/v1/memory/delete", body).status_code == 400
    assert listed() == ["Sails."]


@pytest.mark.parametrize("wildcard", ["*", "%", "a_n", ".*", "an"])
def test_a_wildcard_is_that_literal_subject_alone(acme, listed, wildcard):
    acme.retain("ann", "Sails.")
    acme.retain(wildcard, "Rows.")
    assert acme.api.call("memory/delete", subject=wildcard)["memories"] == 1
    assert listed() == ["Sails."]


def test_a_held_line_outlives_its_subjects_deletion_and_is_reported(acme, hold, listed):
    held, _ = acme.retain("ann", "Sails.", "Rows.")
    hold(held)
    answer = acme.api.call("memory/delete", subject="ann")
    assert [(item["place"], item["held"]) for item in answer["remains"]] == [
        ("memories", True),
        ("subject", True),
    ]
    assert listed() == ["Sails."]
    assert acme.api.post("/v1/memory/delete", {"memory_id": held, "hard": True}).status_code == 409


def test_deleting_a_subject_that_is_wholly_held_is_refused(acme, hold, listed):
    acme.retain("ann", "Sails.")
    hold()
    assert acme.api.post("/v1/memory/delete", {"subject": "ann"}).status_code == 409
    assert listed() == ["Sails."]


def test_a_hard_delete_takes_old_versions_and_summaries_and_can_be_repeated(acme, outsider, listed):
    old, other = acme.retain("ann", "Takes lithium.", "Sails.")
    acme.retain("ann", "Is on medication, and sails.", derived_from=(old, other))
    new = lifecycle.correct(old, "Takes lithium at night.", "The dose moved.", actor=acme.system).id
    body = {"memory_id": new, "hard": True}
    assert outsider.api.post("/v1/memory/delete", body).status_code == 404
    assert acme.api.call("memory/delete", **body)["memories"] == 3
    assert listed() == ["Sails."] and acme.api.call("memory/delete", **body)["memories"] == 0


def test_a_delete_by_id_is_soft_unless_it_says_hard(acme, listed):
    [line] = acme.retain("ann", "Sails.")
    assert [acme.api.call("memory/delete", memory_id=line)["memories"] for _ in range(2)] == [1, 0]
    assert listed() == []
    lifecycle.restore(line, actor=acme.system)
    assert listed() == ["Sails."]


def test_an_erasure_of_any_size_removes_all_of_it(acme, forget, monkeypatch):
    monkeypatch.setattr(deleting, "PORTION", 400)
    monkeypatch.setattr(forgetting_tasks, "DELETE_AT_ONCE", 1000)
    lines = acme.retain("ann", *(f"Took lithium on day {day}." for day in range(2100)))
    assert forget("lithium")["removed"] == lines and vault.keys(lines) == {}
    lines = acme.retain("ann", *(f"Sailed on day {day}." for day in range(2100)))
    assert acme.api.call("memory/delete", subject="ann")["memories"] == 2100
    assert not Memory.objects.exists() and vault.keys(lines) == {}


def test_mentions_in_other_subjects_are_found_and_go_only_when_chosen(acme, outsider, ref, listed):
    acme.retain("caroline-26", "Is looking into adoption.")
    outsider.retain("mel", "Caroline told her about the adoption.")
    about, other, _ = acme.retain(
        "mel", "Caroline told her of the adoption.", "Paints with Caroline.", "Runs."
    )
    acme.retain("mel", "Has a friend with big news.", derived_from=(about,))
    subject = ref("caroline-26")
    assert mentions.scan(inventory.scope_of(acme.tenant.pk, subject, None)) == [about, other]
    found = mentions.scan(inventory.scope_of(acme.tenant.pk, subject, "adoption"))
    scope = inventory.scope_of(acme.tenant.pk, subject, "adoption", mentions=found)

    inventory.erase(inventory.take(scope, Choice(by_meaning=True)), actor=acme.system, cause="forget")
    assert len(listed("mel")) == 4
    inventory.erase(inventory.take(scope, Choice(also=frozenset(found))), actor=acme.system, cause="forget")
    assert listed("mel") == ["Paints with Caroline.", "Runs."]


def command(*arguments):
    call_command("forget", "--tenant", "acme", *arguments, stdout=(printed := io.StringIO()))
    return json.loads(printed.getvalue())


def test_the_command_and_the_api_give_the_same_result_and_entries(acme, forget):
    seen = []
    for name, erase in (
        ("ann", lambda: forget("lithium")),
        ("bob", lambda: command("--subject", "bob", "--concept", "lithium")),
    ):
        fact, _ = acme.retain(name, "Takes lithium.", "Sails.")
        acme.retain(name, "Has settled habits.", derived_from=(fact,))
        before = Entry.objects.count()
        answer = erase()
        entries = [(entry.action, entry.data.get("cause")) for entry in Entry.objects.order_by("id")[before:]]
        seen.append(
            (
                answer["erased"],
                answer["verified_forgotten"],
                [e for e in entries if e[0] != Action.KEY_CREATED],
            )
        )
    assert seen[0] == seen[1] and seen[0][:2] == ({"memories": 2}, True)


def test_the_command_fails_on_a_leak_and_erases_a_subject_only_when_told_to(acme, listed):
    acme.retain("ann", "Has been out of work since May.")
    with pytest.raises(CommandError) as leak:
        command("--subject", "ann", "--concept", "unemployed")
    assert leak.value.returncode == 3
    for arguments in ((), ("--concept", ""), ("--everything", "--dry-run")):
        with pytest.raises(CommandError):
            command("--subject", "ann", *arguments)
    assert len(listed()) == 1 and command("--subject", "ann", "--everything")["memories"] == 1


def test_a_review_that_only_names_the_person_is_listed_although_their_id_has_gone(acme):
    acme.retain("mira", "Takes lithium.")
    acme.api.call("reviews", memory_ids=acme.retain("omar", "Sails."), summary="Was mixed up with Mira.")
    answer = acme.api.call("memory/delete", subject="mira")
    assert (answer["erased"]["subject"], [each["place"] for each in answer["remains"]]) == (1, ["reviews"])
