"""Narrows a query to some rows of its result, by what those rows hold.

Run again, a LIMIT may break a tie another way. The cells that were shown cannot change.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from llmcalc.tables.cells import Cell, cell_text
from llmcalc.tables.model import QueryResult
from llmcalc.tables.query.expressions import (
    And,
    Call,
    Cast,
    Comparison,
    Constant,
    Expression,
    IsNull,
    Or,
    find,
)
from llmcalc.tables.query.flow import reaching
from llmcalc.tables.query.functions import Exactness, RowEffect
from llmcalc.tables.query.model import Limit, Query
from llmcalc.tables.rows.trails import is_grouped, spreads
from llmcalc.tables.rows.wanted import MOST_PINNED


def as_shown(query: Query, result: QueryResult) -> Query:
    """The query with the rows that its limit kept, if there are few and they can be told."""
    if query.limit and 0 < result.row_count == len(result.rows) <= MOST_PINNED:
        return pinned(query, result.rows, query.values) or query
    return query


def pinned(
    query: Query, rows: Sequence[tuple[Cell, ...]], values: Sequence[Expression]
) -> Query | None:
    """The query for `values` in these rows of its result; None if their cells do not tell them."""
    if query.is_open or query.group_sets or spreads(values) or len(query.values) != len(rows[0]):
        return None
    places = [
        place
        for place, value in enumerate(query.values)
        if _is_plain(query, value) and not any(isinstance(row[place], float) for row in rows)
    ]
    told = [query.values[place] for place in places]
    if is_grouped(query) or (query.distinct and not query.distinct_on):
        keys = query.groups if is_grouped(query) else query.values
        if not all(key in told for key in keys):
            return None
        query = replace(query, having=(), qualify=(), distinct_on=(), order=(), limit=None)
    elif query.qualify or query.distinct_on or len(told) < len(query.values):
        return None
    elif query.limit:  # rows that look alike may lie on either side of it
        if query.limit.offset:
            return None
        query = replace(query, limit=Limit(Constant(str(len(rows)), "integer")))
    if not places:
        return query
    each = (And(tuple(_holds(query.values[p], row[p]) for p in places)) for row in rows)
    return replace(query, conditions=(*query.conditions, Or(tuple(dict.fromkeys(each)))))


def _is_plain(query: Query, value: Expression) -> bool:
    """Whether WHERE can test it, and gets just the cell that was shown."""
    if any(call.window or call.function.rows is not RowEffect.EACH for call in find(value, Call)):
        return False
    calls = (part for part in reaching(query, value) if isinstance(part, Call))
    return all(call.function.exactness in (Exactness.KEPT, Exactness.WHOLE) for call in calls)


def _holds(value: Expression, cell: Cell) -> Expression:
    if cell is None:
        return IsNull(value)
    text = Constant(cell_text(cell) or "", "text")
    if isinstance(cell, str):  # which is also how a time or a truth value comes
        return Comparison(value, "=", text)
    typed = Cast(text, "DATE") if isinstance(cell, date) else replace(text, kind="decimal")
    return Comparison(value, "=", typed)
