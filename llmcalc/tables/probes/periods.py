"""Periods: a month that spans years, and a last period that the data covers only in part."""

import re
import statistics
from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.probes.expressions import COUNTS, constant, modifier, within
from llmcalc.tables.probes.scope import Column, Select
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.sql.syntax import Node, arguments, function_name

_DAYS = {"year": 365, "quarter": 91, "month": 30, "week": 7}  # longest first
_FUNCTIONS = {"monthname": "month", "weekofyear": "week", "isoyear": "year"}
_FORMATS = {"year": "YyG", "month": "mbB", "week": "UWV", "day": "dejaAwuH"}
_ANY_YEAR = re.compile(
    r"season|birth|\bborn\b|anniversar|calendar month|of the year|typical|usual|regardless"
    r"|(?:all|any|every|each|across|over|both)(?: the| \w+)? years?\b",
    re.I,
)
_SO_FAR = re.compile(r"so far|to[ -]date|\b[ymq]td\b|partial|incomplete", re.I)
_LEAST_MISSING = 0.25  # of a period
_LEAST_GAPS = 1.9  # sparse data often ends early by chance, but seldom by two of its usual gaps


def merged_years(subject: Subject) -> Iterator[Doubt]:
    if _ANY_YEAR.search(subject.question):
        return
    for select in subject.selects:
        totals = select.aggregates({"sum", *COUNTS})
        tests = [select.node.get("where_clause"), totals]
        chosen = [t for t in within(tests) if t.get("type") in ("COMPARE_EQUAL", "COMPARE_IN")]
        for column, units in _periods(select, [select.keys, chosen]).items() if totals else ():
            unit = next((unit for unit in ("month", "quarter", "week") if unit in units), None)
            if not unit or "year" in units or "year" in _periods(select, totals).get(column, ()):
                continue
            years = f"min(year({column.sql})), max(year({column.sql}))"
            spans = f"min(year({column.sql})) < max(year({column.sql}))"
            picked = [subject.sql(select.expanded(t)) for t in chosen if _periods(select, t)]
            narrowed = [" OR ".join(picked)] if picked else []
            if found := subject.in_some_group(select, spans, *narrowed, show=years):
                text = f"The same {unit} of different years is added together"
                yield subject.doubt(
                    "years_merged",
                    f"{text} ({found[0]} to {found[1]}).",
                    f"Unless that is meant, group by or filter on year({column.name}) too.",
                    discreet=f"{text}.",
                )


def partial_period(subject: Subject) -> Iterator[Doubt]:
    if _SO_FAR.search(subject.question):
        return
    for select in subject.selects:
        totals = select.aggregates({"sum", *COUNTS})
        if not totals or _picks_largest(select):
            continue
        for column, units in _periods(select, [select.keys, totals]).items():
            if "year" not in units or "day" in units:
                continue
            unit = [unit for unit in _DAYS if unit in units][-1]
            if end := _early_end(subject, select, column, unit):
                text = f"The last {unit} is incomplete"
                yield subject.doubt(
                    "partial_period",
                    f"{text}: its rows end on {end}, so it does not compare with the others.",
                    f"Say so. To compare, take the same part of each {unit}.",
                    discreet=f"{text}, so it does not compare with the others.",
                    mendable=False,
                )


def _early_end(subject: Subject, select: Select, column: Column, unit: str) -> str | None:
    days = f"SELECT DISTINCT {column.sql}::DATE AS d {subject.rows(select)}"
    periods = subject.fetch(
        f"SELECT date_trunc('{unit}', d)::DATE, min(d), max(d), count(*) FROM ({days})"
        " WHERE d IS NOT NULL GROUP BY 1 ORDER BY 1",
        select,
    )
    *earlier, (start, _, end, _) = periods or [(None,) * 4]
    gaps = sum(count - 1 for *_, count in earlier)
    if not earlier or gaps < len(earlier):
        return None
    gap = sum((last - first).days for _, first, last, _ in earlier) / gaps
    missing = statistics.median((last - p).days for p, _, last, _ in earlier) - (end - start).days
    if missing < max(_LEAST_MISSING * _DAYS[unit], _LEAST_GAPS * gap):
        return None
    stored = column.stored
    if stored and column not in select.columns(select.conditions):
        [(latest,)] = subject.fetch(f"SELECT max({stored.sql})::DATE FROM {stored.table_sql}")
        if (latest - end).days >= missing:  # the table goes on; only these rows stop
            return None
    return str(end)


def _picks_largest(select: Select) -> bool:
    """Whether it keeps only the largest totals, which a short period does not distort."""
    order = modifier(select.node, "ORDER")
    if not order or not modifier(select.node, "LIMIT"):
        return False
    first = order["orders"][0]
    place = int(constant(first["expression"], "INTEGER") or 0)
    key = select.outputs[place - 1][1] if 0 < place <= len(select.outputs) else first["expression"]
    return first["type"] == "DESCENDING" and not _periods(select, key)


def _periods(select: Select, part: object) -> dict[Column, set[str]]:
    """The date columns that `part` takes pieces of, and which pieces."""
    found: dict[Column, set[str]] = {}
    for node in within(select.expanded(part)):
        columns = select.columns(node) if (units := _units(node)) else []
        stored = columns[0].stored if len(columns) == 1 and select.is_local(node) else None
        if stored and stored.info.type.startswith(("DATE", "TIMESTAMP")):
            found.setdefault(columns[0], set()).update(units)
    return found


def _units(node: Node) -> set[str]:
    name = function_name(node)
    text = next(filter(None, (constant(part, "STRING") for part in arguments(node))), "")
    if name == "strftime":
        letters = set(re.findall(r"%-?(\w)", text))
        return {unit for unit, codes in _FORMATS.items() if letters & set(codes)}
    truncates = name in ("date_trunc", "datetrunc")
    if truncates or name in ("date_part", "datepart"):
        name = text.lower().removesuffix("s")
    name = _FUNCTIONS.get(name, name)
    if name not in (*_DAYS, "day"):
        return set()
    return {name, "year"} if truncates else {name}
