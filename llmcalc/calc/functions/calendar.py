"""Making dates and taking them apart."""

from datetime import date
from fractions import Fraction

from llmcalc.calc import date_arithmetic
from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.registry import Function, special
from llmcalc.calc.units import quantities
from llmcalc.calc.values import Value, as_integer, described
from llmcalc.calc.work import note
from llmcalc.core.months import WEEKDAYS


@Function(
    "date(year, [month], [day])", "A date, from its three parts or in quotes", "date(2024, 2, 29)"
)
def make_date(*parts: Value) -> Value:
    if len(parts) == 1:
        return _day(parts[0])
    try:
        year, month, day = map(as_integer, parts)
        return date(year, month, day)
    except (ValueError, OverflowError):
        raise CalcError("there is no such date; give a year, a month and a day") from None


special(__name__, Function("today()", "Today's date; the brackets are optional", "today + 90 days"))


@Function(
    "weekday(date)",
    "The name of the day",
    "weekday(2024-02-29)",
    aliases="dayofweek day_of_week",
    common=True,
)
def weekday(day: Value) -> Value:
    return WEEKDAYS[_day(day).weekday()].title()


@Function("year(date)", "The year", "year(2024-02-29)")
def year(day: Value) -> Value:
    return Fraction(_day(day).year)


@Function("month(date)", "The month, from 1 to 12", "month(2024-02-29)")
def month(day: Value) -> Value:
    return Fraction(_day(day).month)


@Function("day(date)", "The day of the month", "day(2024-02-29)")
def day_of_month(day: Value) -> Value:
    return Fraction(_day(day).day)


@Function(
    "days_between(start, end)",
    "The days from start to end, as a plain number",
    "days_between(2024-01-01, 2024-03-01)",
)
def days_between(start: Value, end: Value) -> Value:
    return quantities.convert(
        date_arithmetic.difference(_day(end), _day(start)), quantities.named("day")
    )


@Function(
    "months_between(start, end)",
    "The whole calendar months from start to end",
    "months_between(2024-01-15, 2024-03-14)",
)
def months_between(start: Value, end: Value) -> Fraction:
    first, last = _day(start), _day(end)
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
    "networkdays(start, end)",
    "The Mondays to Fridays, counting both ends",
    "networkdays(2024-01-01, 2024-01-31)",
    common=True,
)
def working_days(start: Value, end: Value) -> Fraction:
    first, last = _day(start), _day(end)
    if last < first:
        return -working_days(last, first)
    note("both ends are counted, and holidays are not known")
    weeks, rest = divmod((last - first).days + 1, 7)
    return Fraction(5 * weeks + sum((first.weekday() + n) % 7 < 5 for n in range(rest)))


def _day(value: Value) -> date:
    if not isinstance(value, date):
        raise CalcError(f"expected a date such as 2024-02-29, not {described(value)}")
    return date(value.year, value.month, value.day)
