"""Dates and times of day.

Each is read as a string that matches only itself: "2026-03-03", "--03-03" for a day with no
year, "2026-03" for a month, "17:00" for a time.
"""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.core.months import FOREIGN_MONTH_NUMBERS, MONTH_NUMBERS, WEEKDAY_SPELLINGS, WEEKDAYS
from llmcalc.figures.mention import Mention, Reading

# In lower case, "may" and "mar" are more often verbs.
_PLAIN_MONTHS = "|".join(name for name in MONTH_NUMBERS if name not in ("may", "mar"))
_MONTH = (
    rf"(?P<month>(?i:{_PLAIN_MONTHS})|May|MAY|Mar|MAR"
    r"|may(?=,? \d{4}| \d\d?(?:st|nd|rd|th|,? \d{4})))\b"
)
_FOREIGN_MONTH = rf"(?P<month>(?i:{'|'.join(FOREIGN_MONTH_NUMBERS)}))\b"
_MONTH_NUMBERS = MONTH_NUMBERS | FOREIGN_MONTH_NUMBERS
_DAY = r"(?P<day>[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12]\d{3})"
_START = rf"(?<![\w{CURRENCY_SIGNS}/])(?<!\d[.,:])"
_END = r"(?![\d%]|[.,:/]\d)"
_DAY_NAME = rf"({'|'.join(map(str.title, WEEKDAY_SPELLINGS))})\b"
_WEEKDAY_BEFORE = re.compile(rf"\b{_DAY_NAME}\.?,? \(?(?:the )?\Z")
_WEEKDAY_AFTER = re.compile(
    rf"(?:,? (?:which )?(?:is|was|will be|(?:falls|fell|lands|will fall) on)(?: on)?(?: a)? "
    rf"| \((?:a )?|, a ){_DAY_NAME}"
)
_DATES = [  # compiled only when a text may hold a date, since compiling is slow
    f"{_START}{pattern}{_END}"
    for pattern in (
        r"(?P<year>\d{4})([-/])(?P<month>1[0-2]|0?[1-9])\2(?P<day>[12]\d|3[01]|0?[1-9])",
        rf"{_DAY}(?:\.|er|º)? (?:de )?{_FOREIGN_MONTH}(?: de)? {_YEAR}",
        rf"{_DAY}(?: of |[ -]){_MONTH}(?:\.?,? |-){_YEAR}",
        rf"{_MONTH}\.? (?:the )?{_DAY},? {_YEAR}",
        rf"{_MONTH}\.?(?:,| of)? {_YEAR}",
        rf"{_MONTH} ['’](?P<year>\d\d)",
        r"(?P<month>0[1-9])/(?P<year>(?:19|20)\d\d)",
        rf"{_MONTH}\.? (?:the )?{_DAY}\b",
        rf"{_DAY} (?:of )?{_MONTH}",
        rf"{_DAY}(?:\.|er|º)? (?:de )?{_FOREIGN_MONTH}",
        r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])(?!-\d)",
    )
]
_NUMERIC_DATE = re.compile(rf"{_START}(\d\d?)([-/.])(\d\d?)\2((?:19|20)\d\d){_END}", re.ASCII)
_EAST_ASIAN_DATE = re.compile(
    r"(?:(?P<year>\d{4}) ?[年년] ?)?(?P<month>1[0-2]|0?[1-9]) ?[月월] ?(?P<day>[0-3]?\d) ?[日일]"
)
_TIME = re.compile(
    rf"(?<![^\WT])(?<![{CURRENCY_SIGNS}])(?<!\d[.,:])"
    r"(2[0-3]|[01]?\d)(?=[: apAP])(?::([0-5]\d)(?::([0-5]\d))?)?"
    r"(?: ?([apAP])(?:[mM]\b|\.[mM]\.))?(?!\d|[.,:]\d)",
    re.ASCII,
)
# The 2 of "2–3 PM" takes its half of the day from the end of the range, or is just before noon.
_FIRST_HOUR = re.compile(
    r"(?<![\w.,:])(1[0-2]|[1-9])(?= ?(?:[-–]|to|and) ?(\d\d?) ?([apAP])\.?[mM]\b)"
)
_MAY_HOLD_HOURS = re.compile(r"\d ?[apAP]\.?[mM]\b")
_MAY_HOLD_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d|\d{4}-\d\d|0\d/\d{4}")
_MAY_NAME_MONTH = re.compile(rf"\b(?:{'|'.join(sorted({name[:3] for name in _MONTH_NUMBERS}))})")
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)")


