"""Totals of what should not be added: mixed units, averages, balances, double entries."""

import itertools
import re
from collections.abc import Iterator

from llmcalc.core.currencies import COMMON_CODES
from llmcalc.core.doubts import Doubt
from llmcalc.core.kinds import Kind
from llmcalc.core.text import listed
from llmcalc.tables.connection import is_exact_number
from llmcalc.tables.model import ColumnInfo, TableInfo, counted
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.subject import Subject, quoted
from llmcalc.tables.query.expressions import Call, Column, Expression, Stored, bare, columns
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.writing import sql


def _named(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|_)(?:{words})s?(?:_|$)")


_CURRENCY = re.compile(r"(?:\w+_)?(?:currency|ccy|curr)(?:_code)?")
_UNIT = re.compile(r"units?|uom|unit_of_measure(?:ment)?")
_MONEY = _named(
    "amount|amt|price|cost|total|value|revenue|sale|fee|salary|salarie|pay|paid|payment|balance"
    "|spend|spent|income|expense|profit|net|gross|debit|credit|tax|charge|budget|subtotal"
)
_MEASURE = _named("qty|quantity|amount|value|weight|volume|length|distance|size|reading|dose")
_CONVERTED = _named("|".join(["rate|fx|base|converted", *map(str.lower, COMMON_CODES)]))
_RUNNING = _named("balance|cumulative|cum|running|ytd|on_hand|headcount")
_ID = _named("id|no|num|number|ref|reference|key|uuid|invoice|transaction|receipt")
_SAMPLE_ROWS = 200
_SERVER_SAMPLE_ROWS = 20_000


