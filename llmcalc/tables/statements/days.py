"""Reads a statement's dates, which may lack a year and need not say if the day comes first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import pairwise

from llmcalc.core.months import FOREIGN_MONTH_NUMBERS, MONTH_NUMBERS, WEEKDAY_SPELLINGS
from llmcalc.tables.model import Remark
from llmcalc.tables.statements.model import Statement

ORDERS = {"dmy": "day first", "mdy": "month first"}
_MONTHS = MONTH_NUMBERS | FOREIGN_MONTH_NUMBERS | {"mrz": 3, "mrt": 3}
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<a>\d\d?)(?:st|nd|rd|th|er)?"
_LONG_YEAR = r"(?:19|20)\d\d"
_FORMS = [
    re.compile(rf"(?:(?:{'|'.join(WEEKDAY_SPELLINGS)})[.,]? )?{form}(?![\w/]|[.,:]\d)", re.I)
    for form in (
        rf"(?P<year>{_LONG_YEAR})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<a>\d\d?)日?",
        rf"(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)(?:(?P=mark)|') ?(?P<year>{_LONG_YEAR}|\d\d)",
        r"(?P<a>\d\d?)(?P<mark>/) ?(?P<b>\d\d?)' ?(?P<year>\d)",
        rf"{_DAY}\.?[-/ ]?(?:de )?{_NAME}(?:,? ?(?:de )?|[-/])(?P<year>{_LONG_YEAR})",
        rf"{_DAY}\.?[-/ ]?{_NAME}[-/ ]?'?(?P<year>\d\d)(?! [^\W\d_]{{3}}\.?(?: |$))",
        rf"{_NAME} ?{_DAY},? ?(?P<year>{_LONG_YEAR})",
        rf"{_DAY}\.?[-/ ]?(?:de )?{_NAME}",
        rf"{_NAME}[- ]?{_DAY}",
        r"(?P<a>\d\d?)(?P<mark>[-/])(?P<b>\d\d?)",
        r"(?P<a>\d\d)(?P<mark>\.)(?P<b>\d\d)\.?",
    )
]
_MONTH_OF_YEAR = re.compile(rf"{_NAME},? ({_LONG_YEAR})\b")
_ONE_MONTH = timedelta(35)


@dataclass(frozen=True)
class WrittenDay:
    text: str
    year: int | None
    by_order: dict[str, tuple[int, int]]  # the month and the day, in each order that is possible


def day_at(text: str, start: int = 0) -> WrittenDay | None:
    for form in _FORMS:
        if (match := form.match(text, start)) and (found := _written(match)):
            return found
    return None


def days_in(text: str) -> Iterator[WrittenDay]:
    """The dates with a year in a line of text. A month's name and a year stand for its middle."""
    end = 0
    for word in re.finditer(r"(?<![\w.,/])\w", text) if re.search(r"\d\d", text) else ():
        if word.start() < end:
            continue
        month = _MONTH_OF_YEAR.match(text, word.start())
        if (found := day_at(text, word.start())) and found.year:
            end = word.start() + len(found.text)
            yield found
        elif month and (number := _month(month[1])):
            yield WrittenDay(month[0], int(month[2]), dict.fromkeys(ORDERS, (number, 15)))


def read_days(
    written: list[WrittenDay | None], order: str, around: list[WrittenDay] | None = None
) -> dict[str, list[date | None]]:
    """The days for each order that fits. `around` are a printed statement's other dates."""
    known = [day for day in written if day]
    orders = [o for o in ORDERS if order in ("auto", o) and all(o in d.by_order for d in known)]
    if order != "auto" and not orders and all(not re.match(r"\d+\D\d", d.text) for d in known):
        orders = list(ORDERS)
    shown = [o for o in orders if all(o in day.by_order for day in around or [])]
    readings = {o: _with_years(written, o, around or []) for o in shown or orders}
    if around is not None and len(readings) > 1:
        # A printed statement is for a month or so, and the wrong order scatters its days.
        brief = {o: days for o, days in readings.items() if _span(days) <= _ONE_MONTH}
        return brief or readings
    return readings


