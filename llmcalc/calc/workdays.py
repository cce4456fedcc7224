"""Counts Mondays to Fridays."""

from collections.abc import Collection
from datetime import date

from llmcalc.calc.errors import CalcError
from llmcalc.calc.work import check_time

NO_HOLIDAYS = "working days are Mondays to Fridays, and holidays are not known"


def count(first: date, last: date, holidays: Collection[date] = ()) -> int:
    """Both ends count. The count is negative if `last` is the earlier."""
    if last < first:
        return -count(last, first, holidays)
    closed = sum(first <= day <= last and day.weekday() < 5 for day in holidays)
    return _up_to(last.toordinal()) - _up_to(first.toordinal() - 1) - closed


def later(start: date, days: int, holidays: Collection[date] = ()) -> date:
    """The working day so many after `start`, or before it. `start` itself never counts."""
    closed = [day.toordinal() for day in holidays if day.weekday() < 5]
    at = start.toordinal()
    while days:  # each holiday that a stretch passes makes another day to go
        check_time()
        weeks, rest = divmod((_up_to(at) - 1 if days > 0 else _up_to(at - 1)) + days, 5)
        end = 7 * weeks + rest + 1
        days = sum((at < day <= end) - (end <= day < at) for day in closed)
        at = end
    if not 1 <= at <= date.max.toordinal():
        raise CalcError("the date falls outside the years 1 to 9999")
    return date.fromordinal(at)


def _up_to(ordinal: int) -> int:
    """The working days from day 1, which was a Monday."""
    weeks, rest = divmod(ordinal, 7)
    return 5 * weeks + min(rest, 5)
