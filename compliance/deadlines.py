"""When the answer to a request is due, with the working in plain words."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta
from django.db.models import TextChoices
from django.utils import timezone

from ledger.errors import Refused
from ledger.models.tenants import Tenant

DAY = timedelta(days=1)
SATURDAY = 5
EARLIEST = date(2018, 1, 1)
YEARS_AHEAD = 10
CCPA_DAYS = 45
CCPA_BUSINESS_DAYS_TO_ACKNOWLEDGE = 10


class Regime(TextChoices):
    GDPR = "gdpr", "GDPR"
    UK_GDPR = "uk_gdpr", "UK GDPR"
    CCPA = "ccpa", "CCPA"


@dataclass(frozen=True)
class Deadline:
    """`extend_by` is the last day on which notice of an extension can be given."""

    due_on: date
    extend_by: date
    acknowledge_by: date | None
    working: tuple[str, ...]


def today(tenant: Tenant) -> date:
    return timezone.localdate(timezone=ZoneInfo(tenant.time_zone))


def check_not_future(received_on: date, tenant: Tenant) -> None:
    """For a date that a person typed, where a slip would move the deadline."""
    if received_on > today(tenant):
        raise Refused(
            f"The date of receipt is in the future: it is {spell(today(tenant))} in {tenant.time_zone}.",
            field="received_on",
        )


def check_received(received_on: date, tenant: Tenant) -> None:
    if received_on.year > today(tenant).year + YEARS_AHEAD:
        raise Refused("The date of receipt is many years ahead. Check the year.", field="received_on")
    if received_on < EARLIEST:
        raise Refused(f"The date of receipt is before {EARLIEST.year}. Check the year.", field="received_on")


def compute(
    regime: str,
    received_on: date,
    *,
    calendar: str = "",
    extended: bool = False,
    proof_on: date | None = None,
) -> Deadline:
    """`proof_on` is when proof of identity arrived, if it was asked for. Only UK GDPR counts from it."""
    holidays = _holidays(calendar)
    working = [f"The request was received on {spell(received_on)}."]
    if Regime(regime) == Regime.CCPA:
        return _in_days(received_on, extended, holidays, working)
    start = received_on
    if regime == Regime.UK_GDPR and proof_on and proof_on > received_on:
        start = proof_on
        working.append(f"Proof of identity was asked for and arrived on {spell(start)}. Time runs from then.")
    article = "GDPR Art. 12(3)" if regime == Regime.GDPR else "UK GDPR Art. 12A"
    first, steps = _in_months(start, 1, holidays)
    due_on = first
    if extended:
        due_on, steps = _in_months(start, 3, holidays)
        working.append(f"The period is one month, extended by two more ({article}).")
    else:
        working.append(f"The period is one month ({article}).")
    working += steps
    if not calendar:
        working.append("No holiday calendar is set, so only weekends are taken into account.")
    return Deadline(due_on, first, None, (*working, f"The answer is due by {spell(due_on)}."))


def spell(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def _in_months(start: date, months: int, holidays: Mapping[date, str]) -> tuple[date, list[str]]:
    end = start + relativedelta(months=months)
    span = "One month" if months == 1 else "Three months"
    if end.day == start.day:
        steps = [f"{span} later is {spell(end)}."]
    else:
        steps = [f"{span} later, {end:%B} has no day {start.day}, so its last day counts: {spell(end)}."]
    moved = end
    while not _is_working_day(moved, holidays):
        if moved in holidays:
            steps.append(f"{spell(moved)} is a public holiday ({holidays[moved]}).")
        moved += DAY
    if moved != end:
        steps.append("An end on a weekend or a public holiday moves to the next working day.")
    return moved, steps


def _in_days(received_on: date, extended: bool, holidays: Mapping[date, str], working: list[str]) -> Deadline:
    acknowledge_by = received_on
    for _ in range(CCPA_BUSINESS_DAYS_TO_ACKNOWLEDGE):
        acknowledge_by += DAY
        while not _is_working_day(acknowledge_by, holidays):
            acknowledge_by += DAY
    days = CCPA_DAYS * (2 if extended else 1)
    due_on = received_on + (days - 1) * DAY
    period = f"{CCPA_DAYS} calendar days" + (f", extended by {CCPA_DAYS} more" if extended else "")
    working += [
        f"It must be acknowledged within 10 business days: by {spell(acknowledge_by)}.",
        f"The period is {period}, however long verification takes (11 CCR §7021).",
        f"The day of receipt is day 1, and nothing moves for weekends, so day {days} is the last.",
        f"The answer is due by {spell(due_on)}.",
    ]
    return Deadline(due_on, received_on + (CCPA_DAYS - 1) * DAY, acknowledge_by, tuple(working))


def _is_working_day(day: date, holidays: Mapping[date, str]) -> bool:
    return day.weekday() < SATURDAY and day not in holidays


@cache
def _holidays(calendar: str) -> Mapping[date, str]:
    if not calendar:
        return {}
    import holidays  # slow to import

    country, _, region = calendar.partition("-")
    return holidays.country_holidays(country, subdiv=region or None, language="en_US")