def settle_days(statements: list[Statement]) -> list[Remark]:
    """Fill in the days. Statements that fit either order go by those that fit only one."""
    shown = {next(iter(s.days_by_order)) for s in statements if len(s.days_by_order) == 1}
    for statement in statements:
        readings = statement.days_by_order
        if len(readings) > 1 and readings["dmy"] != readings["mdy"]:
            readings = {order: readings[order] for order in shown} if len(shown) == 1 else {}
        for movement, day in zip(
            statement.movements, next(iter(readings.values()), []), strict=False
        ):
            movement.day = day
    unread = [m.written_day for s in statements for m in s.movements if m.written_day and not m.day]
    if not unread:
        return [Remark(f"dates read {ORDERS[o]}", column="date") for o in shown if len(shown) == 1]
    if any(any(days) for s in statements for days in s.days_by_order.values()):
        cause = "either the day or the month may come first; --date-order dmy or mdy settles it"
    else:
        cause = "they have no year, or are not all real dates"
    return [Remark(f"dates kept as text: {cause}", (unread[0],), "date", warning=True)]


@cache
def _month(name: str) -> int | None:
    numbers = {number for full, number in _MONTHS.items() if full.startswith(name.lower())}
    return numbers.pop() if len(numbers) == 1 else None


def _written(match: re.Match[str]) -> WrittenDay | None:
    parts = match.groupdict()
    first = int(parts["a"])
    if "b" in parts:
        by_order = {"dmy": (int(parts["b"]), first), "mdy": (first, int(parts["b"]))}
        if parts["mark"] == ".":  # nobody writes the month first with dots
            del by_order["mdy"]
    else:
        month = _month(parts["name"]) if "name" in parts else int(parts["month"])
        by_order = dict.fromkeys(ORDERS, (month or 0, first))
    year = int(parts["year"]) if "year" in parts else None
    if year is not None and year < 100:
        year += 2000 if 2000 + year <= date.today().year + 1 else 1900
    by_order = {order: pair for order, pair in by_order.items() if _date(year or 2000, *pair)}
    return WrittenDay(match[0], year, by_order) if by_order else None


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _span(days: list[date | None]) -> timedelta:
    known = [day for day in days if day] or [date.min]
    return max(known) - min(known)


def _with_years(
    written: list[WrittenDay | None], order: str, around: list[WrittenDay]
) -> list[date | None]:
    """Days without a year run on from each other, in the years nearest the dates around them."""
    known = [day for day in written if day]
    places = [(date(2000, *day.by_order[order]) - date(2000, 1, 1)).days for day in known]
    steps = [later - earlier for earlier, later in pairwise(places)]
    is_rising = sum(0 < step % 366 < 183 for step in steps) >= sum(s % 366 > 183 for s in steps)
    back, on = (120, 246) if is_rising else (246, 120)
    turns = [0]
    for step in steps:
        turns.append(turns[-1] + (step < -back) - (step > on))

    def starting_in(year: int) -> list[date | None]:
        days = (
            _date(d.year or year + t, *d.by_order[order])
            for d, t in zip(known, turns, strict=False)
        )
        return [next(days) if day else None for day in written]

    if all(day.year for day in known):
        return starting_in(0)
    dated = (day for day in around + known if day.year and order in day.by_order)
    anchors = [date(day.year or 0, *day.by_order[order]) for day in dated]

    def nearness(days: list[date | None]) -> float:
        real = [day for day in days if day]
        if len(real) < len(known):
            return 0
        first, last = min(real), max(real)
        return sum(1 / (1 + max((first - a).days, (a - last).days, 0) / 30) ** 2 for a in anchors)

    years = {a.year - turn for a in anchors for turn in {-1, 1, *turns}}
    best = max(map(starting_in, sorted(years)), key=nearness, default=[])
    return best if best and nearness(best) > 0.04 else [None] * len(written)
