"""The years, quarters, months and days that a text names, in whatever spelling."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

from llmcalc.core.months import MONTH_NUMBERS, WEEKDAY_SPELLINGS, WEEKDAYS
from llmcalc.figures.mention import Mention

Key = tuple[str, str]  # a field and its value: ("month", "3")

_DATE = re.compile(r"(\d{4}|-)-(\d\d)(?:-(\d\d))?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_ORDINALS = ("first", "second", "third", "fourth")
_NAMED = re.compile(
    rf"""\b(?: (?P<month>{"|".join(map(str.title, MONTH_NUMBERS))})
      | (?P<weekday>{"|".join(map(str.title, WEEKDAY_SPELLINGS))})s?
      | (?:\d{{4}})?Q(?P<quarter>[1-4]) | (?P<nth>(?i:{"|".join(_ORDINALS)}))\ quarter
      | (?<=the\ )(?P<day>[0-3]?\d)(?:st|nd|rd|th)(?!\ (?:perc|high|low|larg|best|place))
      | FY\ ?(?P<year>(?:20)?\d\d)
    )\b""",
    re.VERBOSE,
)


def is_year(mention: Mention) -> bool:
    return bool(_YEAR.fullmatch(mention.text))


def is_amount(mention: Mention) -> bool:
    """Whether it is a number, and no date, time or year."""
    return not isinstance(mention.value, str) and not is_year(mention)


def periods_in(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, int, set[Key]]]:
    """Where each period stands, and its fields. `mentions` are the figures of `text`."""
    for mention in mentions:
        if is_year(mention):
            yield mention.start, mention.end, {("year", mention.text)}
        elif keys := {key for r in mention.readings for key in fields_of(r.value)}:
            yield mention.start, mention.end, keys
    for match in _NAMED.finditer(text):
        yield *match.span(), {_key(match)}


def fields_of(value: object) -> Iterator[Key]:
    """Of a date as a `Reading` spells it, or as a cell begins."""
    if isinstance(value, Decimal) or not (match := _DATE.match(str(value))):
        return
    year, month, day = match.groups()
    yield "month", str(int(month))
    if year != "-":
        yield "year", year
    if day:
        yield "day", str(int(day))
        with suppress(ValueError):
            yield "weekday", WEEKDAYS[date.fromisoformat(match[0]).weekday()][:3]


def _key(match: re.Match[str]) -> Key:
    if match["month"]:
        return "month", str(MONTH_NUMBERS[match["month"].lower()])
    if match["weekday"]:
        return "weekday", match["weekday"][:3].lower()
    if match["day"]:
        return "day", str(int(match["day"]))
    if match["year"]:
        return "year", f"20{match['year'][-2:]}"
    return "quarter", match["quarter"] or str(_ORDINALS.index(match["nth"].lower()) + 1)
