import calendar
from datetime import UTC, date, datetime, timedelta

import holidays
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compliance import deadlines
from ledger.errors import Refused
from ledger.models.tenants import Tenant

TEN_YEARS = [date(2026, 1, 1) + timedelta(days) for days in range(3653)]


def due(regime, received, **options):
    return deadlines.compute(regime, date.fromisoformat(received), **options).due_on.isoformat()


@pytest.mark.parametrize("regime", ["gdpr", "uk_gdpr"])
@pytest.mark.parametrize(
    ("received", "extended", "expected"),
    [
        ("2027-03-05", False, "2027-04-05"),
        ("2027-08-31", False, "2027-09-30"),
        ("2027-01-31", False, "2027-03-01"),
        ("2028-01-31", False, "2028-02-29"),
        ("2027-02-01", False, "2027-03-01"),
        ("2027-01-31", True, "2027-04-30"),
    ],
)
def test_the_worked_cases_come_out_right(regime, received, extended, expected):
    assert due(regime, received, extended=extended) == expected


def test_an_end_on_good_friday_moves_past_easter_monday_and_says_why():
    deadline = deadlines.compute("uk_gdpr", date(2027, 2, 26), calendar="GB-ENG")
    assert deadline.due_on == date(2027, 3, 30)
    assert "Friday 26 March 2027 is a public holiday (Good Friday)." in deadline.working
    assert "Monday 29 March 2027 is a public holiday (Easter Monday)." in deadline.working


def test_only_uk_gdpr_counts_from_the_proof_of_identity():
    proof = {"proof_on": date(2027, 3, 12)}
    assert due("uk_gdpr", "2027-03-05", **proof) == "2027-04-12"
    assert due("gdpr", "2027-03-05", **proof) == "2027-04-05"
    assert due("ccpa", "2027-03-05", **proof) == "2027-04-18"


def test_ccpa_counts_receipt_as_day_one_and_ends_even_on_a_sunday():
    assert due("ccpa", "2027-03-05") == "2027-04-18"
    assert due("ccpa", "2027-03-05", extended=True) == "2027-06-02"


def test_the_ccpa_acknowledgement_skips_weekends_and_holidays():
    assert deadlines.compute("ccpa", date(2027, 1, 8)).acknowledge_by == date(2027, 1, 22)
    assert deadlines.compute("ccpa", date(2027, 1, 8), calendar="US").acknowledge_by == date(2027, 1, 25)


@pytest.mark.parametrize("code", ["", "IE", "DE-BY"])
@pytest.mark.parametrize("months", [1, 3])
def test_every_day_of_ten_years_ends_on_the_first_working_day_from_the_same_date(code, months):
    country, _, region = code.partition("-")
    closed = holidays.country_holidays(country, subdiv=region or None) if code else ()
    for received in TEN_YEARS:
        year, month = divmod(received.year * 12 + received.month - 1 + months, 12)
        same_date = date(year, month + 1, min(received.day, calendar.monthrange(year, month + 1)[1]))
        following = (same_date + timedelta(days) for days in range(14))
        expected = next(day for day in following if day.isoweekday() <= 5 and day not in closed)
        assert deadlines.compute("gdpr", received, calendar=code, extended=months == 3).due_on == expected


@given(st.sampled_from(TEN_YEARS), st.sampled_from(deadlines.Regime.values), st.sampled_from(["", "FR"]))
def test_a_later_receipt_is_never_due_sooner_and_notice_is_due_in_the_first_period(received, regime, code):
    plain = deadlines.compute(regime, received, calendar=code)
    extended = deadlines.compute(regime, received, calendar=code, extended=True)
    assert deadlines.compute(regime, received + timedelta(1), calendar=code).due_on >= plain.due_on
    assert extended.extend_by == plain.due_on < extended.due_on
    assert deadlines.spell(extended.due_on) in extended.working[-1]


def test_today_is_the_tenants_own_day(monkeypatch):
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2027, 3, 4, 20, tzinfo=UTC))
    deadlines.check_not_future(date(2027, 3, 5), Tenant(time_zone="Pacific/Auckland"))
    with pytest.raises(Refused, match="in the future"):
        deadlines.check_not_future(date(2027, 3, 5), Tenant(time_zone="Europe/Dublin"))
