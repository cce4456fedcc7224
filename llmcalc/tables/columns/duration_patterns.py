"""The ways in which people write a duration. The patterns suit both Python and DuckDB."""

import re

# The seconds in each unit, by its spellings.
UNITS = {"days?|d": 86400, "hours?|hrs?|h": 3600, "minutes?|mins?|m": 60, "seconds?|secs?|s": 1}
CLOCK_TIME = r"\d{1,6}:[0-5]\d(?::[0-5]\d)?(?:\.\d{1,9})?"

_AMOUNT = r"\d{1,9}(?:\.\d{1,6})? ?"
_DAYS, _HOURS, _MINUTES, _SECONDS = (f"(?:{_AMOUNT}(?:{unit}),? ?)" for unit in UNITS)
_IN_WORDS = (
    f"{_DAYS}T?{_HOURS}?{_MINUTES}?{_SECONDS}?|{_HOURS}{_MINUTES}?{_SECONDS}?"
    f"|{_MINUTES}{_SECONDS}?|{_SECONDS}"
)
# ISO 8601 has P1DT2H and PT30M. Its P1M is a month, which has no fixed length.
_ISO = rf"P(?:\d+D)?T(?:{_HOURS}{_MINUTES}?{_SECONDS}?|{_MINUTES}{_SECONDS}?|{_SECONDS})"
DURATION = f"(?i)-?(?:{CLOCK_TIME}|{_IN_WORDS}|{_ISO})|{_DAYS}{CLOCK_TIME}"


def is_duration(text: str) -> bool:
    return bool(re.fullmatch(DURATION, text, re.A))


def is_clock_time(text: str) -> bool:
    return bool(re.fullmatch(f"-?{CLOCK_TIME}", text, re.A))
