"""Keeps a sheet's words true of any period: March's total must not be headed February."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import pairwise

from llmcalc.core.months import MONTH_NUMBERS, MONTHS
from llmcalc.core.periods import MONTH, PERIOD_NAMES, QUARTER, YEAR, CalendarPeriod
from llmcalc.core.question import Period
from llmcalc.core.results import NamedResult
from llmcalc.figures.question import parse_question
from llmcalc.sheet.periods.steps import PeriodSteps
from llmcalc.sheet.sheet import Sheet
from llmcalc.tables.names import unused
from llmcalc.tables.sql_words import sql_tokens

_PLACEHOLDER = re.compile(r"\{(\w+)(-\d{1,3})?\}")


def without_period_names(sheet: Sheet, made: PeriodSteps) -> Sheet:
    """A question has {month} in place of February, and a column `feb` becomes `this_month`."""
    moving = {given.name for given in made.inputs}
    for step in sheet.steps:
        if not moving.isdisjoint(step.reads):
            moving.add(step.name)
    following = [step for step in sheet.steps if step.name in moving]
    taken = {word for f in sheet.formulas for word in re.findall(r"\w+", f"{f.name} {f.text}")}
    names: dict[str, str] = {}
    for name in dict.fromkeys(name for step in following for name in _own_names(step)):
        if (new := _neutral(name, made)) != name:
            taken.add(names.setdefault(name, unused(new, taken)))
    asked = {step.question for step in following}
    questions = {question: _with_placeholders(question, made) for question in asked}
    steps = (
        replace(
            _renamed(step, names),
            question=questions.get(step.question, step.question),
            comment=questions.get(step.comment, step.comment),
        )
        for step in sheet.steps
    )
    return replace(sheet, steps=tuple(steps))


def with_periods_named(sheet: Sheet) -> Sheet:
    """The sheet for showing: each {month} in a question is the month that it was run for."""
    values = {f.name: f.values[0].text for f in sheet.formulas if f.values and not f.table}

    def named(found: re.Match[str]) -> str:
        value = values.get(found[1], found[0])
        period = CalendarPeriod.read(value)
        return period.shifted(int(found[2] or 0)).in_words if period else value

    steps = (
        replace(step, question=_PLACEHOLDER.sub(named, step.question))
        if "{" in step.question
        else step
        for step in sheet.steps
    )
    return replace(sheet, steps=tuple(steps))


def period_in_words(sheet: Sheet) -> str:
    """The period that a computed sheet is for; empty if none of its inputs is one."""
    values = {given.name: given.values[0].text for given in sheet.inputs if given.values}
    periods = (CalendarPeriod.read(values.get(name, "")) for name in PERIOD_NAMES.values())
    if period := next(filter(None, periods), None):
        return period.in_words
    days = {name: _day_in_words(values.get(name, "")) for name in ("from", "to")}
    return " ".join(f"{name} {day}" for name, day in days.items() if day)


def _day_in_words(text: str) -> str:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return ""
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"


def _own_names(step: NamedResult) -> Iterator[str]:
    yield step.name
    if step.action == "query":
        words = [token[0] for token in sql_tokens(step.text)]
        named = (after for word, after in pairwise(words) if word.lower() == "as")
        yield from (name for name in named if name.isidentifier())


def _neutral(name: str, made: PeriodSteps) -> str:
    words = re.findall(r"[qQ]\d|[^\W\d_]+|\d+", name)
    for period in sorted(made.mentioned, key=lambda period: period.months):
        own = [word for word in words if _names_part(word.lower(), period)]
        years = [word for word in words if re.fullmatch(r"(19|20)\d\d", word)]
        if (own or (years and period.months == YEAR)) and {*years} <= {str(period.start.year)}:
            stem = made.name_of(period)
            stem = stem if "_" in stem else f"this_{stem}"
            kept = (
                stem if w == (own or years)[0] else w for w in words if w not in years or not own
            )
            return "_".join(kept)
    return name


def _names_part(word: str, period: CalendarPeriod) -> bool:
    if period.months == QUARTER:
        return word == str(period)[-2:].lower()
    return period.months == MONTH and MONTH_NUMBERS.get(word) == period.start.month


def _renamed(step: NamedResult, names: dict[str, str]) -> NamedResult:
    def new(text: str) -> str:
        return re.sub(r"'[^']*'|\w+", lambda word: names.get(word[0], word[0]), text)

    return replace(
        step,
        name=new(step.name),
        variable=step.variable and new(step.variable),
        text=new(step.text),
        reads={new(word): new(word) for word in step.reads},
        expectations=tuple(map(new, step.expectations)),
    )


def _with_placeholders(question: str, made: PeriodSteps) -> str:
    for said in sorted(parse_question(question).periods, key=lambda said: -said.start):
        if placeholder := _placeholder(said, made):
            question = f"{question[: said.start]}{{{placeholder}}}{question[said.end :]}"
    return question


def _placeholder(said: Period, made: PeriodSteps) -> str:
    if said.day:
        days = made.days.items()
        same = (n for n, day in days if (day.month, day.day) == (said.month, said.day))
        return next(same, "")
    months = MONTH if said.month else QUARTER if said.quarter else YEAR if said.year else 0
    month = said.month or 3 * (said.quarter or 1) - 2
    for period in [*made.mentioned, *made.anchors.values()]:
        is_same = (period.months, period.start.month) == (months, month)
        if is_same and said.year in (None, period.start.year) and months in made.names:
            shift = period.since(made.anchors[months])
            return f"{made.names[months]}{shift or ''}"
    return ""
