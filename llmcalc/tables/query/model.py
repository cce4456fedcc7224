"""One SELECT, with its sources, joins, conditions, groups, measures, order and limit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from llmcalc.tables.model import Origin, TableInfo
from llmcalc.tables.query.expressions import (
    Call,
    Column,
    Constant,
    Expression,
    Ordering,
    Parts,
    Subquery,
    Verbatim,
    aggregates,
    columns,
    constant,
    walk,
)


@dataclass(frozen=True, eq=False)
class Relation:
    """One item of a FROM clause.

    A common table expression is an inner query at each place that names it. A UNION is one
    relation with several `queries`, from which a `Query` around it selects.
    """

    kind: Literal["table", "result", "query", "recursive", "other"]
    alias: str
    columns: tuple[str, ...] = ()  # in lower case; those that are known
    name: str = ""  # of the table, the earlier result or the common table expression
    table: TableInfo | None = None
    queries: tuple["Query", ...] = ()
    operation: str = ""  # between the queries, such as UNION ALL or EXCEPT
    origins: tuple[Origin, ...] = ()  # of an earlier result's columns
    is_open: bool = False  # it has columns that are not known
    is_renamed: bool = False  # its columns were named anew, as in `t(a, b)`
    # Any other kind, such as a PIVOT, VALUES or range(5): its SQL, and what stands in it.
    sql: str = ""
    parts: tuple[Expression, ...] = ()

    @property
    def inner(self) -> "Query | None":
        """The one query whose rows it has: a subquery's, or an earlier result's."""
        return self.queries[0] if len(self.queries) == 1 and self.kind != "other" else None

    def definitions(self, name: str) -> list[tuple["Query", Expression]]:
        """What each of its queries gives for a column. None do, if that cannot be told."""
        if self.kind == "other" or name not in self.columns or (self.is_open and self.is_renamed):
            return []
        if self.is_open or "BY NAME" in self.operation:
            found = [(q, o.value) for q in self.queries for o in q.outputs if o.name == name]
            return found if len(self.queries) == 1 or not self.is_open else []
        place = self.columns.index(name)
        if any(len(query.outputs) != len(self.columns) for query in self.queries):
            return []
        return [(query, query.outputs[place].value) for query in self.queries]


@dataclass(frozen=True, eq=False)
class Join:
    """USING and NATURAL are spelt out as conditions. A comma is an INNER join with none."""

    kind: str  # INNER, LEFT, RIGHT, FULL, SEMI or ANTI
    left: "Relation | Join"
    right: "Relation | Join"
    conditions: tuple[Expression, ...] = ()
    method: str = ""  # ASOF or POSITIONAL


@dataclass(frozen=True)
class Output:
    name: str  # in lower case; "" if it has none of its own
    value: Expression
    is_starred: bool = False  # a * gave it, and the query does not name it


@dataclass(frozen=True)
class Limit:
    count: Expression | None
    offset: Expression | None = None
    is_percent: bool = False

    @property
    def rows(self) -> int | None:
        """How many rows it keeps, if that is typed as a number."""
        typed = constant(self.count, "integer")
        return int(typed) if typed and not self.is_percent else None


@dataclass(frozen=True, eq=False)
class Query:
    outputs: tuple[Output, ...]  # with each * written out
    source: Relation | Join | None = None
    conditions: tuple[Expression, ...] = ()  # the tests that WHERE joins with AND
    groups: tuple[Expression, ...] = ()
    group_sets: tuple[tuple[int, ...], ...] = ()  # places in `groups`, for ROLLUP and its like
    having: tuple[Expression, ...] = ()
    qualify: tuple[Expression, ...] = ()
    distinct: bool = False
    distinct_on: tuple[Expression, ...] = ()
    order: tuple[Ordering, ...] = ()
    limit: Limit | None = None
    sample: str = ""  # its USING SAMPLE clause

    @cached_property
    def sources(self) -> list[Relation]:
        return relations(self.source)

    @cached_property
    def joins(self) -> list[Join]:
        """Each after those inside it."""
        return list(_joins(self.source))

    @property
    def values(self) -> list[Expression]:
        return [output.value for output in self.outputs]

    @property
    def is_open(self) -> bool:
        """Whether it has columns that `outputs` does not list one by one."""
        return any(isinstance(part, Verbatim) and part.is_many for part in walk(self.values))

    @cached_property
    def parts(self) -> list[Expression]:
        """Every expression in its own clauses."""
        limit = [self.limit.count, self.limit.offset] if self.limit else []
        in_from = [[j.conditions for j in self.joins], [s.parts for s in self.sources]]
        clauses: Parts = [self.values, in_from, self.conditions, self.groups, self._late, limit]
        return list(walk(clauses))

    def measures(self, *names: str) -> list[Call]:
        """Its aggregates: those with these names, or else all."""
        return aggregates([self.values, self._late], *names)

    @cached_property
    def keys(self) -> list[Expression]:
        """What its rows are grouped by. Being matched to an outer row groups them too."""
        matched = columns(test for test in self.conditions if not self.is_local(test))
        keys = (key for key in (*self.groups, *matched) if not isinstance(key, Constant))
        return [key for key in keys if self.is_local(key)]

    def is_local(self, parts: Parts) -> bool:
        """Whether `parts` can be worked out without a row of a query around this one."""
        return all(column.source in self.sources for column in columns(parts))

    @cached_property
    def is_correlated(self) -> bool:
        inside = {source for query in self.all() for source in query.sources}
        used = (part for query in self.all() for part in query.parts)
        return any(isinstance(part, Column) and part.source not in inside for part in used)

    @property
    def nested(self) -> list["Query"]:
        """The queries directly inside it. An earlier result's is not one of them."""
        in_from = [q for source in self.sources if source.kind != "result" for q in source.queries]
        return in_from + [part.query for part in self.parts if isinstance(part, Subquery)]

    def all(self) -> list["Query"]:
        """Itself, then each query inside it, once."""
        found: dict[Query, None] = {}
        pending = [self]
        while pending:
            if (query := pending.pop()) not in found:
                found[query] = None
                pending += reversed(query.nested)
        return list(found)

    @property
    def _late(self) -> Parts:
        return [self.having, self.qualify, self.distinct_on, [key.value for key in self.order]]


def relations(source: Relation | Join | None) -> list[Relation]:
    if isinstance(source, Join):
        return relations(source.left) + relations(source.right)
    return [source] if source else []


def _joins(source: Relation | Join | None) -> Iterator[Join]:
    if isinstance(source, Join):
        yield from _joins(source.left)
        yield from _joins(source.right)
        yield source
