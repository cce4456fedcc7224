"""Recognises dates and times of day in an input."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from fractions import Fraction

from llmcalc.calc.errors import CalcError, excerpt
from llmcalc.calc.values import Clock, Duration, clock_duration
from llmcalc.calc.work import note
from llmcalc.core.months import MONTH_NUMBERS

# Most inputs hold no date, so only this pattern is compiled in advance.
_LIKELY = re.compile(
    r"""["']?(?:[0-9]+(?:[-/.][0-9]+[-/.][0-9]|:|\s*[a-zA-Z])|[a-zA-Z]+\.?\s+\d)"""
)
_MONTH = rf"(?P<month>{'|'.join(MONTH_NUMBERS)})\b\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,?\s+(?P<year>[0-9]{4})\b)?"
_ISO = r"(?P<year>[0-9]{4})-(?P<month>[0-9]{2})-(?P<day>[0-9]{2})(?![0-9]|[.,][0-9]{3}\b|\.[0-9])"
_DATES = (_ISO, rf"{_MONTH}\s+{_DAY}{_YEAR}", rf"{_DAY}\s+(?:of\s+)?{_MONTH}{_YEAR}")
_TIME = (
    r"(?P<hour>[0-9]{1,2})(?=:|\s?[ap]m\b)(?::(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}))?)?"
    r"(?:\s?(?P<half>[ap])m)?(?![0-9a-z:.])"
)
_STAMP = (  # the time in a timestamp
    r"(?P<hour>[0-9]{2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2})(?:\.(?P<part>[0-9]{1,6}))?)?"
    r"(?P<offset>Z|[-+](?:0[0-9]|1[0-4]):?[0-5][0-9])?(?![0-9a-z:.]|\s?[ap]m\b)"
)
_CLOCK = r"([0-9]{1,5}):([0-5][0-9])(?::([0-5][0-9]))?(\.[0-9]{1,9})?(?![0-9:.]|\s?[ap]m\b)"
_OTHER_ORDER = (
    r"(?:(?P<first>(?:19|20)[0-9]{2})([-/.])(?P<a>0?[1-9]|1[0-2])\2(?P<b>[0-9]{1,2})"
    r"|(?P<c>[0-9]{1,2})([-/.])(?P<d>[0-9]{1,2})\6(?P<last>(?:19|20)[0-9]{2})"
    r"|(?<![/^])(?P<e>[0-9]{1,2})/(?P<f>[0-9]{1,2})/[0-9]{2}(?<!/60))(?![0-9./])"
)
# After one of these words, a day with no year is the next such day, or the last.
DIRECTIONS = {"until": 1, "till": 1, "til": 1, "next": 1, "since": -1, "last": -1}


def read(
    text: str, at: int, today: date, direction: int = 0
) -> tuple[date | time | Duration, int] | None:
    """The date or time that starts at this index, perhaps in quotes, and where it ends."""
    if not _LIKELY.match(text, at):
        return None
    if (quote := text[at]) in "\"'":
        found = None if text[at - 1 : at].isdigit() else read(text, at + 1, today)
        return (found[0], found[1] + 1) if found and text.startswith(quote, found[1]) else None
    if (clock := _match(_TIME, text, at)) and _zone_after(text, clock.end()):
        note(f"{clock[0]} is taken to be on {today}")
        return _in_zone(datetime.combine(today, _time(clock)), text, clock.end())
    if clock := _match(_CLOCK, text, at):
        hours, minutes, seconds = map(int, clock.groups("0")[:3])
        if hours < 24 and not clock[4]:
            return Clock(hours, minutes, seconds), clock.end()
        return clock_duration(hours, minutes, seconds + Fraction(clock[4] or 0)), clock.end()
    if clock := _match(_TIME, text, at):
        return _time(clock), clock.end()
    for pattern in _DATES:
        if (match := _match(pattern, text, at)) and (day := _date(match, today, direction)):
            return _with_time(day, text, match.end())
    if (match := _match(_OTHER_ORDER, text, at)) and (day := _in_other_order(match)):
        return _with_time(day, text, match.end())
    return None


