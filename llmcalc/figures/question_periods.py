"""The periods that a question names, each put together from its year, quarter, month and day."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from llmcalc.core.months import MONTHS, WEEKDAYS
from llmcalc.core.question import Period
from llmcalc.figures.mention import Mention
from llmcalc.figures.periods import periods_in

# People type months and quarters in lower case too. "May" and "march" are also verbs.
_IN_LOWER_CASE = re.compile(
    rf"\b(?:q[1-4]|{'|'.join(m for m in MONTHS if m not in ('may', 'march'))}"
    rf"|(?:{'|'.join(WEEKDAYS)})s?)\b"
    r"|(?:(?<=\bin )|(?<=\bfor )|(?<=\bto )|(?<=\band ))ma(?:y|rch)\b"
)
_NO_PERIOD = re.compile(r"May (?:I|we|you)\b")
_BEFORE_ITS_YEAR = re.compile(r",? (?:of |in )?")
_IN_A_LIST = re.compile(r",? (?:and|or|to|through|until|vs\.?|versus|with) |, | ?[-–] ?")
_HALF = re.compile(r"(?i)\b(?:(?P<first>first half|H1)|second half|H2) (?:of )?\Z")
_FISCAL = re.compile(r"\bFY|\b(?:fiscal|financial|tax) (?:year|quarter|q\d|\d{4})", re.I)


def periods_named(text: str, mentions: Sequence[Mention]) -> list[Period]:
    periods: list[Period] = []
    for period in sorted(_pieces(text, mentions), key=lambda p: (p.start, -p.end)):
        if not periods or periods[-1].end <= period.start:
            joined = _joined(text, periods[-1], period) if periods else None
            if joined:
                periods[-1] = joined
            else:
                periods.append(period)
    # In "March and April 2025" the year is that of both.
    for place in reversed(range(len(periods) - 1)):
        first, second = periods[place : place + 2]
        is_listed = _IN_A_LIST.fullmatch(text, first.end, second.start)
        part, later = first.month or first.quarter, second.month or second.quarter
        if is_listed and not first.year and part and later and part <= later:
            periods[place] = replace(first, year=second.year)
    periods = list(_with_halves(text, periods))
    return [replace(period, is_fiscal=bool(_FISCAL.search(text))) for period in periods]


def _with_halves(text: str, periods: list[Period]) -> Iterator[Period]:
    """Half of a year is either of its two quarters."""
    for period in periods:
        half = _HALF.search(text, 0, period.start) if not (period.month or period.quarter) else None
        if half and period.year:
            words, first = text[half.start() : period.end], 1 if half["first"] else 3
            for quarter in (first, first + 1):
                yield replace(period, text=words, start=half.start(), quarter=quarter)
        else:
            yield period


def _pieces(text: str, mentions: Sequence[Mention]) -> Iterator[Period]:
    capitalised = _IN_LOWER_CASE.sub(lambda found: found[0].title(), text)
    for start, end, keys in periods_in(capitalised, mentions):
        fields = dict(keys)
        if _NO_PERIOD.match(text, start) or fields.keys() == {"day"}:
            continue
        if len(fields) < len(keys):  # 03/04/2025 may be in either month
            fields = {"year": fields["year"]}
        numbers = {name: int(value) for name, value in fields.items() if name != "weekday"}
        if fields.keys() == {"weekday"}:
            numbers["weekday"] = [day[:3] for day in WEEKDAYS].index(fields["weekday"])
        if "quarter" in numbers and text[start : start + 4].isdigit():  # 2025Q1
            numbers["year"] = int(text[start : start + 4])
        parts = (numbers.get(name) for name in ("year", "quarter", "month", "day", "weekday"))
        yield Period(text[start:end], start, end, *parts)  # type: ignore[arg-type]


def _joined(text: str, first: Period, second: Period) -> Period | None:
    """ "Q1 2025" and "2025 Q1" are each one period."""
    if not _BEFORE_ITS_YEAR.fullmatch(text, first.end, second.start):
        return None
    for year, part in ((second, first), (first, second)):
        is_bare = year.year and not (year.month or year.quarter)
        if is_bare and not part.year and (part.month or part.quarter):
            whole = text[first.start : second.end]
            return replace(part, text=whole, start=first.start, end=second.end, year=year.year)
    return None
