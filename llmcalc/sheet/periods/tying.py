"""Makes an input of the period that is typed in a sheet's queries."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from llmcalc.core.periods import MONTH, PERIOD_NAMES, QUARTER, YEAR, CalendarPeriod
from llmcalc.core.question import Cue
from llmcalc.core.results import NamedResult
from llmcalc.figures.question import parse_question
from llmcalc.sheet.order import in_order
from llmcalc.sheet.periods.mentions import (
    DayLimit,
    Mention,
    Mentions,
    formatted,
    label_formats,
    mentions_in,
)
from llmcalc.sheet.periods.steps import PeriodSteps
from llmcalc.sheet.periods.wording import without_period_names
from llmcalc.sheet.sheet import Sheet
from llmcalc.tools.names import tokens_of

_ONE_DAY = timedelta(days=1)
_SO_FAR = re.compile(r"ytd|year.to.date|so.far|cumul", re.IGNORECASE)
_SPLITS = re.compile(r"\b(group\s+by|filter|case)\b", re.IGNORECASE)
_Edit = tuple[int, int, str]


def lacks_year(sheet: Sheet) -> bool:
    return any(mentions_in(s.text, 2000).lacks_year for s in sheet.steps if s.action == "query")


def with_period_inputs(sheet: Sheet, usual_year: int) -> Sheet:
    """The sheet itself, if no period is typed in it. Nothing is computed here."""
    queries = [step for step in sheet.steps if step.action == "query"]
    found = {step.name: mentions_in(step.text, usual_year) for step in queries}
    periods = [period for step in queries for period in _periods_of(step, found[step.name])]
    made = PeriodSteps(sheet, periods)
    if not periods:
        made.add_days([limit for each in found.values() for limit in each.limits])
    if not made.inputs:
        return sheet
    steps = [
        _tied(s, found[s.name], made) if s.name in found else _warned(s, made) for s in sheet.steps
    ]
    formulas = {step.name: step for step in (*made.steps.values(), *map(made.without_units, steps))}
    tied = replace(
        sheet, inputs=(*made.inputs, *sheet.inputs), steps=tuple(in_order(formulas, formulas))
    )
    return without_period_names(tied, made)


def _periods_of(step: NamedResult, found: Mentions) -> Iterator[CalendarPeriod]:
    """Those that the query is about. Two months side by side are one and the month before."""
    yield from (mention.period for mention in found.whole if mention.is_whole)
    for limit in found.limits:
        if limit.is_lower or not limit.other or not limit.day.day == limit.other.day == 1:
            continue
        last = CalendarPeriod.around(limit.day - _ONE_DAY, MONTH)
        is_pair = last.shifted(-1).start == limit.other and _SPLITS.search(step.text)
        if _is_so_far(step) and limit.other == date(last.start.year, 1, 1):
            yield last
        elif whole := _exactly(limit):
            yield whole
        elif is_pair:
            yield last


def _exactly(limit: DayLimit) -> CalendarPeriod | None:
    first, after = sorted([limit.day, limit.other or limit.day])
    around = (CalendarPeriod.around(first, months) for months in PERIOD_NAMES)
    return next((p for p in around if (p.start, p.end + _ONE_DAY) == (first, after)), None)


def _is_so_far(step: NamedResult) -> bool:
    is_asked = Cue.SO_FAR in parse_question(step.question).cues
    return is_asked or bool(_SO_FAR.search(f"{step.name} {step.text}"))


def _tied(step: NamedResult, found: Mentions, made: PeriodSteps) -> NamedResult:
    edits: list[_Edit] = []
    left = [step.text[other.start : other.end] for other in found.others]
    for mention in (*found.whole, *_labels(found, made)):
        if made.follows(mention.period):
            edits.append((mention.start, mention.end, made.written(mention)))
        else:
            left.append(step.text[mention.start : mention.end])
    warnings = []
    for limit in found.limits:
        span = (limit.literal.start, limit.literal.end)
        if day := made.day_for(limit) or _edge(step, limit, made):
            edits.append((*span, limit.template.format(day)))
            if _may_be_so_far(step, limit, made):
                warnings.append(
                    f"'{limit.day}' is taken as the start of the month before. For the start of"
                    f" the year, write date_trunc('year', {day} + INTERVAL 1 MONTH)"
                )
        else:
            left.append(step.text[span[0] : span[1]])
    text = step.text
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    reads = {name: name for *_, new in edits for name in re.findall(r"\$(\w+)", new)}
    warnings += [made.warning(typed) for typed in dict.fromkeys(left)]
    gone = tuple(f"{copied.typed} " for copied in step.retyped if copied.typed not in text)
    kept = (warning for warning in step.warnings if not warning.startswith(gone))
    return replace(step, text=text, reads={**step.reads, **reads}, warnings=(*kept, *warnings))


def _edge(step: NamedResult, limit: DayLimit, made: PeriodSteps) -> str:
    """SQL for the day that was typed, if it is the edge of a period that follows the input."""
    if limit.day.day != 1 or (limit.other and limit.other.day != 1) or not made.anchors:
        return ""
    months = min(made.anchors)
    whole = None if _is_so_far(step) else _exactly(limit)
    inside = limit.day if limit.is_lower else limit.day - _ONE_DAY
    period = whole or CalendarPeriod.around(inside, months)
    if limit.day not in (period.start, period.end + _ONE_DAY):
        return ""
    if limit.is_lower and not whole:
        anchor = made.anchors[months]
        last = CalendarPeriod.around(limit.other - _ONE_DAY, months) if limit.other else anchor
        year = CalendarPeriod.around(last.start, YEAR)
        if not made.follows(last):
            return ""
        if limit.day == year.start and (_is_so_far(step) or last.since(period) > 1):
            period = year
        elif limit.other:  # a run of months that ends with one that follows
            made.run_from(period)
    if not made.follows(period) and not (limit.other is None and made.follows(period.shifted(1))):
        return ""
    if limit.is_lower and limit.is_day_before:
        period = period.shifted(-1)
    template = "{end}" if limit.is_day_before else "{start}" if limit.is_lower else "{next}"
    return made.written(Mention(0, 0, period, template))


def _may_be_so_far(step: NamedResult, limit: DayLimit, made: PeriodSteps) -> bool:
    """January and February in one total are the last two months, and also the year so far."""
    month = made.anchors.get(MONTH)
    if not (month and limit.is_lower and month.start.month == 2) or _is_so_far(step):
        return False
    is_both = limit.day == month.shifted(-1).start and limit.other != month.start
    return is_both and not (
        _SPLITS.search(step.text) and re.search("month|%m|filter|case", step.text, re.I)
    )


def _labels(found: Mentions, made: PeriodSteps) -> Iterator[Mention]:
    for label in found.labels:
        written = (
            Mention(label.start, label.end, period, formatted(layout))
            for period in made.mentioned
            if period.months not in (QUARTER, YEAR)
            for layout in label_formats(label.text)
            if period.start.strftime(layout) == label.text
        )
        yield from list(written)[:1]


def _warned(step: NamedResult, made: PeriodSteps) -> NamedResult:
    """A calculation may hold a day of the period, or its number of days."""
    if step.action != "calculate":
        return step
    lengths = {(p.end - p.start).days + 1 for p in made.anchors.values()}
    typed = [
        token.text
        for token in tokens_of(step.text)
        if token.kind == "moment" or (token.kind == "number" and token.number in lengths - {365})
    ]
    return replace(step, warnings=(*step.warnings, *map(made.warning, typed)))
