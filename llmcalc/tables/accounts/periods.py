"""Question to working: the query takes the days that the question names, and no others.

Tests of dates are compared by effect, so any way to write a period passes. They are tried on a
calendar first, and on the table's own days only if they differ there.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from llmcalc.core.doubts import Doubt
from llmcalc.core.months import MONTHS, WEEKDAYS
from llmcalc.core.question import Cue, Period, Question
from llmcalc.tables.accounts.bounds import forms
from llmcalc.tables.accounts.tally import Tally
from llmcalc.tables.accounts.values import other_sense
from llmcalc.tables.accounts.wording import is_date
from llmcalc.tables.named import stems
from llmcalc.tables.query.conditions import Condition, number_of
from llmcalc.tables.query.expressions import (
    Case,
    Column,
    Expression,
    Stored,
    Subquery,
    columns,
    conjuncts,
    find,
    walk,
)
from llmcalc.tables.query.writing import all_of

Days = set[date]

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d")
_DAY = re.compile(r"\d{4}-\d\d-(\d\d)")
_ABOUT_TIME = {"year", "yr", "quarter", "month", "day", "weekday", "date", "period", "season"}
_ADVERBS = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter"}
_A_LITTLE = 3  # days; a range that is off by no more has a wrong end


@dataclass(frozen=True)
class _Mismatch:
    stored: Stored
    left_out: Days
    taken_in: Days
    is_filtered: bool


def named_periods(tally: Tally) -> Iterator[Doubt]:
    question = tally.asked
    dated = [stored for stored in tally.stored if is_date(stored.info)]
    tested = [stored for stored in dated if any(c.stored == stored for c in tally.conditions)]
    on_dates = [c for c in tally.conditions if c.stored in dated]
    if question.periods or Cue.RELATIVE_TIME in question.cues:
        tally.explained.update(on_dates)
    periods = [period for period in question.periods if not _is_typed(tally, period, on_dates)]
    found = [_mismatches(tally, stored, periods) for stored in tested or dated if periods]
    for period in question.periods:
        if period not in periods:
            tests = [c for c in tally.conditions if c not in on_dates and _names(c, period)]
            if not period.bound:
                tally.cover(period, tests)
                yield from other_sense(tally, period, tests)
            tally.explained.update(tests)
        elif found and not all(period in each for each in found):
            tally.cover(period)
        elif found:
            yield _doubt(tally, period, found[0][period])
        elif _ABOUT_TIME & tally.headings and not _is_judged_otherwise(tally, period):
            text = f"The question names {period.text}, but the query does not filter on it."
            advice = "If the answer is only about that time, add a filter."
            yield tally.missing(period, text, advice)


def times_from_today(tally: Tally) -> Iterator[Doubt]:
    """Which days "last month" means cannot be judged, but some must be chosen, and as many."""
    timed = [s for s in tally.stored if is_date(s.info) or _ABOUT_TIME & set(stems(s.info.name))]
    intervals = [call for call in tally.calls if call.name.startswith("to_")]
    for time in tally.asked.times:
        lengths = [amount for amount in tally.asked.amounts if amount.overlaps(time)]
        typed = {abs(n) for call in intervals for part in walk(call) if (n := number_of(part))}
        if timed and not set(timed) & set(tally.read) and not tally.asked.periods:
            text = f'The question says "{time.text}", but the query takes every date.'
            yield tally.missing(time, text, "If the answer is only about that time, add a filter.")
        elif (
            lengths and typed and not any(abs(a - b) <= 1 for a in forms(lengths[0]) for b in typed)
        ):
            text = f'The question says "{time.text}", but the query counts back another length.'
            yield tally.missing(time, text, "Use that length.", "other_period")


def mean_per_period(tally: Tally) -> Iterator[Doubt]:
    """The "average monthly spending" is a mean of months, and not of the rows in them."""
    query, dated = tally.subject.query, [stored for stored in tally.stored if is_date(stored.info)]
    is_plain = len(tally.queries) == 1 and {call.name for call in query.measures()} == {"avg"}
    for measure in (m for m in tally.asked.measures if m.kind == "mean" and m.of):
        unit = _ADVERBS.get(measure.of[0])
        if not (unit and dated and is_plain and len(query.sources) == 1) or query.groups:
            continue
        periods = f"count(DISTINCT date_trunc('{unit}', {dated[0].sql}))"
        is_named = not tally.read_words.isdisjoint({unit, measure.of[0]})
        if not is_named and tally.subject.in_some_group(query, f"count(*) > {periods}"):
            text = f"The question asks for a mean of {unit}s, but the query takes one of rows."
            advice = f"Add up each {unit} first."
            yield tally.missing(measure, text, advice, "other_average")


def _spellings(period: Period) -> list[set[str]]:
    """For each of its fields, how a cell that is no date may begin."""
    found = [{str(period.year)}] if period.year else []
    if period.month:
        found.append({MONTHS[period.month - 1][:3], str(period.month), f"{period.month:02}"})
    if period.quarter:
        found.append({f"q{period.quarter}", str(period.quarter)})
    if period.weekday is not None:
        found.append({WEEKDAYS[period.weekday][:3]})
    return found


def _has(text: str, spellings: set[str]) -> bool:
    pieces = re.findall(r"q\d|[a-z]+|\d+", text.lower())
    return any(
        piece in spellings or (piece.isalpha() and piece[:3] in spellings) for piece in pieces
    )


def _names(condition: Condition, period: Period) -> bool:
    typed = condition.text or str(condition.number)
    return any(_has(typed, spellings) for spellings in _spellings(period))


def _is_typed(tally: Tally, period: Period, on_dates: list[Condition]) -> bool:
    """Whether it is found as text or numbers: in a column of years, or as a heading."""
    others = [c for c in tally.conditions if c not in on_dates]
    texts = [c.text or str(c.number) for c in others] + list(tally.headings)
    texts += [cell for cell in tally.shown if not re.fullmatch(r"[\d.]{1,3}|\d+-\d+-.*", cell)]
    if on_dates and not any(_names(c, period) for c in others):
        return False
    return all(any(_has(text, each) for text in texts) for each in _spellings(period))


def _is_judged_otherwise(tally: Tally, period: Period) -> bool:
    """`year > 2019` is judged as a bound, and "two days before Saturday" cannot be judged."""
    years = (c for c in tally.conditions if c.is_bound and _YEAR.fullmatch(str(c.number)))
    return bool(period.bound) and (any(years) or Cue.RELATIVE_TIME in tally.asked.cues)


def _mismatches(tally: Tally, stored: Stored, periods: list[Period]) -> dict[Period, _Mismatch]:
    selections = _selections(tally, stored)
    years = {int(year) for text in tally.texts for year in _YEAR.findall(text)}
    years |= {period.year for period in periods if period.year} or {date.today().year}
    moment = "DATE '{}'" if stored.info.type == "DATE" else "TIMESTAMP '{} 12:00:00'"
    listed = ", ".join(f"({moment.format(day)})" for day in _telling_days(tally, years))
    calendar = f"SELECT _at FROM (VALUES {listed}) _calendar(_at)"
    own = f"SELECT DISTINCT {stored.sql} AS _at FROM {stored.table_sql}"
    found: dict[Period, _Mismatch] = {}
    for source in (calendar, own):
        flags = "".join(f", max(CASE WHEN {each} THEN 1 ELSE 0 END)" for each in selections)
        rows = tally.subject.fetch(
            f"SELECT _at::DATE{flags} FROM ({source}) _days WHERE _at IS NOT NULL GROUP BY 1"
        )
        days = {row[0] for row in rows}
        taken = [{row[0] for row in rows if row[place]} for place in range(1, len(selections) + 1)]
        found = dict(_compared(tally, stored, periods, days, taken or [days]))
        if not (periods := list(found)):
            break
    return found


def _telling_days(tally: Tally, years: set[int]) -> list[date]:
    """The ends and middle of each month, and the days around each day that is named or typed."""
    numbers = {period.day for period in tally.asked.periods if period.day}
    numbers |= {int(found) for text in tally.texts for found in _DAY.findall(text)}
    days = set()
    for year in {each + step for each in years for step in (-1, 0, 1)}:
        for first in (date(year, month, 1) for month in range(1, 13)):
            steps = {-2, -1, 0, 1, 14, *(n - 1 + step for n in numbers for step in (-1, 0, 1))}
            days |= {first + timedelta(step) for step in steps}
    return sorted(days)


def _selections(tally: Tally, stored: Stored) -> list[str]:
    """SQL over `_at` for each choice of days: by a WHERE clause, or by a FILTER or a CASE in it."""

    def on_it(tests: Sequence[Expression]) -> list[Expression]:
        alone = (test for test in tests if {c.stored for c in columns(test)} == {stored})
        return [test for test in alone if not find(test, Subquery)]

    found = []
    for query in tally.queries:
        where = on_it([*query.conditions, *(t for join in query.joins for t in join.conditions)])
        branches = [call.filter for call in query.measures()]
        branches += [test for case in find(query.parts, Case) for test, _ in case.branches]
        choices = [[*where, *own] for test in branches if (own := on_it(conjuncts(test)))]
        loose = (c.test for c in tally.conditions if c.query is query and c.stored == stored)
        if where:
            choices.append(where)
        elif not choices:  # they are mixed with other tests, as in (a AND b) OR (c AND d)
            choices = [[test] for test in on_it(list(loose))]
        for tests in choices:
            found.append(all_of(tests, *((column, "_at") for column in find(tests, Column))))
    return found


def _compared(
    tally: Tally, stored: Stored, periods: list[Period], days: Days, selections: list[Days]
) -> Iterator[tuple[Period, _Mismatch]]:
    question = tally.asked
    asked = {day for day in days if _is_asked(question, day)}
    is_split = str(stored) in tally.told_apart
    is_vague = Cue.RELATIVE_TIME in question.cues or any(p.is_fiscal for p in question.periods)
    # A comparison may take the same part of each year, or a whole beside its part.
    compares = not question.cues.isdisjoint({Cue.COMPARES, Cue.SO_FAR})
    allowed = asked
    if compares:
        allowed = asked | {day for day in days if any(_holds(p, day) for p in question.periods)}
    is_filtered = any(c.stored == stored for c in tally.conditions)
    for period in periods:
        own = asked if question.negates(period) else {d for d in asked if _holds(period, d)}
        mismatches = []
        for taken in selections:
            years = {day.year for day in taken}
            left_out = {day for day in own - taken if period.year or day.year in years or not years}
            if compares and own & taken and len(left_out) > _A_LITTLE:
                left_out = set()
            taken_in = set() if is_split else taken - allowed
            mismatches.append(_Mismatch(stored, left_out, taken_in, is_filtered))
        best = min(mismatches, key=lambda each: len(each.left_out) + len(each.taken_in))
        if (best.left_out or best.taken_in) and not (is_vague and is_filtered):
            yield period, best


def _is_asked(question: Question, day: date) -> bool:
    """Periods of one sort are alternatives. "Mondays in March of 2024" has three sorts."""
    sorts: dict[object, list[bool]] = {}
    is_open = any((p.month or p.quarter) and not p.year for p in question.periods)
    for period in question.periods:
        if question.negates(period):
            if _holds(period, day):
                return False
            continue
        sort: object = period.weekday is not None or (is_open and not period.year, is_open)
        sorts.setdefault(period.bound.sign[0] if period.bound else sort, []).append(
            _holds(period, day)
        )
    return all(map(any, sorts.values()))


def _holds(period: Period, day: date) -> bool:
    fields = (
        (day.year, period.year),
        ((day.month + 2) // 3, period.quarter),
        (day.month, period.month),
        (day.day, period.day),
        (day.weekday(), period.weekday),
    )
    actual, named = zip(*(pair for pair in fields if pair[1] is not None), strict=True)
    if actual == named:
        return not period.bound or "=" in period.bound.sign
    return bool(period.bound and (actual > named) == (">" in period.bound.sign))


def _doubt(tally: Tally, period: Period, found: _Mismatch) -> Doubt:
    name, said = found.stored.info.name, (period.bound or period).text
    if not found.is_filtered:
        text = f"The question says {said}, but the query takes every date of {found.stored}."
        advice = f"If the answer is only about that time, add a filter on {name}."
        return tally.missing(period, text, advice)
    effect, days = (
        ("leaves out", found.left_out) if found.left_out else ("takes in", found.taken_in)
    )
    which = f"rows from {min(days)} to {max(days)}" if len(days) > 1 else f"rows of {min(days)}"
    opening = f"The question says {said}, but the query {effect}"
    doubt = tally.subject.doubt(
        "boundary" if (max(days) - min(days)).days < _A_LITTLE else "other_period",
        f"{opening} {which}.",
        f"Test {name} for just that time.",
        discreet=f"{opening} other rows.",
    )
    return replace(doubt, words=period.text)
