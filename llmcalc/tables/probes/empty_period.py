"""A period in which the table has no rows at all. Its total is unknown, and not zero."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from llmcalc.core.doubts import Doubt
from llmcalc.core.periods import MONTH, QUARTER, YEAR, CalendarPeriod
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.conditions import Condition, conditions_of
from llmcalc.tables.query.expressions import And, Call, Column, Constant, In, find, walk
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.writing import sql

_PERIOD_COLUMNS = ("year", "quarter", "month", "period")
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d")


def empty_period(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        for column, tests in _periods(subject, query):
            source = sql(column.source)
            if subject.fetch(f"SELECT 1 FROM {source} WHERE {' AND '.join(tests)} LIMIT 1"):
                continue
            [(first, last)] = subject.fetch(
                f"SELECT min({column.sql}), max({column.sql}) FROM {source}"
            )
            assert column.stored
            text = f"{column.stored.table.name} has no rows in a period that the query asks for"
            known = f": its {column.name} runs from {str(first)[:10]} to {str(last)[:10]}"
            yield subject.doubt(
                "empty_period",
                f"{text}{known if last and _is_date(column) else ''}. That is not a zero.",
                "Say that the data does not cover it.",
                discreet=f"{text}. That is not a zero.",
                mendable=False,
            )
            return


def _periods(subject: Subject, query: Query) -> Iterator[tuple[Column, list[str]]]:
    """The tests that choose each period, without those on anything else."""
    choosing = {id(part) for part in walk(query.measures())}  # unlike a CASE that only renames
    picking = (test for test in conditions_of(query) if test.is_filter or id(test.test) in choosing)
    dated = [test for test in picking if _is_dated(test)]
    in_where = {id(test) for test in query.conditions}
    joined = [{id(test) for test in part.operands} for part in query.parts if isinstance(part, And)]
    for test in dated:
        assert test.column
        beside = in_where.union(*(ids for ids in joined if id(test.test) in ids))
        others = [
            other
            for other in dated
            if other.column and other.column.source is test.column.source and other is not test
            if id(other.test) in beside or (other.test is test.test and other.is_bound)
            if other.column == test.column or not _is_date(other.column)
            if other.is_bound or other.test is not test.test
        ]
        if not any(
            _YEAR.search(c.text) for one in (test, *others) for c in find(one.value, Constant)
        ):
            continue
        if (
            test.operator in ("<", "<=") and not others
        ):  # all that came before, which may be nothing
            continue
        own = f"{sql(test.tested)} = {sql(test.value)}" if test.operator == "=" else sql(test.test)
        tests = sorted({own, *(sql(other.test) for other in others)})
        if not all(
            subject.some_row_passed(each.test) and not isinstance(each.test, In)
            for each in (test, *others)
        ):
            yield test.column, tests
        if last_month := _last_month(test, others):
            yield test.column, [*tests, f"{test.column.sql} >= DATE '{last_month}'"]


def _last_month(test: Condition, others: list[Condition]) -> date | None:
    """Where the last of several whole months starts. A quarter or a year may be under way."""
    starts = [_day(other) for other in others if other.operator == ">="]
    end = _day(test) if test.operator in ("<", "<=") else None
    if not (end and len(starts) == 1 and starts[0] and starts[0].day == 1):
        return None
    end -= timedelta(days=test.operator == "<")
    wholes = [CalendarPeriod.around(end, months) for months in (MONTH, QUARTER, YEAR)]
    is_whole = any((whole.start, whole.end) == (starts[0], end) for whole in wholes)
    return wholes[0].start if end == wholes[0].end and not is_whole else None


def _day(test: Condition) -> date | None:
    try:
        return date.fromisoformat(test.text or "") if isinstance(test.tested, Column) else None
    except ValueError:
        return None


def _is_dated(test: Condition) -> bool:
    column = test.column
    if not (column and column.stored and column.source.table) or test.is_negative:
        return False
    if test.is_under_not or test.operator == "IS NULL":
        return False
    if column.name in _PERIOD_COLUMNS:
        return True
    is_one_day = test.operator == "=" and not find(test.tested, Call)  # which may well have none
    return _is_date(column) and not is_one_day


def _is_date(column: Column) -> bool:
    return bool(column.stored and column.stored.info.type.startswith(("DATE", "TIMESTAMP")))
