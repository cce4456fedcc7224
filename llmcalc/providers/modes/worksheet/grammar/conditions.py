"""The conditions that a question states. A value that it does not name cannot be in one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from llmcalc.core.digits import spelled
from llmcalc.core.months import MONTHS, WEEKDAYS
from llmcalc.core.question import Amount, Period, Words
from llmcalc.core.transcript import ColumnShape, NamedCell
from llmcalc.providers.modes.worksheet.grammar import english
from llmcalc.providers.modes.worksheet.grammar.wording import (
    OutsideGrammarError,
    Wording,
    heading,
    is_number,
    words_of,
)
from llmcalc.tables.named import singular
from llmcalc.tables.names import literal, literals

_YES = ("yes", "y", "true")
_NOT_HAVING = (" of ", " as ", " for ", " on ", " is ", " was ")  # "the size of a tip"
_CLOCK = re.compile(r"\d ?[ap]m\b|\d:\d\d", re.IGNORECASE)


@dataclass(frozen=True)
class Filter(Words):
    sql: str
    tested: str = ""  # two filters that test the same thing for a value are alternatives
    values: tuple[str, ...] = ()  # as SQL, if it is `tested` = one of them
    is_period: bool = False
    is_bound: bool = False  # on a number
    group: str = ""  # what tells it from its alternatives, where they are shown side by side
    said: str = ""  # for an answer's label, where the question's own words are not enough


def equal(words: Words, tested: str, *values: str) -> Filter:
    test = f"= {values[0]}" if len(values) == 1 else f"IN ({', '.join(values)})"
    return Filter(
        words.text, words.start, words.end, f"{tested} {test}", tested, values, group=tested
    )


def cell_test(cells: Sequence[NamedCell]) -> str:
    """For the cells of one column that the same words name. There may be more that hold them."""
    first = cells[0]
    if len(cells) == 1:
        return f"{first.column} = {literal(first.value)}"
    if first.is_whole:
        return f"{first.column} IN ({literals(cell.value for cell in cells)})"
    words = first.words.lower()
    if not all(words in cell.value.lower() for cell in cells):
        words = "%".join(map(singular, words.split()))
    return f"{first.column} ILIKE {literal(f'%{words}%')}"


def cell_filter(wording: Wording, words: Words, cells: Sequence[NamedCell]) -> Filter:
    """The same words may name cells of several columns."""
    by_column: dict[str, list[NamedCell]] = {}
    for cell in cells:
        by_column.setdefault(cell.column, []).append(cell)
    for lead, ending in english.ENDS.items():
        fitting = [c.name for c in wording.table.columns if ending.search(heading(c))]
        fitting = [name for name in fitting if name in by_column]
        if (said := lead.search(wording.text[: words.start])) and len(fitting) == 1:
            wording.explain(words_of(said))
            by_column = {fitting[0]: by_column[fitting[0]]}
    named = wording.beside(words, lambda column: column.name in by_column)
    hinted = [named] if named else [n for n in wording.named if not is_grouped(wording, n)]
    columns = [c.name for n in hinted for c in n.columns if c.name in by_column] or by_column
    tests = {cell_test(by_column[column]): by_column[column] for column in columns}
    sql = wording.choose(words.text, tests)
    column = tests[sql][0].column
    for other in [named] if named else hinted:
        if any(c.name == column for c in other.columns):
            wording.named.remove(other)
    values = tuple(literal(cell.value) for cell in tests[sql]) if " ILIKE " not in sql else ()
    if not values:
        return Filter(words.text, words.start, words.end, sql, column)
    return equal(words, column, *values)


def is_grouped(wording: Wording, words: Words) -> bool:
    before = wording.text[: words.start]
    return bool(english.EACH.search(before) or english.WHICH.search(before))


def date_column(wording: Wording) -> ColumnShape | None:
    """The one that the question names, or else the first: that is when the row happened."""
    dates = wording.columns("date")
    named = (column for named in wording.named for column in named.columns if column in dates)
    return next(named, dates[0] if dates else None)


def period_filters(
    wording: Wording, periods: Sequence[Period], date: ColumnShape | None
) -> Iterator[Filter]:
    if _CLOCK.search(wording.text):
        raise OutsideGrammarError
    compares = english.CHANGE.search(wording.text) or english.DIFFERENCE.search(wording.text)
    for period in periods:
        if compares and len(periods) == 2:  # "the change from May to June" is no range
            period = replace(period, bound=None)
        tests = dict(_period_tests(wording, period, date))
        words, sql = period.bound or period, " AND ".join(" ".join(t) for t in tests.items())
        one = Filter(words.text, words.start, words.end, sql, is_period=True, said=words.text)
        if not period.bound:
            finest = list(tests)[-1]
            group = finest.replace("month(", "monthname(")
            one = replace(one, tested=finest, group=group, said="")
        yield one
    for found in english.WEEKEND.finditer(wording.text):
        tested, test = _weekday_test(wording, (5, 6) if found["weekend"] else range(5), date)
        yield Filter(found[0], *found.span(), f"{tested} {test}", tested, is_period=True)


def _period_tests(
    wording: Wording, period: Period, date: ColumnShape | None
) -> Iterator[tuple[str, str]]:
    """Each as what is tested, and the test. The finest comes last."""
    sign = period.bound.sign if period.bound else "="
    units = ("year", "quarter", "month", "day")
    parts = {unit: getattr(period, unit) for unit in units if getattr(period, unit)}
    if period.is_fiscal:
        raise OutsideGrammarError
    if period.weekday is not None:
        yield _weekday_test(wording, [period.weekday], date)
    elif date and period.days and (period.bound or period.day):
        day = date.name if date.type == "DATE" else f"{date.name}::DATE"
        yield day, f"{sign} '{period.days[sign in ('>', '<=')]}'"
    elif date and period.bound and parts.keys() == {"month", "day"}:
        yield f"strftime({date.name}, '%m-%d')", f"{sign} '{period.month:02}-{period.day:02}'"
    elif period.bound and len(parts) > 1:
        raise OutsideGrammarError
    elif date:
        yield from ((f"{unit}({date.name})", f"{sign} {n}") for unit, n in parts.items())
    else:
        for unit, number in parts.items():
            own = [column for column in wording.numbers if heading(column) == unit]
            own += wording.columns("year") if unit == "year" else []
            if unit == "month" and not (own or period.bound):
                yield _spelt_test(wording, [MONTHS[number - 1]], MONTHS)
            else:
                yield wording.pick(period.text, own).name, f"{sign} {number}"


def _weekday_test(
    wording: Wording, days: Sequence[int], date: ColumnShape | None
) -> tuple[str, str]:
    if not date:
        return _spelt_test(wording, [WEEKDAYS[day] for day in days], WEEKDAYS)
    if len(days) == 1:
        return f"dayname({date.name})", f"= '{WEEKDAYS[days[0]].title()}'"
    return f"isodow({date.name})", ">= 6" if days[0] == 5 else "<= 5"


def _spelt_test(wording: Wording, wanted: Sequence[str], names: Sequence[str]) -> tuple[str, str]:
    """For a column of names such as 'Sat' or 'March'."""
    for column in wording.columns("label"):
        spelt = {c: n for c in column.categories for n in names if n.startswith(c.lower())}
        cells = [cell for cell, name in spelt.items() if name in wanted and len(cell) > 2]
        if cells and len(spelt) == len(column.categories):
            return column.name, f"IN ({literals(cells)})" if cells[1:] else f"= {literals(cells)}"
    raise OutsideGrammarError


def compared_column(wording: Wording, amount: Amount) -> ColumnShape | None:
    """The column that is named beside a number, if there is one."""
    words = amount.bound or amount
    implied = english.SYNONYMS.get(words.text.split()[0].lower(), ())  # "older than"
    alike = [c for c in wording.numbers if set(implied) & set(heading(c).split())]
    if alike and not wording.beside(words, is_number):
        return wording.pick(words.text, alike)
    named = wording.beside(words, lambda c: is_number(c) or c.role in ("id", "flag", "year"))
    if named and (named.is_strong or amount.currencies or named.start > words.start):
        if amount.bound and not any(map(is_number, named.columns)):
            return None  # "orders over 500" is not about order_id
        return wording.use(named)
    return None if amount.bound or not named else wording.use(named)


def number_filter(amount: Amount, tested: str, label: str) -> Filter:
    number, words = spelled(amount.value), amount.bound or amount
    said = f"with {label} {words.text}"
    if not amount.bound:
        return replace(equal(amount, tested, number), said=said)
    sql = f"{tested} {amount.bound.sign} {number}"
    return Filter(words.text, words.start, words.end, sql, is_bound=True, said=said)


def flag_filter(words: Words, column: ColumnShape) -> Filter:
    if column.defined:
        return Filter(words.text, words.start, words.end, column.name)
    if column.categories:
        yes = next(value for value in column.categories if value.lower() in _YES)
        return equal(words, column.name, literal(yes))
    if column.type == "VARCHAR":  # its values are not shared
        raise OutsideGrammarError
    return equal(words, column.name, "true" if column.type == "BOOLEAN" else "1")


def presence_filters(wording: Wording, *, counts: bool) -> Iterator[Filter]:
    """Rides "with a toll" have one above zero, and those with "no tip" have none."""
    for named in list(wording.named):
        said = english.HAS_SOME.search(wording.text[: named.start])
        is_bare = named.is_strong and not english.ROWS.fullmatch(named.text)
        if said and is_bare and all(map(is_number, named.columns)):
            before = wording.text[: said.start()]
            is_bounded = any(
                set(wording.between(named, a.bound or a)) <= {"of"}
                for a in wording.question.amounts
            )
            is_had = counts or before.endswith("with ") or said[0].startswith("without")
            if is_bounded or not is_had or (not said["none"] and before.endswith(_NOT_HAVING)):
                continue
            name, words = wording.use(named).name, wording.span(words_of(said), named)
            wording.explain(words)
            sql = (
                f"coalesce({name}, 0) = 0"
                if said["none"]
                else f"{name} {'<' if said['below'] else '>'} 0"
            )
            said_as = words.text if words.text.startswith("with") else f"with {words.text}"
            yield Filter(words.text, words.start, words.end, sql, said=said_as)


def with_negations(wording: Wording, filters: Sequence[Filter]) -> list[Filter]:
    """Each "not" must turn the filters in its reach, and so at least one."""
    turned = list(filters)
    for negation in wording.question.negations:
        reached = [f for f in filters if negation.start < f.start < negation.end]
        is_inside = any(f.start <= negation.start < f.end for f in filters)
        if not (reached or is_inside):
            raise OutsideGrammarError
        for one in reached:
            if one.tested == reached[0].tested:
                words = wording.span(negation, reached[-1])
                said = f"{'for ' if words.text.startswith('non') else ''}{words.text}"
                turned[filters.index(one)] = Filter(
                    words.text, words.start, words.end, _negated(one), said=said
                )
    return turned


def _negated(one: Filter) -> str:
    if len(one.values) == 1:
        return f"{one.tested} <> {one.values[0]}"
    return f"NOT ({one.sql})"


def alternatives(filters: Sequence[Filter]) -> list[list[Filter]]:
    """Those that test the same thing for different values come together, in the order asked."""
    sets: dict[str, list[Filter]] = {}
    for one in sorted(filters, key=lambda one: one.start):
        same = sets.setdefault(one.tested or one.sql, [])
        if all(one.sql != other.sql for other in same):
            same.append(one)
    return list(sets.values())


def all_of(filters: Sequence[Filter]) -> str:
    return " AND ".join(map(_any_of, alternatives(filters)))


def _any_of(same: Sequence[Filter]) -> str:
    if len(same) == 1:
        return same[0].sql
    if all(one.values for one in same):
        return equal(same[0], same[0].tested, *(v for one in same for v in one.values)).sql
    return f"({' OR '.join(one.sql for one in same)})"


def check_joints(wording: Wording, filters: Sequence[Filter]) -> None:
    """Filters are joined by AND, so an "or" between two on different columns cannot be said."""
    for one, other in pairwise(sorted(filters, key=lambda one: one.start)):
        is_alike = one.tested and one.tested == other.tested
        is_excluded = wording.question.negates(other)
        if "or" in wording.between(one, other) and not (is_alike or is_excluded):
            raise OutsideGrammarError
