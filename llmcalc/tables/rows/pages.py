"""A page of the source rows behind a result, or of those that it left out, and why."""

from collections.abc import Iterator

from llmcalc.core.text import listed
from llmcalc.tables.cells import Cell
from llmcalc.tables.model import QueryResult, TableError
from llmcalc.tables.probes.subject import Fetch
from llmcalc.tables.query.expressions import Column, Expression, columns
from llmcalc.tables.query.model import Query, Relation
from llmcalc.tables.query.reading import QueryReader
from llmcalc.tables.query.writing import all_of, sql
from llmcalc.tables.rows.account import share_of
from llmcalc.tables.rows.partners import looks_out, pairings
from llmcalc.tables.rows.pinning import as_shown, pinned
from llmcalc.tables.rows.trails import (
    MARK,
    Trail,
    UnfollowableError,
    counted_test,
    is_on_server,
    marked,
    number,
    sortable,
    trails,
)
from llmcalc.tables.rows.wanted import PAGE_ROWS, RowsPage, RowsWanted


def page_of(query: Query, result: QueryResult, wanted: RowsWanted, fetch: Fetch) -> RowsPage:
    """`result` needs its first rows: as far as the wanted one, and `MOST_PINNED`."""
    try:
        return _page(query, result, wanted, fetch)
    except UnfollowableError as error:
        raise TableError(f"rows cannot be followed through {error}") from None


def _page(query: Query, result: QueryResult, wanted: RowsWanted, fetch: Fetch) -> RowsPage:
    values = query.values
    if wanted.column in result.columns and len(values) == len(result.columns) and not query.is_open:
        values = [values[result.columns.index(wanted.column)]]
    shown = as_shown(query, result)
    one_row = None
    if wanted.row and result.row_count > 1:
        alike = [row for row in result.rows if row == result.rows[wanted.row - 1]]
        one_row = pinned(query, alike, values)
    by_table = trails(one_row or shown, values)
    if not by_table:
        raise TableError("that result was not worked out from the rows of a table")
    name = wanted.table or next(iter(by_table))
    if name not in by_table:
        raise TableError(f"that result counted no rows of {name}, only of {listed(by_table)}")
    ways, source = by_table[name], by_table[name][0].source
    relation, test = counted_test(ways)
    causes: list[tuple[str, str]] = []
    if wanted.left_out:
        test = f"NOT coalesce({test}, false)"
        causes = list(_causes(query, values, name, is_narrowed=one_row is not None))
    [(count,)] = fetch(f"SELECT count(*) FROM {sql(relation)} WHERE {test}")
    cells = [Column(source, column).sql for column in source.columns]
    if causes:
        whens = " ".join(f"WHEN {when} THEN {place}" for place, (when, _) in enumerate(causes))
        cells.append(f"CASE {whens} END AS _cause")
    # Only a plain scan keeps the order of the file, and a server keeps none.
    is_scan = relation is source and "SELECT" not in " ".join([test, *cells])
    order = "" if is_scan else f" ORDER BY {MARK}"
    if is_on_server(source):
        order = f" ORDER BY {sortable(source)}"
    elif not is_scan:
        relation = marked(source, number(source))
    rows = fetch(
        f"SELECT {', '.join(cells)} FROM {sql(relation)} WHERE {test}{order}"
        f" LIMIT {PAGE_ROWS} OFFSET {min((wanted.page - 1) * PAGE_ROWS, count)}"
    )
    width, table = len(source.columns), source.table
    total = table.rows if table else fetch(f"SELECT count(*) FROM {sql(source)}")[0][0]
    return RowsPage(
        name,
        tuple(c.name for c in table.columns) if table else source.columns,
        tuple(c.header or c.name for c in table.columns) if table else source.columns,
        [tuple[Cell, ...](row[:width]) for row in rows],
        [causes[row[width]][1] for row in rows if causes],
        count,
        share_of(source, count, total),
        tuple(other for other in by_table if other != name),
        is_of_figure=one_row is not None or result.row_count == 1,
    )


def _causes(
    query: Query, values: list[Expression], table: str, *, is_narrowed: bool
) -> Iterator[tuple[str, str]]:
    """SQL for each reason that a row may be left out, in order, and its words. The last is true."""
    reader = QueryReader(query)
    reader.sentences()
    trail, *others = trails(query, values)[table]
    if others:
        yield "true", "no part of the query takes it"
        return
    stage, source = trail.stages[-1], trail.source
    own = [t for t in stage.tests if not stage.query.joins or _reads_only(t, source)]
    for test in own:
        for column in columns(test):
            is_unknown = f"{sql(test)} IS NULL AND {column.sql} IS NULL"
            yield is_unknown, f"{reader.heading(column)} is empty"
        yield f"NOT coalesce({sql(test)}, false)", reader.test(test, holds=False)
    rest = [f"it fails: {reader.test(test)}" for test in stage.tests if test not in own]
    for pairing in pairings(stage.query):
        if pairing.own is source and not pairing.is_kept and pairing.kind != "IN":
            partner = f"SELECT 1 FROM {sql(pairing.other)} WHERE {all_of(pairing.tests)}"
            yield f"NOT EXISTS ({partner})", f"no partner in {reader.relation(pairing.other)}"
    rest += _later_causes(trail, reader)
    if is_narrowed:
        rest.append("it belongs to another row of the result")
    yield "true", ", or ".join(dict.fromkeys(rest)) or "it has no partner that passes the join"


def _later_causes(trail: Trail, reader: QueryReader) -> Iterator[str]:
    for stage in reversed(trail.stages):
        query = stage.query
        if stage is not trail.stages[-1]:
            yield from (f"it fails: {reader.test(test)}" for test in stage.tests)
            partners = [source for source in query.sources if source is not stage.relation]
            yield from (f"no partner in {reader.relation(source)}" for source in partners)
        if stage.relation.operation.startswith(("EXCEPT", "INTERSECT")):
            yield f"it is not among {reader.relation(stage.relation)}"
        if kept := (*query.having, *query.qualify):
            yield f"{'its group' if query.groups else 'it'} fails: {reader.all_of(kept)}"
        if query.distinct_on:
            yield "it is not the first of its kind"
        if query.limit:
            yield "cut by the limit"


def _reads_only(test: Expression, source: Relation) -> bool:
    return {column.source for column in columns(test)} <= {source} and not looks_out(test)
