"""Which period each date typed in a query stands for, and how to write it for another period."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from llmcalc.core.months import MONTH_NUMBERS, MONTHS
from llmcalc.core.periods import MONTH, PERIOD_NAMES, QUARTER, YEAR, CalendarPeriod
from llmcalc.sheet.periods.literals import Literal, literals_in

_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T](?:00:00(?::00)?|(23:59(?::59(?:\.9+)?)?)))?")
_LOOKS_LIKE_A_DATE = re.compile(r"(19|20)\d\d([-/]\d.*|-?Q\d)|\d\d?[-/.]\d\d?[-/.]\d{4}")
_FORMATS = ("%Y-%m", "%Y/%m", "%Y%m", "%m/%Y", "%m-%Y", "%B %Y", "%b %Y", "%b-%Y")
_PART = re.compile(
    r"""(?P<unit>year|quarter|month)(?:name)?\s*\((?P<of>.+)\)
    | (?:extract|date_?part)\s*\(\s*'?(?P<unit2>year|quarter|month)'?\s*(?:from\s|,)(?P<of2>.+)\)
    | strftime\s*\((?P<of3>.+),\s*'%-?(?P<code>[ymb])'\s*\)
    | (?:\w+\.)?"?(?P<unit3>year|quarter|month)"?""",
    re.VERBOSE,
)
_LENGTHS = {name: months for months, name in PERIOD_NAMES.items()}
_ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Mention:
    """`template` is SQL with any of {text}, {start}, {end}, {next}, {year} and {number}."""

    start: int
    end: int
    period: CalendarPeriod
    template: str
    is_whole: bool = True  # the query is about all of this period, so it can be the input
    also: CalendarPeriod | None = None  # a second one, whose year is {last_year}


@dataclass(frozen=True)
class DayLimit:
    """One end of a stretch of days. `day` is the first day in it, or the first after it."""

    literal: Literal
    day: date
    is_lower: bool
    template: str  # SQL in which {} is the day that was typed
    is_day_before: bool  # that was the day before `day`
    other: date | None = None  # its other end


@dataclass
class Mentions:
    whole: list[Mention] = field(default_factory=list)
    limits: list[DayLimit] = field(default_factory=list)
    labels: list[Literal] = field(default_factory=list)  # as in 'February' AS month
    others: list[Literal] = field(default_factory=list)  # dates that cannot be made to follow
    lacks_year: bool = False


def mentions_in(sql: str, usual_year: int) -> Mentions:
    """`usual_year` is the year of a month that is typed with none."""
    found = Mentions()
    parts: dict[int, list[Literal]] = {MONTH: [], QUARTER: [], YEAR: []}
    for literal in literals_in(sql):
        months = _part_tested(literal)[0]
        if literal.is_quoted and (day := _DAY.fullmatch(literal.text)):
            _add_day(found, literal, day)
        elif literal.sign and (mention := _as_text(literal)):
            found.whole.append(mention)
        elif months and _number(literal, months):
            (parts[months] if literal.sign == "=" else found.others).append(literal)
        elif not literal.sign and literal.is_quoted and label_formats(literal.text):
            found.labels.append(literal)
        elif _LOOKS_LIKE_A_DATE.fullmatch(literal.text) or "fiscal_" in literal.tested:
            found.others.append(literal)
    _add_parts(found, parts, sql, usual_year)
    found.limits = list(_paired(found.limits))
    return found


def label_formats(text: str) -> list[str]:
    if text.lower() in MONTH_NUMBERS:
        return ["%B", "%b"]
    period = CalendarPeriod.read(text)
    return list(_FORMATS) if period and period.months == MONTH else []


def formatted(layout: str) -> str:
    return "{text}" if layout == "%Y-%m" else f"strftime({{start}}, '{layout}')"


def _as_text(literal: Literal) -> Mention | None:
    """'2026-02', 'Feb 2026', '2026-Q1', or a pattern such as '2026-02-%'."""
    text = re.sub(r"-?%$", "", literal.text)
    tail = literal.text[len(text) :]
    is_digits = re.fullmatch(r"\d{6}", text) and "%y%m" in literal.tested
    period = CalendarPeriod.read(f"{text[:4]}-{text[4:]}" if is_digits else text)
    if not (period and literal.is_quoted) or (period.months == YEAR and not tail):
        return None
    templates = [formatted(f) for f in _FORMATS if period.start.strftime(f) == text]
    templates += ["{text}"] if str(period) == text else []
    if not templates:
        return None
    template = f"({templates[0]} || '{tail}')" if tail else templates[0]
    return Mention(literal.start, literal.end, period, template, literal.sign in ("=", "<="))


def _add_day(found: Mentions, literal: Literal, typed: re.Match[str]) -> None:
    try:
        day = date.fromisoformat(typed[1])
    except ValueError:
        return
    template = f"({{}} + TIME '{typed[2]}')" if typed[2] else "{}"
    if re.match(r"strftime|substr|left\b", literal.tested):
        template = "strftime({}, '%Y-%m-%d')"
    if not 1000 < day.year < 8999:
        return
    if months := _length_meant(literal):
        period = CalendarPeriod.around(day, months)
        is_inside = day not in (period.start, period.end)
        if is_inside and not literal.sign:  # date_trunc('year', DATE '2026-02-01')
            period = CalendarPeriod.around(day, MONTH)
        if day in (period.start, period.end):
            end = "{start}" if day == period.start else "{end}"
            is_whole = literal.sign in ("", "=", "<=") or "interval" in literal.around
            mention = Mention(literal.start, literal.end, period, template.format(end), is_whole)
            found.whole.append(mention)
            return
    if literal.sign in ("", "=") or re.search(r"\? [-+]", literal.around):
        found.others.append(literal)
        return
    is_day_before = literal.sign in (">", "<=")
    edge = day + _ONE_DAY if is_day_before else day
    found.limits.append(DayLimit(literal, edge, ">" in literal.sign, template, is_day_before))


def _length_meant(literal: Literal) -> int:
    """In months, if a day stands for a period: `date_trunc('month', day) = '2026-02-01'`."""
    cut = re.search(r"date_?trunc ?\( ?'(year|quarter|month)'", literal.tested or literal.around)
    if cut:
        return _LENGTHS[cut[1]]
    added = re.search(r"\? [-+] interval '?(1|3) ?'? ?(year|quarter|month)", literal.around)
    if added and (months := int(added[1]) * _LENGTHS[added[2]]) in PERIOD_NAMES:
        return months
    is_monthly = literal.sign == "=" and re.search(r"month|period|last_day", literal.tested)
    return MONTH if is_monthly or "last_day ( ?" in literal.around else 0


def _paired(limits: list[DayLimit]) -> Iterator[DayLimit]:
    for limit in limits:
        test = (limit.literal.group, limit.literal.tested)
        same = [other for other in limits if (other.literal.group, other.literal.tested) == test]
        ends = [other.day for other in same if other.is_lower != limit.is_lower]
        yield replace(limit, other=ends[0]) if len(same) == 2 and ends else limit


def _part_tested(literal: Literal) -> tuple[int, str]:
    """The length of what `month(day)` or a column called month gives, and that day."""
    if not (found := _PART.fullmatch(literal.tested)):
        return 0, ""
    unit = found["unit"] or found["unit2"] or found["unit3"]
    months = _LENGTHS[unit] if unit else YEAR if found["code"] == "y" else MONTH
    return months, (found["of"] or found["of2"] or found["of3"] or "").strip()


def _number(literal: Literal, months: int) -> int:
    text = literal.text.lower()
    number = int(text) if text.isdecimal() else MONTH_NUMBERS.get(text, 0) * (months == MONTH)
    return number if number in (range(1900, 2200) if months == YEAR else range(1, 13)) else 0


def _as_part(literal: Literal, period: CalendarPeriod, months: int) -> Mention:
    template = "{year}" if months == YEAR else "{number}"
    if literal.is_quoted and months != QUARTER:
        layout = "%B" if literal.text.lower() in MONTHS else "%b"
        if literal.text.isdecimal():
            layout = "%Y" if months == YEAR else "%m" if literal.text[1:] else "%-m"
        template = formatted(layout)
    return Mention(literal.start, literal.end, period, template)


def _add_parts(found: Mentions, parts: dict[int, list[Literal]], sql: str, usual: int) -> None:
    """`year(day) = 2026 AND month(day) = 2` is one month, and so must stay one in January."""
    months = MONTH if parts[MONTH] else QUARTER
    years, shorter = parts[YEAR], parts[months]
    found.others += parts[QUARTER] if months == MONTH else []

    def period(year: int, part: Literal) -> CalendarPeriod:
        return CalendarPeriod(year * 12 + (_number(part, months) - 1) * months, months)

    def beside(part: Literal) -> list[Literal]:
        return [year for year in years if year.group == part.group] or years

    uses = [id(year) for part in shorter for year in beside(part)]
    if all(map(beside, shorter)) and len(uses) == len(set(uses)):
        for part in shorter:
            own = [(year, period(_number(year, YEAR), part)) for year in beside(part)]
            found.whole += [_as_part(year, one, YEAR) for year, one in own]
            found.whole.append(_as_part(part, max(one for _, one in own), months))
        for year in (year for year in years if id(year) not in uses):
            found.whole.append(_as_part(year, CalendarPeriod(_number(year, YEAR) * 12, YEAR), YEAR))
        return
    tests = {part.tested_at: _part_tested(part)[1] for part in shorter}
    is_also_shown = any(sql.lower().count(part.tested) > len(tests) for part in shorter)
    is_plain = len(years) <= 1 and all(y.sign_start and not y.is_quoted for y in years)
    if months != MONTH or not (all(tests.values()) and is_plain) or (is_also_shown and shorter[1:]):
        found.others += [*years, *shorter]
        return
    found.lacks_year = not years
    periods = [period(_number(years[0], YEAR) if years else usual, part) for part in shorter]
    found.whole += [
        Mention(s.start, s.end, p, "{text}") for s, p in zip(shorter, periods, strict=True)
    ]
    for span, day in tests.items():
        found.whole.append(Mention(*span, max(periods), f"strftime({day}, '%Y-%m')"))
    for year in years:
        assert year.sign_start
        between = "BETWEEN {year} AND {last_year}"
        found.whole.append(
            Mention(year.sign_start, year.end, min(periods), between, also=max(periods))
        )
