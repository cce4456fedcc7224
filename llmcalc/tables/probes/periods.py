"""Periods: a month that spans years, and a last period that the data covers only in part."""

import re
import statistics
from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.conditions import conditions_of
from llmcalc.tables.query.expressions import Call, Column, Parts, columns, constant, find
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.shapes import narrowed
from llmcalc.tables.query.writing import sql

_DAYS = {"year": 365, "quarter": 91, "month": 30, "week": 7}  # longest first
_FUNCTIONS = {"monthname": "month", "weekofyear": "week", "isoyear": "year"}
_FORMATS = {"year": "YyG", "month": "mbB", "week": "UWV", "day": "dejaAwuH"}
_LEAST_MISSING = 0.25  # of a period
_LEAST_GAPS = 1.9  # sparse data often ends early by chance, but seldom by two of its usual gaps


def merged_years(subject: Subject) -> Iterator[Doubt]:
    if Cue.ANY_YEAR in subject.question.cues:
        return
    for query in subject.queries:
        if not (totals := query.measures("sum", "count")):
            continue
        tests = (c for c in conditions_of(query) if c.operator == "=" and not c.is_negative)
        chosen = list({id(c.test): c.test for c in tests if _periods(query, c.test)}.values())
        for column, units in _periods(query, [query.keys, chosen]).items():
            unit = next((unit for unit in ("month", "quarter", "week") if unit in units), None)
            if not unit or "year" in units or "year" in _periods(query, totals).get(column, ()):
                continue
            years = f"min(year({column.sql})), max(year({column.sql}))"
            spans = f"min(year({column.sql})) < max(year({column.sql}))"
            within = [" OR ".join(map(sql, chosen))] if chosen else []
            if found := subject.in_some_group(query, spans, *within, show=years):
                text = f"The same {unit} of different years is added together"
                yield subject.doubt(
                    "years_merged",
                    f"{text} ({found[0]} to {found[1]}).",
                    f"Unless that is meant, group by or filter on year({column.name}) too.",
                    discreet=f"{text}.",
                )


def partial_period(subject: Subject) -> Iterator[Doubt]:
    if Cue.SO_FAR in subject.question.cues:
        return
    for query in subject.queries:
        totals = query.measures("sum", "count")
        if not totals or _picks_largest(query):
            continue
        for column, units in _periods(query, [query.keys, totals]).items():
            if "year" not in units or "day" in units:
                continue
            unit = [unit for unit in _DAYS if unit in units][-1]
            if end := _early_end(subject, query, column, unit):
                text = f"The last {unit} is incomplete"
                yield subject.doubt(
                    "partial_period",
                    f"{text}: its rows end on {end}, so it does not compare with the others.",
                    f"Say so. To compare, take the same part of each {unit}.",
                    discreet=f"{text}, so it does not compare with the others.",
                    mendable=False,
                )


def _early_end(subject: Subject, query: Query, column: Column, unit: str) -> str | None:
    tests = [narrowed(call)[1] for call in query.measures()]
    taken = [" OR ".join(sql(test) for test in tests if test)] if all(tests) else []
    days = f"SELECT DISTINCT {column.sql}::DATE AS d {subject.rows(query, *taken)}"
    periods = subject.fetch(
        f"SELECT date_trunc('{unit}', d)::DATE, min(d), max(d), count(*) FROM ({days})"
        " WHERE d IS NOT NULL GROUP BY 1 ORDER BY 1"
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
    if stored and column not in columns(query.conditions):
        [(latest,)] = subject.fetch(f"SELECT max({stored.sql})::DATE FROM {stored.table_sql}")
        if (latest - end).days >= missing:  # the table goes on; only these rows stop
            return None
    return str(end)


def _picks_largest(query: Query) -> bool:
    """Whether it keeps only the largest totals, which a short period does not distort."""
    if not query.order or not query.limit:
        return False
    return query.order[0].descending and not _periods(query, query.order[0].value)


def _periods(query: Query, parts: Parts) -> dict[Column, set[str]]:
    """The date columns that `parts` take pieces of, and which pieces."""
    found: dict[Column, set[str]] = {}
    for call in find(parts, Call):
        read = columns(call) if (units := _units(call)) else []
        stored = read[0].stored if len(read) == 1 and query.is_local(call) else None
        if stored and stored.info.type.startswith(("DATE", "TIMESTAMP")):
            found.setdefault(read[0], set()).update(units)
    return found


def _units(call: Call) -> set[str]:
    name = call.name
    text = next(filter(None, (constant(part, "text") for part in call.arguments)), "")
    if name == "strftime":
        letters = set(re.findall(r"%-?(\w)", text))
        return {unit for unit, codes in _FORMATS.items() if letters & set(codes)}
    truncates = name == "date_trunc"
    if truncates or name == "date_part":
        name = text.lower().removesuffix("s")
    name = _FUNCTIONS.get(name, name)
    if name not in (*_DAYS, "day"):
        return set()
    return {name, "year"} if truncates else {name}
