from datetime import date

from compliance.models.requests import Request
from compliance.requests import closing
from ledger import records
from ledger.models.sealed import Note
from tests.support.erasures import Case

NOTE = "She rang about the lithium."


def test_a_hold_on_the_person_keeps_a_requests_notes_until_it_is_released(acme):
    def notes():
        return set(records.open_many(Note.objects.all(), str).values())

    acme.retain("ann", "Takes lithium.")
    hold = acme.api.call("holds", subject="ann", reason="A claim is pending.")["id"]
    case = Case(acme.api, "ann", "lithium")
    case.call("notes", text=NOTE)
    assert case.approve()["outcome"] == "partly_erased"
    assert NOTE in notes()

    Request.objects.update(record_kept_until=date(2020, 1, 1))
    closing.expire_records()
    assert NOTE in notes()
    acme.api.call(f"holds/{hold}/release", reason="Settled.")
    closing.expire_records()
    assert NOTE not in notes()
