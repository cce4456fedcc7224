"""Recognises dates and times of day in an input."""

import re
from datetime import date, datetime, time

from llmcalc.calc.errors import CalcError, excerpt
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
_OTHER_ORDER = (
    r"(?:(?:19|20)[0-9]{2}([-/.])(?P<a>0?[1-9]|1[0-2])\1(?P<b>[0-9]{1,2})"
    r"|(?P<c>[0-9]{1,2})([-/.])(?P<d>[0-9]{1,2})\5(?:19|20)[0-9]{2}"
    r"|(?<![/^])(?P<e>[0-9]{1,2})/(?P<f>[0-9]{1,2})/[0-9]{2}(?<!/60))(?![0-9./])"
)


def read(text: str, at: int, today: date) -> tuple[date | time, int] | None:
    """The date or time that starts at this index, perhaps in quotes, and where it ends."""
    if not _LIKELY.match(text, at):
        return None
    if (quote := text[at]) in "\"'":
        found = None if text[at - 1 : at].isdigit() else read(text, at + 1, today)
        return (found[0], found[1] + 1) if found and text.startswith(quote, found[1]) else None
    if clock := _match(_TIME, text, at):
        return _time(clock), clock.end()
    for pattern in _DATES:
        if (match := _match(pattern, text, at)) and (day := _date(match, today)):
            gap = _match(r"T|,?\s+(?:at\s+)?", text, match.end())
            if gap and (clock := _match(_TIME, text, gap.end())):
                return datetime.combine(day, _time(clock)), clock.end()
            return day, match.end()
    _refuse_other_orders(text, at)
    return None


def _match(pattern: str, text: str, at: int) -> re.Match[str] | None:
    return re.compile(pattern, re.IGNORECASE | re.ASCII).match(text, at)


def _date(match: re.Match[str], today: date) -> date | None:
    written, day = match["month"].lower(), int(match["day"])
    month = int(written) if written.isdigit() else MONTH_NUMBERS[written]
    year = int(match["year"] or today.year)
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


def _time(match: re.Match[str]) -> time:
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if hour > (12 if match["half"] else 23) or minute > 59 or second > 59:
        message = f"{match[0]} is not a time of day; write a duration as 1 h 45 min"
        raise CalcError(message, match.start())
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    return time(hour, minute, second)


def _refuse_other_orders(text: str, at: int) -> None:
    if match := _match(_OTHER_ORDER, text, at):
        low, high = sorted(int(part) for part in match.groupdict().values() if part)
        if 1 <= low <= 12 and high <= 31:
            raise CalcError(
                f"{match[0]} looks like a date; write a date as YYYY-MM-DD, "
                "or put spaces around the operators to calculate",
                at,
            )
