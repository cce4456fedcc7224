"""Arithmetic on dates and times of day. A timestamp may have an offset from UTC."""

from datetime import UTC, date, datetime, time, timedelta
from fractions import Fraction

from llmcalc.calc import workdays
from llmcalc.calc.errors import CalcError
from llmcalc.calc.units.quantities import convert, named, symbol_of
from llmcalc.calc.units.unit_names import CLOCK_UNITS, MONTHS_IN, SECONDS_IN, WORKING_DAY
from llmcalc.calc.values import Duration, LocalTime, Quantity, Value, described
from llmcalc.calc.work import note

_ANY_DAY = date(2000, 1, 1)


def shift(moment: date | time, duration: Value, sign: int) -> date | time:
    """The moment a duration later, or with a sign of -1 earlier."""
    if not isinstance(duration, Quantity):
        raise CalcError(
            f"{described(moment)} can only be moved by a duration, such as 30 days or 1 h 45 min"
        )
    symbol = symbol_of(duration.unit)
    amount = duration.number
    if symbol == WORKING_DAY:
        return _add_working_days(moment, amount, sign)
    if symbol not in MONTHS_IN and symbol not in SECONDS_IN:
        amount, symbol = convert(duration, named("s")), "s"
    if not isinstance(amount, Fraction):
        raise CalcError("round this duration before adding it to a date")
    if symbol == "day" and type(moment) is date and amount.denominator != 1:
        raise CalcError("only whole days can be added to a date; round them, or give hours")
    try:
        if symbol in MONTHS_IN and isinstance(moment, date):
            return add_months(moment, sign * amount * MONTHS_IN[symbol])
        if symbol in MONTHS_IN:
            raise CalcError("a time of day has no date to add months or years to")
        if isinstance(moment, datetime) and moment.tzinfo and symbol in CLOCK_UNITS:
            later = _add_seconds(moment.astimezone(UTC), sign * amount * SECONDS_IN[symbol])
            assert isinstance(later, datetime)
            return later.astimezone(moment.tzinfo)  # the clocks may have changed in between
        return _add_seconds(moment, sign * amount * SECONDS_IN[symbol])
    except (OverflowError, ValueError):
        raise CalcError("the date falls outside the years 1 to 9999") from None


def difference(a: date | time, b: date | time) -> Quantity:
    """Days between dates; hours, or else minutes or seconds, where there are times."""
    if isinstance(a, time) != isinstance(b, time):
        raise CalcError("a date and a time of day cannot be compared; give both a date")
    if any(getattr(one, "tzinfo", None) for one in (a, b)):
        a, b = (one.astimezone() if isinstance(one, LocalTime) else one for one in (a, b))
    seconds = Fraction((_moment(a) - _moment(b)) // timedelta(microseconds=1), 10**6)
    if type(a) is date and type(b) is date:
        return Quantity(seconds / SECONDS_IN["day"], named("day"))
    symbol = "h" if seconds % 180 == 0 else "min" if seconds % 60 == 0 else "s"
    if isinstance(a, datetime) and isinstance(b, datetime) and bool(a.tzinfo) != bool(b.tzinfo):
        note("the time with no offset is taken to be UTC")
    in_parts = symbol != "h" and abs(seconds) > SECONDS_IN["day"]
    return Duration(seconds / SECONDS_IN[symbol], named(symbol), in_parts=in_parts)


def in_parts(duration: Duration) -> list[Value]:
    """Its size in hours, minutes and seconds, and in days if it is long. Zeros are left out."""
    if not isinstance(duration.number, Fraction):
        return []
    rest = abs(duration.number) * SECONDS_IN[symbol_of(duration.unit)]
    # A total of hours worked stays in hours.
    symbols = ("h", "min") if symbol_of(duration.unit) == "h" else ("day", "h", "min")
    parts: list[Value] = []
    for symbol in symbols:
        whole, rest = divmod(rest, SECONDS_IN[symbol])
        if whole:
            parts.append(Quantity(Fraction(whole), named(symbol)))
    return [*parts, Quantity(rest, named("s"))] if rest else parts


def _add_working_days(start: date | time, days: Value, sign: int) -> date:
    if not (isinstance(start, date) and isinstance(days, Fraction) and days.denominator == 1):
        raise CalcError("only whole working days can be added, and only to a date")
    note(workdays.NO_HOLIDAYS)
    end = workdays.later(start, sign * int(days))
    return start.replace(end.year, end.month, end.day)


def iso_text(moment: date | time) -> str:
    if isinstance(moment, datetime | time):
        return moment.isoformat(
            timespec="auto" if moment.second or moment.microsecond else "minutes"
        )
    return moment.isoformat()


def _moment(value: date | time) -> datetime:
    if isinstance(value, datetime):
        return (value - (value.utcoffset() or timedelta())).replace(tzinfo=None)
    if isinstance(value, date):
        return datetime.combine(value, time())
    return datetime.combine(_ANY_DAY, value)


def add_months(start: date, months: Fraction) -> date:
    from calendar import monthrange

    if months.denominator != 1:
        raise CalcError("only whole months can be added to a date; give the rest in days")
    year, month = divmod(start.year * 12 + start.month - 1 + int(months), 12)
    first = start.replace(year=year, month=month + 1, day=1)
    return first.replace(day=min(start.day, monthrange(year, month + 1)[1]))


def _add_seconds(start: date | time, seconds: Fraction) -> date | time:
    microseconds = seconds * 10**6
    if microseconds.denominator != 1:
        raise CalcError("round this duration to whole seconds before adding it")
    step = timedelta(microseconds=int(microseconds))
    if isinstance(start, time):
        end = _moment(start) + step
        if days := (end.date() - _ANY_DAY).days:
            note(f"{abs(days)} day{'s' * (abs(days) != 1)} {'later' if days > 0 else 'earlier'}")
        return end.time()
    if isinstance(start, datetime) or seconds % SECONDS_IN["day"] == 0:
        return start + step
    return _moment(start) + step