def dates_in(text: str) -> Iterator[Mention]:
    """Dates, then times. Where two overlap, the one that comes first is the better reading."""
    if not text.isascii():
        yield from map(_date, _EAST_ASIAN_DATE.finditer(text))
    names_month = _MAY_NAME_MONTH.search(text.lower())
    if names_month or _MAY_HOLD_DATE.search(text):
        for pattern in _DATES:
            if names_month or not (_MONTH in pattern or _FOREIGN_MONTH in pattern):
                yield from map(_date, re.finditer(pattern, text, re.ASCII))
        for match in _NUMERIC_DATE.finditer(text):
            first, second, year = int(match[1]), int(match[3]), match[4]
            orders = ((first, second), (second, first))
            days = [f"{year}-{m:02}-{d:02}" for m, d in orders if 1 <= m <= 12 and 1 <= d <= 31]
            if days:
                yield Mention(match[0], *match.span(), tuple(map(Reading, days)))
    yield from (_time(match) for match in _TIME.finditer(text) if match[2] or match[4])
    if _MAY_HOLD_HOURS.search(text):
        yield from map(_first_hour, _FIRST_HOUR.finditer(text))


def implied_by(day: str) -> list[Reading]:
    """The shorter forms of a date: its year, its month, and its day without the year."""
    if match := _ISO.fullmatch(day):
        year, month, day_of_month = match.groups()
        return [
            Reading(f"--{month}-{day_of_month}"),
            Reading(f"{year}-{month}"),
            Reading(Decimal(year)),
        ]
    return [Reading(Decimal(day[:4]))] if re.fullmatch(r"\d{4}-\d\d", day) else []


def is_day(text: str) -> bool:
    """Whether it is a whole date, as a `Reading` spells one."""
    return bool(_ISO.fullmatch(text))


def is_time_of_day(text: str) -> bool:
    """Whether it is a time with am or pm, and so no ratio or duration."""
    return bool((match := _TIME.fullmatch(text)) and match[4])


def wrong_weekday(text: str, mention: Mention, iso_date: str) -> str:
    """Why the weekday written with a date is wrong; empty if it is right or there is none."""
    named = _WEEKDAY_BEFORE.search(text, max(0, mention.start - 20), mention.start)
    if not (named := named or _WEEKDAY_AFTER.match(text, mention.end)):
        return ""
    try:
        day = date.fromisoformat(iso_date)
    except ValueError:
        return ""
    weekday = WEEKDAYS[day.weekday()].title()
    return "" if weekday.startswith(named[1][:3]) else f"that day is a {weekday}"


def _date(match: re.Match[str]) -> Mention:
    fields = match.groupdict()
    name = fields["month"].lower()
    month = int(name) if name.isdigit() else _MONTH_NUMBERS[name]
    year = fields.get("year") or "-"
    if len(year) == 2:
        year = f"20{year}"
    key = f"{year}-{month:02}"
    if "day" in fields:
        key += f"-{int(fields['day']):02}"
    # In "March 30 units were sold", the 30 is no day.
    loose = "year" not in fields and not re.search(r"\d[a-z]", match[0])
    parts = (_part(match, "day"),) if "day" in fields else ()
    return Mention(
        match[0], *match.span(), (Reading(key),), parts, "ambiguous" if loose else "single"
    )


def _time(match: re.Match[str]) -> Mention:
    hour, half_of_day = int(match[1]), (match[4] or "").lower()
    rest = f":{match[2] or '00'}" + ("" if match[3] in (None, "00") else f":{match[3]}")
    if half_of_day:
        hours = [hour % 12 + (12 if half_of_day == "p" else 0)]
    else:
        hours = [hour, hour + 12] if 0 < hour < 12 and match[1][0] != "0" else [hour]
    readings = tuple(Reading(f"{h:02}{rest}") for h in hours)
    parts = tuple(_part(match, n) for n in (1, 2, 3) if match[n] not in (None, "00"))
    return Mention(match[0], *match.span(), readings, parts, "ambiguous")


def _first_hour(match: re.Match[str]) -> Mention:
    first, last = int(match[1]) % 12, int(match[2]) % 12
    is_afternoon = (match[3].lower() == "p") == (first <= last)
    reading = Reading(f"{first + 12 if is_afternoon else first:02}:00")
    return Mention(match[0], *match.span(), (reading,), (_part(match, 1),), "ambiguous")


def _part(match: re.Match[str], group: int | str) -> Mention:
    return Mention(match[group], *match.span(group), (Reading(Decimal(match[group])),))
