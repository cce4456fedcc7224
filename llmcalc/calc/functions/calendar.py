"""Making dates and taking them apart."""

from datetime import UTC, date, datetime, time
from fractions import Fraction

from llmcalc.calc import date_arithmetic, workdays
from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.lists import items_of
from llmcalc.calc.functions.registry import Function, special
from llmcalc.calc.numbers.reals import floor
from llmcalc.calc.operators import itemwise
from llmcalc.calc.units import quantities
from llmcalc.calc.values import (
    Quantity,
    Value,
    as_day,
    as_integer,
    as_number,
    as_quantity,
    described,
)
from llmcalc.calc.work import note
from llmcalc.core.months import WEEKDAYS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from llmcalc.core.periods import CalendarPeriod

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNIX_UNITS = ("s", "ms", "µs")
_SERIAL_NUMBERS = 3_000_000  # a spreadsheet's days end in the year 9999


@Function(
    "date(year, [month], [day])", "A date, from its three parts or in quotes", "date(2024, 2, 29)"
)
def make_date(*parts: Value) -> Value:
    if len(parts) == 1:
        return as_day(parts[0])
    try:
        year, month, day = map(as_integer, parts)
        return date(year, month, day)
    except (ValueError, OverflowError):
        raise CalcError("there is no such date; give a year, a month and a day") from None


special(__name__, Function("today()", "Today's date; the brackets are optional", "today + 90 days"))
special(__name__, Function("now()", "The local date and time; brackets are optional", "now + 2 h"))


@Function(
    "weekday(date, [type])",
    "The day's name, or with a type its number: 1 from Sunday = 1, 2 from Monday = 1, 3 from 0",
    "weekday(2024-02-29)",
    aliases="dayofweek day_of_week",
    common=True,
)
def weekday(day: Value, numbering: Value = None) -> Value:
    index = as_day(day).weekday()
    if numbering is None:
        return WEEKDAYS[index].title()
    if numbering not in (1, 2, 3):
        raise CalcError("the type is 1, 2 or 3")
    return Fraction(((index + 1) % 7 + 1, index + 1, index)[as_integer(numbering) - 1])


@Function("year(date)", "The year", "year(2024-02-29)")
def year(day: Value) -> Value:
    return Fraction(as_day(day).year)


@Function("month(date)", "The month, from 1 to 12", "month(2024-02-29)")
def month(day: Value) -> Value:
    return Fraction(as_day(day).month)


@Function("day(date)", "The day of the month", "day(2024-02-29)")
def day_of_month(day: Value) -> Value:
    return Fraction(as_day(day).day)


@Function(
    "days_between(start, end)",
    "The days from start to end, as a plain number",
    "days_between(2024-01-01, 2024-03-01)",
)
def days_between(start: Value, end: Value) -> Value:
    return quantities.convert(
        date_arithmetic.difference(as_day(end), as_day(start)), quantities.named("day")
    )


@Function(
    "months_between(start, end)",
    "The whole calendar months from start to end",
    "months_between(2024-01-15, 2024-03-14)",
)
def months_between(start: Value, end: Value) -> Fraction:
    first, last = as_day(start), as_day(end)
    if last < first:
        return -months_between(last, first)
    months = (last.year - first.year) * 12 + last.month - first.month
    return Fraction(months - (date_arithmetic.add_months(first, Fraction(months)) > last))


@Function(
    "years_between(start, end)",
    "The whole years from start to end: an age",
    "years_between(1990-06-15, 2024-06-14)",
    common=True,
)
def years_between(start: Value, end: Value) -> Value:
    return Fraction(int(months_between(start, end) / 12))


@Function(
    "edate(start, months)",
    "The same day some months later, or that month's last day",
    "edate(2024-01-31, 1)",
)
def months_later(start: Value, months: Value) -> Value:
    count = Quantity(Fraction(_count(months, "month")), quantities.named("month"))
    return date_arithmetic.shift(as_day(start), count, 1)


@Function(
    "eomonth(start, [months])",
    "The last day of the month, some months later",
    "eomonth(2024-01-15, 1)",
    common=True,
)
def month_end(start: Value, months: Value = Fraction(0)) -> Value:
    from calendar import monthrange

    day = as_day(months_later(start, months))
    return day.replace(day=monthrange(day.year, day.month)[1])


@Function(
    "networkdays(start, end, [holidays])",
    "The Mondays to Fridays, counting both ends, less a list of holidays",
    "networkdays(2024-01-01, 2024-01-31)",
    lists=True,
    common=True,
)
def working_days(start: Value, end: Value, holidays: Value = None) -> Value:
    unknown = ", and holidays are not known" if holidays is None else ""
    note(f"both ends are counted{unknown}")
    closed = _holidays(holidays)
    return itemwise(lambda a, b: Fraction(workdays.count(as_day(a), as_day(b), closed)), start, end)