def year_of(month: int, day: int, today: date, direction: int) -> int:
    """The year of a day that is given without one."""
    here, there = (today.month, today.day), (month, day)
    return today.year + (direction > 0 and there < here) - (direction < 0 and there > here)


def _match(pattern: str, text: str, at: int) -> re.Match[str] | None:
    return re.compile(pattern, re.IGNORECASE | re.ASCII).match(text, at)


def _date(match: re.Match[str], today: date, direction: int) -> date | None:
    written, day = match["month"].lower(), int(match["day"])
    month = int(written) if written.isdigit() else MONTH_NUMBERS[written]
    year = int(match["year"] or year_of(month, day, today, direction))
    if not match["year"]:
        note(f"{excerpt(match[0])} is taken to be in {year}")
    try:
        return date(year, month, day)
    except ValueError:
        padded = "-0" in match[0]
        if written.isdigit() and not padded and not (1900 <= year < 2100 and max(month, day) < 33):
            return None  # 5000-40-25 is plainly a subtraction
        fix = "; to subtract, put spaces around each minus" if written.isdigit() else ""
        raise CalcError(f"there is no date {excerpt(match[0])}{fix}", match.start()) from None


def _with_time(day: date, text: str, end: int) -> tuple[date, int]:
    if not (gap := _match(r"T|,?\s+(?:at\s+)?", text, end)):
        return day, end
    if stamp := _match(_STAMP, text, gap.end()):
        offset = (stamp["offset"] or "").replace(":", "")
        zone = timezone(_offset(offset)) if offset else None
        if offset[1:].isdigit():
            if gap[0] != "T" and not stamp["second"]:
                raise CalcError(
                    f"{stamp['offset']} could be an offset from UTC or a duration; put T before "
                    "the time for an offset, or spaces around the sign for a duration",
                    stamp.start("offset"),
                )
            note(f"{stamp['offset']} is read as an offset from UTC")
        clock = _time(stamp).replace(microsecond=int((stamp["part"] or "").ljust(6, "0")))
        return _in_zone(datetime.combine(day, clock, zone), text, stamp.end())
    if stamp := _match(_TIME, text, gap.end()):
        return _in_zone(datetime.combine(day, _time(stamp)), text, stamp.end())
    return day, end


def _zone_after(text: str, end: int) -> tuple[str, int] | None:
    if not _match(" [a-z]{2}", text, end):
        return None
    from llmcalc.calc import time_zones

    return time_zones.read(text, end + 1)


def _in_zone(moment: datetime, text: str, end: int) -> tuple[datetime, int]:
    if moment.tzinfo or not (zone := _zone_after(text, end)):
        return moment, end
    from llmcalc.calc import time_zones

    return time_zones.placed(moment, zone[0]), zone[1]


def _offset(text: str) -> timedelta:
    if not text[1:].isdigit():
        return timedelta()
    return timedelta(hours=int(text[:3]), minutes=int(text[0] + text[3:]))


def _time(match: re.Match[str]) -> time:
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    half = match.groupdict().get("half")
    if hour > (12 if half else 23) or minute > 59 or second > 59:
        message = f"{match[0]} is not a time of day; write a duration as 1 h 45 min"
        raise CalcError(message, match.start())
    if half:
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    return time(hour, minute, second)


def _in_other_order(match: re.Match[str]) -> date | None:
    """A date such as 12/25/2024, if it has one reading."""
    a, b = (int(match[part]) for part in "abcdef" if match[part])
    if not (1 <= min(a, b) <= 12 and max(a, b) <= 31):
        return None
    year = int(match["first"] or match["last"] or 0)
    readings = set()
    orders = [(a, b)] if match["first"] else [(a, b), (b, a)]
    for month, day in orders:
        with suppress(ValueError):
            readings.add(date(year, month, day))
    if len(readings) == 1:
        note(f"{match[0]} is read as the date {min(readings)}")
        return min(readings)
    spelled = " or ".join(map(str, sorted(readings))) or "a date as YYYY-MM-DD"
    raise CalcError(
        f"{match[0]} looks like a date; write {spelled}, "
        "or put spaces around the operators to calculate",
        match.start(),
    )