def mixed_units(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        for call in query.measures("sum", "avg", "median"):
            if not query.is_local(call):
                continue
            used = columns([call.arguments, call.filter])
            for column in used:
                unit = _unit_column(query, column, used)
                if not unit or unit in used:
                    continue
                pence = f"replace(replace({unit.sql}::VARCHAR, 'GBp', 'GBX'), 'ZAc', 'ZAC¢')"
                label = f"upper(trim({pence}))"
                if unit.name == f"{column.name}_unit":  # there, empty means a plain number
                    label = f"coalesce({unit.sql}, 'none')"
                ends = f"min({label}), max({label})"
                mixed, filled = f"min({label}) < max({label})", f"{column.sql} IS NOT NULL"
                if found := subject.in_some_group(query, mixed, filled, show=ends):
                    text = f"{call.name}({column.name}) mixes currencies or units"
                    yield subject.doubt(
                        "mixed_units",
                        f"{text}, such as {listed(map(quoted, found))}.",
                        f"Group by {unit.name}, or convert to one of them first.",
                        discreet=f"{text}.",
                    )


def minds_units(subject: Subject, name: str) -> bool:
    """Whether a column's mixed units are told apart by the query, or judged by `mixed_units`."""
    if f"{name.partition('.')[2]}_unit" in subject.result.lineage.columns:
        return True
    return any(
        str(column.stored) == name and f"{column.name}_unit" in column.source.columns
        for query in subject.queries
        for column in columns(query.measures("sum", "avg"))
    )


def averaged_averages(subject: Subject) -> Iterator[Doubt]:
    if sum(measure.kind == "mean" for measure in subject.question.measures) > 1:
        return
    for query in subject.queries:
        for call in query.measures("avg"):
            inner = _averaging(call.arguments[0])
            if not inner or not inner.keys:
                continue
            keys = ", ".join(map(sql, inner.keys))
            sizes = f"SELECT count(*) AS n {subject.rows(inner)} GROUP BY {keys}"
            if subject.fetch(f"SELECT min(n) < max(n) FROM ({sizes}) _sizes")[0][0]:
                yield subject.doubt(
                    "average_of_averages",
                    "This is an average of averages, in which a small group weighs as much as a"
                    " large one.",
                    "For the overall average, take avg over the rows themselves.",
                )


def summed_balance(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        for call in query.measures("sum"):
            column = bare(call.arguments[0])
            if (
                not isinstance(column, Column)
                or not column.source.table
                or not query.is_local(call)
            ):
                continue
            stored = column.stored
            if not stored or not is_exact_number(stored.info.type):
                continue
            dates = [c for c in stored.table.columns if c.type.startswith(("DATE", "TIMESTAMP"))]
            is_named = bool(dates and _RUNNING.search(column.name))
            if not _runs_on(subject, stored) and not (is_named and _is_history(subject, stored)):
                continue
            day = Column(column.source, dates[0].name).sql if dates else ""
            several = f"min({day}) < max({day})" if day else "count(*) > 1"
            if subject.in_some_group(query, several, call.filter or "true"):
                yield subject.doubt(
                    "summed_balance",
                    f"{stored} looks like a running balance, so its sum counts the same amounts"
                    " again and again.",
                    "Take its latest value, or add up the changes.",
                )


def double_entries(subject: Subject) -> Iterator[Doubt]:
    """Rows that are the same in every cell, their id included."""
    for query in subject.queries:
        totals = [call for call in query.measures("sum", "avg", "count") if not call.distinct]
        for source in query.sources:
            count = _copies(subject, source.table) if source.table and totals else 0
            if count and subject.matters(source, "SELECT DISTINCT * FROM {}"):
                name = source.name
                yield subject.doubt(
                    "repeated_rows",
                    f"{name} has {counted(count, 'exact repeat')} of other rows, id included, and"
                    " the result counts each one.",
                    f"If they are double entries, read from (SELECT DISTINCT * FROM {name}).",
                )


def _unit_column(query: Query, column: Column, used: list[Column]) -> Column | None:
    """The column that says which currency or unit each cell of `column` is in."""
    stored = column.stored
    if not stored or stored.info.type == "VARCHAR":
        return None
    if any(_CONVERTED.search(other.name) for other in used if other != column):
        return None
    # A quantity times its price is money, whatever the unit.
    found = stored.info.currency_column or (stored.info.unit_column if len(used) == 1 else "")
    for name in (found, f"{column.name}_unit", f"{column.name}_currency"):
        if name in column.source.columns:
            return Column(column.source, name)
    if (
        _CONVERTED.search(column.name)
        or stored.info.unit
        or stored.info.kind not in (Kind.UNKNOWN, Kind.MONEY)
    ):
        return None
    for source in (column.source, *query.sources):
        for unit in (Column(source, name) for name in source.columns):
            is_label = bool(unit.stored and unit.stored.info.type == "VARCHAR")
            if is_label and _CURRENCY.fullmatch(unit.name) and _MONEY.search(column.name):
                return unit
            is_alone = len(used) == 1  # a quantity times its price is money, whatever the unit
            if (
                is_label
                and _UNIT.fullmatch(unit.name)
                and _MEASURE.search(column.name)
                and is_alone
            ):
                return unit
    return None


def _averaging(value: Expression) -> Query | None:
    """The inner query in which `value` was worked out as an average."""
    column = bare(value)
    if not isinstance(column, Column) or len(column.definitions) != 1:
        return None
    [(inner, item)] = column.definitions
    match bare(item):
        case Call("avg", window=None):
            return inner
    return _averaging(item)


def _runs_on(subject: Subject, stored: Stored) -> bool:
    """Whether the column mostly changes from row to row by an amount that stands beside it."""
    others = [c for c in stored.table.columns if c != stored.info and is_exact_number(c.type)]
    names = ", ".join(identifier(column.name) for column in (stored.info, *others))
    rows = subject.fetch(f"SELECT {names} FROM {stored.table_sql} LIMIT {_SAMPLE_ROWS}")
    rows = [row for row in rows if row[0] is not None]
    for ordered in (rows, rows[::-1]):
        steps = [(abs(b[0] - a[0]), b[1:]) for a, b in itertools.pairwise(ordered) if a[0] != b[0]]
        explained = [step for step, cells in steps if step in (abs(c) for c in cells if c)]
        if len(set(explained)) >= 3 and len(explained) >= 0.8 * len(steps):
            return True
    return False


def _is_history(subject: Subject, stored: Stored) -> bool:
    """Whether the rows follow the same things over time, unlike a list of accounts."""
    labels = [c for c in stored.table.columns if c.type == "VARCHAR" or _is_id(c)]
    tests = [f"count(DISTINCT {identifier(column.name)}) < count(*)" for column in labels]
    test = " AND ".join(["count(*) > 1", *tests])
    return bool(subject.fetch(f"SELECT {test} FROM {stored.table_sql}")[0][0])


def _copies(subject: Subject, table: TableInfo) -> int:
    key = next(filter(_is_id, table.columns[:3]), None)
    if not key or all(map(_is_id, table.columns)):
        return 0
    name, column = identifier(table.name), identifier(key.name)
    different = "count(DISTINCT hash(*COLUMNS(*)))"
    if table.storage == "server":  # where a pass over all the ids takes longer than most queries
        some = f"(SELECT {column} FROM {name} LIMIT {_SERVER_SAMPLE_ROWS}) _some"
        [(filled, ids)] = subject.fetch(
            f"SELECT count({column}), count(DISTINCT {column}) FROM {some}"
        )
        if ids == filled or ids < 0.5 * filled:
            return 0
        different = f"(SELECT count(*) FROM (SELECT DISTINCT * FROM {name}) _different)"
    elif subject.is_unique(table, key.name):
        return 0
    [(count, rows)] = subject.fetch(f"SELECT count(*) - {different}, count(*) FROM {name}")
    [(keys,)] = subject.fetch(f"SELECT count(DISTINCT {column}) FROM {name}") if count else [(0,)]
    return int(count) if keys >= 0.9 * (rows - count) else 0  # else the id is not the row's own


def _is_id(column: ColumnInfo) -> bool:
    return bool(_ID.search(column.name))
