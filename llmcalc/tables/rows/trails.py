"""The ways by which the rows of a table reach a result, and SQL that follows them there.

Each source row is marked, and each query on the way passes the marks on. A query that merges rows
passes on its keys instead, and the rows of the groups that arrive are then looked up by those keys.
The SQL is plain enough for a server.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from llmcalc.tables.model import TableError
from llmcalc.tables.names import identifier
from llmcalc.tables.query.expressions import (
    Call,
    Column,
    Constant,
    Expression,
    Or,
    Subquery,
    aggregates,
    columns,
    find,
)
from llmcalc.tables.query.functions import RowEffect, UnitRule
from llmcalc.tables.query.model import Join, Output, Query, Relation, relations
from llmcalc.tables.query.shapes import narrowed
from llmcalc.tables.query.writing import all_of, sql

MARK = "_mark"
_PRESENT = Constant("1", "integer")  # which an outer join turns to NULL, unlike an empty key


class UnfollowableError(TableError):
    """Rows cannot be followed through this, which the message names."""


@dataclass(frozen=True)
class Stage:
    """One query on the way, and the item of its FROM clause through which the rows come."""

    query: Query
    relation: Relation
    measures: tuple[Call, ...]  # those of the query's aggregates that reach the result

    @property
    def tests(self) -> list[Expression]:
        """WHERE, and what a row must pass for some measure to take it, as with FILTER."""
        picks = [narrowed(measure)[1] for measure in self.measures]
        if not picks or not all(picks):
            return list(self.query.conditions)
        different = tuple(dict.fromkeys(filter(None, picks)))
        return [*self.query.conditions, Or(different) if different[1:] else different[0]]

    @property
    def is_cut(self) -> bool:
        """Whether rows can drop out after WHERE."""
        query = self.query
        return bool(query.having or query.qualify or query.limit or query.distinct_on)

    @property
    def passes_all(self) -> bool:
        is_whole = self.relation.operation.split(" ")[0] in ("", "UNION")
        return is_whole and not (self.tests or self.is_cut or self.query.joins)


@dataclass(frozen=True)
class Trail:
    stages: tuple[Stage, ...]  # from the first that can drop a row, down to the source
    is_measured: bool  # the result's figures are made of this source's cells

    @property
    def source(self) -> Relation:
        return self.stages[-1].relation

    @property
    def is_direct(self) -> bool:
        """Whether one FROM and WHERE decide which rows are counted."""
        return len(self.stages) == 1 and not self.stages[0].is_cut

    @property
    def tests(self) -> list[Expression] | None:
        """The tests on a row that alone decide whether it is counted, if it is that simple."""
        stage = self.stages[0]
        return stage.tests if self.is_direct and not stage.query.joins else None

    def arrivals(self, mark: str) -> str:
        """A query for the `mark` of each row that was counted, as often as it was."""
        relation = marked(self.source, mark)
        carried: list[Expression] = [Column(relation, MARK)]
        merges: list[tuple[str, list[Expression]]] = []  # rows before each merge, and its keys
        for depth, stage in reversed(list(enumerate(self.stages))):
            query = replace(stage.query, source=_with(stage.query.source, stage.relation, relation))
            found = _select(carried, query.source, stage.tests)
            if not depth and not stage.is_cut:
                break
            if (keys := _merged_by(query)) is not None:
                merges.append((found, keys))
                carried = [_PRESENT, *keys]
            names = [f"_carried{depth}_{place}" for place in range(len(carried))]
            query = replace(query, outputs=(*query.outputs, *map(Output, names, carried)))
            above = self.stages[depth - 1].relation if depth else Relation("query", "_top")
            relation = _holding(above, stage.query, query, names)
            carried = [Column(relation, name) for name in names]
            found = _select(carried, relation, [])
            if above.operation:  # which compares whole rows, and so merges them by every column
                merges.append(
                    (found, [Column(relation, n) for n in relation.columns[: -len(names)]])
                )
                shared = relation.columns[: -len(names)]
                relation = marked(above, "1")
                carried = [Column(relation, name) for name in (MARK, *shared)]
        for rows, keys in reversed(merges):
            same = [f"_kept._m{n} IS NOT DISTINCT FROM {sql(k)}" for n, k in enumerate(keys, 1)]
            kept = f"SELECT 1 FROM ({found}) AS _kept WHERE {all_of(['_kept._m0 = 1', *same])}"
            found = f"{rows} AND EXISTS ({kept})"
        return f"SELECT _m0 AS {MARK} FROM ({found}) AS _found WHERE _m0 IS NOT NULL"


def trails(query: Query, values: Sequence[Expression] | None = None) -> dict[str, list[Trail]]:
    """By table, the measured ones first: each way into `values`, or else into the whole result."""
    found: list[Trail] = []
    for stages, is_measured, _ in _ways(query, values or query.values):
        while len(stages) > 1 and stages[0].passes_all:
            stages = stages[1:]
        found.append(Trail(stages, is_measured))
    by_table: dict[str, list[Trail]] = {}
    for trail in sorted(found, key=lambda trail: not trail.is_measured):
        by_table.setdefault(trail.source.name, []).append(trail)
    return by_table


def counted_test(ways: Sequence[Trail]) -> tuple[Relation, str]:
    """A table to select from, and SQL that is true of those of its rows that were counted."""
    source = ways[0].source
    simple = [t.tests for t in ways if t.tests is not None and t.source.alias == source.alias]
    if any(trail.tests == [] for trail in ways):
        return source, "true"
    if len(simple) == len(ways):
        return source, " OR ".join(f"({all_of(tests)})" for tests in simple)
    numbers = " UNION ALL ".join(trail.arrivals(number(trail.source)) for trail in ways)
    numbered = marked(source, number(source))
    return numbered, f"{Column(numbered, MARK).sql} IN ({numbers})"


def number(source: Relation) -> str:
    """SQL that tells its rows apart, alike in each scan. A server's rows come in any order."""
    order = f"ORDER BY {sortable(source)}" if is_on_server(source) else ""
    return f"row_number() OVER ({order})"