@Function(
    "workday(start, days, [holidays])",
    "The date some working days later, skipping weekends and a list of holidays",
    "workday(2024-12-20, 3, [2024-12-25])",
    lists=True,
    common=True,
)
def working_day(start: Value, days: Value, holidays: Value = None) -> Value:
    if holidays is None:
        note(workdays.NO_HOLIDAYS)
    closed = _holidays(holidays)
    return itemwise(lambda a, n: workdays.later(as_day(a), _count(n, "day"), closed), start, days)


def _holidays(given: Value) -> set[date]:
    return {as_day(day) for day in items_of([] if given is None else [given], fewest=0)}


def _count(value: Value, unit: str) -> int:
    """A whole number, which may be written with its unit."""
    quantity = as_quantity(value)
    return as_integer(quantity.number if quantity.unit == quantities.named(unit) else value)


@Function(
    "epochtodate(timestamp, [unit])",
    "The time in UTC of a Unix time; unit 1 is seconds, 2 milliseconds and 3 microseconds",
    "epochtodate(1700000000)",
)
def from_unix_time(timestamp: Value, unit: Value = None) -> Value:
    count = as_quantity(timestamp)
    if unit is not None:
        if as_integer(unit) not in (1, 2, 3):
            raise CalcError("the unit is 1 for seconds, 2 for milliseconds or 3 for microseconds")
        count = Quantity(as_number(timestamp), quantities.named(_UNIX_UNITS[as_integer(unit) - 1]))
    elif not count.unit:
        count = Quantity(count.number, quantities.named(_unix_unit(abs(floor(count.number)))))
    second = quantities.named("s")
    return date_arithmetic.shift(_EPOCH, Quantity(quantities.convert(count, second), second), 1)


@Function(
    "unixtime(moment)", "The seconds since 1970 began in UTC", "unixtime(2024-03-05 10:00 UTC)"
)
def unix_time(moment: Value) -> Value:
    if not isinstance(moment, date):
        raise CalcError(f"expected a date such as 2024-02-29, not {described(moment)}")
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return quantities.convert(date_arithmetic.difference(moment, _EPOCH), quantities.named("s"))


def _unix_unit(size: Fraction) -> str:
    """Each unit is told by its size: seconds would pass the year 5000 before the next begins."""
    if 0 < size < _SERIAL_NUMBERS:
        raise CalcError(
            f"{size} could be a Unix time or a spreadsheet's day number; "
            f"write {size} s to date, or 1899-12-30 + {size} days"
        )
    symbol = _UNIX_UNITS[(size >= 10**11) + (size >= 10**14)]
    if symbol != "s":
        note(f"a Unix time this large is read in {symbol}")
    return symbol


@Function(
    "period(period, [shift], [months])",
    "The month, quarter or year that many later. With months 3 or 12, its quarter or year",
    "period(2024-02-29, -1)",
)
def period(given: Value, shift: Value = Fraction(0), months: Value = None) -> Value:
    found = _period(given, shift, months)
    return Fraction(found.start.year) if found.months == 12 else str(found)


@Function(
    "period_start(period, [shift])",
    "The first day of a month, quarter or year. A date stands for its month",
    "period_start(2024, 1)",
)
def period_start(given: Value, shift: Value = Fraction(0)) -> Value:
    return _period(given, shift).start


@Function("period_end(period, [shift])", "Its last day", "period_end(2024-03-15, -1)")
def period_end(given: Value, shift: Value = Fraction(0)) -> Value:
    return _period(given, shift).end


def _period(given: Value, shift: Value, months: Value = None) -> "CalendarPeriod":
    from llmcalc.core.periods import PERIOD_NAMES, CalendarPeriod

    is_day = isinstance(given, date)
    found = CalendarPeriod.around(as_day(given), 1) if is_day else CalendarPeriod.read(str(given))
    if found is None:
        raise CalcError('expected a period: a date, a year, or text such as "2026-03" or "2026-Q1"')
    length = found.months if months is None else as_integer(months)
    if length not in PERIOD_NAMES:
        raise CalcError("a period has 1, 3 or 12 months")
    found = CalendarPeriod.around(found.start, length).shifted(as_integer(shift))
    if not 1000 <= found.first_month // 12 < 9000:
        raise CalcError("a period must lie between the years 1000 and 8999")
    return found