def sortable(source: Relation) -> str:
    stored = source.table.columns if source.table else ()
    is_plain = (not any(s in c.type.upper() for s in ("JSON", "MAP", "[")) for c in stored)
    names = (name for name, plain in zip(source.columns, is_plain, strict=False) if plain)
    return ", ".join(Column(source, name).sql for name in names)


def is_on_server(source: Relation) -> bool:
    return bool(source.table and source.table.storage == "server")


def marked(source: Relation, mark: str) -> Relation:
    alias = identifier(source.alias)
    text = f"(SELECT {alias}.*, {mark} AS {MARK} FROM {sql(source)}) AS {alias}"
    return Relation("other", source.alias, sql=text)


def is_grouped(query: Query) -> bool:
    return bool(query.groups or query.having or query.measures())


def spreads(values: Sequence[Expression]) -> bool:
    """Whether a value is made from other rows than its own, as a running total or a share is."""
    calls = (call for call in find(values, Call) if call.window)
    return any(
        c.function.rows is RowEffect.GROUP or c.function.unit is UnitRule.FIRST for c in calls
    )


def _ways(
    query: Query, values: Sequence[Expression]
) -> Iterator[tuple[tuple[Stage, ...], bool, bool]]:
    """The stages, whether the source is measured, and whether later queries can drop its rows."""
    if query.sample:
        raise UnfollowableError("a random sample")
    is_final = spreads(values)  # every row has a part in those that are kept
    if is_final:
        query = replace(query, qualify=(), distinct=False, distinct_on=(), order=(), limit=None)
    measures = tuple(aggregates(values))
    measured = {column.source for column in columns([m.arguments for m in measures] or values)}
    tested = {s for j in query.joins if j.kind in ("SEMI", "ANTI") for s in relations(j.right)}
    for source in (source for source in query.sources if source not in tested):
        stage, is_measured = Stage(query, source, measures), source in measured or not measured
        if source.table or (source.kind == "result" and not _can_enter(source)):
            yield (stage,), is_measured, is_final
            continue
        used = [column for column in columns(values) if column.source is source]
        for inner in _sides(source):
            given = [value for c in used for owner, value in c.definitions if owner is inner]
            for stages, below, has_ended in _ways(inner, given or inner.values):
                stages = stages if has_ended else (stage, *stages)
                yield stages, is_measured and below, has_ended or is_final
    for part in find(values, Subquery):
        if part.kind == "scalar" and not part.query.is_correlated:
            yield from ((s, m, True) for s, m, _ in _ways(part.query, part.query.values))


def _sides(source: Relation) -> Sequence[Query]:
    """The queries whose rows it has."""
    read = (s for query in source.queries for inner in query.all() for s in inner.sources)
    if not any(one.table or one.kind == "result" for one in read):
        return ()
    if source.kind in ("other", "recursive"):
        raise UnfollowableError("a recursive query" if source.name else "a pivot or a sample")
    if source.kind != "result" and any(query.is_correlated for query in source.queries):
        raise UnfollowableError("a subquery that is run for each row")
    return source.queries[:1] if source.operation.startswith("EXCEPT") else source.queries


def _can_enter(result: Relation) -> bool:
    """An earlier result is kept here, so its rows cannot be matched with a server's."""
    sources = [source for query in result.queries[0].all() for source in query.sources]
    if not sources or any(source.kind == "other" or is_on_server(source) for source in sources):
        return False
    return any(source.table or source.kind == "result" for source in sources)


def _merged_by(query: Query) -> list[Expression] | None:
    """What the rows that go into one of its own have in common. None if it merges none."""
    is_distinct = query.distinct and not query.distinct_on
    if query.group_sets:
        raise UnfollowableError("subtotals")
    if is_distinct and (query.is_open or is_grouped(query) or _is_windowed(query)):
        raise UnfollowableError("this use of DISTINCT")
    if not (is_distinct or is_grouped(query)):
        return None
    keys = query.values if is_distinct else query.groups
    return [key for key in keys if not isinstance(key, Constant)]


def _is_windowed(query: Query) -> bool:
    calls = find([query.values, query.qualify], Call)
    return any(call.window or call.function.rows is RowEffect.EXPANDS for call in calls)


def _holding(relation: Relation, old: Query, new: Query, added: list[str]) -> Relation:
    """The relation with only `new`, which is its query `old` with columns added."""
    names = [output.name for output in old.outputs]
    if "BY NAME" not in relation.operation:
        names = list(relation.columns)
    if old.is_open and relation.operation:
        raise UnfollowableError("columns that cannot be listed")
    is_open = old.is_open or not names
    return Relation("query", relation.alias, (*names, *added), queries=(new,), is_open=is_open)


def _select(
    marks: list[Expression], source: Relation | Join | None, tests: list[Expression]
) -> str:
    assert source
    items = ", ".join(f"{sql(mark)} AS _m{place}" for place, mark in enumerate(marks))
    return f"SELECT {items} FROM {sql(source)} WHERE {all_of(tests)}"


def _with(source: Relation | Join | None, old: Relation, new: Relation) -> Relation | Join:
    if isinstance(source, Join):
        left, right = _with(source.left, old, new), _with(source.right, old, new)
        return replace(source, left=left, right=right)
    return new if source is old or source is None else source
