"""The expressions of a query. They never change, and two that say the same are equal.

A select list's alias or a position (`ORDER BY 2`) is resolved to the very object that it names.
Every negative test is a `Not`, except for `<>` and IS DISTINCT FROM.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Literal, TypeVar

from llmcalc.tables.model import ColumnInfo, TableInfo
from llmcalc.tables.names import identifier
from llmcalc.tables.query.functions import RowEffect, SqlFunction, sql_function

if TYPE_CHECKING:
    from llmcalc.tables.query.model import Query, Relation

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}  # a < b is b > a


@dataclass(frozen=True)
class Expression:
    # The defined word that the query has in its place, or in the place of a part around it.
    definition: str = field(default="", compare=False, kw_only=True)

    @property
    def operands(self) -> tuple["Expression", ...]:
        """The expressions directly inside it. Those of a subquery are not among them."""
        return tuple(_expressions(vars(self).values()))


@dataclass(frozen=True)
class Stored:
    """A column of a loaded table."""

    table: TableInfo
    info: ColumnInfo

    def __str__(self) -> str:
        return f"{self.table.name}.{self.info.name}"

    @property
    def sql(self) -> str:
        return identifier(self.info.name)

    @property
    def table_sql(self) -> str:
        return identifier(self.table.name)


@dataclass(frozen=True)
class Column(Expression):
    source: "Relation"
    name: str  # in lower case

    @property
    def sql(self) -> str:
        return f"{identifier(self.source.alias)}.{identifier(self.name)}"

    @property
    def definitions(self) -> list[tuple["Query", Expression]]:
        """What an inner query gives for it; for a UNION, what each side does."""
        return self.source.definitions(self.name)

    @property
    def stored(self) -> Stored | None:
        """The loaded column that this one is, through any inner queries that only pass it on."""
        table, names = self.source.table, self.source.columns
        if table and self.name in names:
            return Stored(table, table.columns[names.index(self.name)])
        match self.definitions:
            case [(_, Column() as passed)]:
                return passed.stored
        return None


@dataclass(frozen=True)
class Constant(Expression):
    text: str  # as typed, without quotes
    kind: Literal["text", "integer", "decimal", "boolean", "null"]

    @property
    def number(self) -> Decimal | None:
        return Decimal(self.text) if self.kind in ("integer", "decimal") else None


@dataclass(frozen=True)
class Ordering:
    value: Expression
    descending: bool = False
    empties_first: bool = False


@dataclass(frozen=True)
class Window:
    partitions: tuple[Expression, ...] = ()
    order: tuple[Ordering, ...] = ()
    frame: str = ""  # such as "ROWS BETWEEN {} PRECEDING AND CURRENT ROW"; "" for the default
    bounds: tuple[Expression, ...] = ()  # one for each {}
    ignores_empties: bool = False


@dataclass(frozen=True)
class Call(Expression):
    """A function, or an arithmetic operator. `count(*)` has no arguments."""

    name: str
    arguments: tuple[Expression, ...] = ()
    distinct: bool = False
    filter: Expression | None = None
    order: tuple[Ordering, ...] = ()
    window: Window | None = None

    @property
    def function(self) -> SqlFunction:
        return sql_function(self.name)

    @property
    def is_aggregate(self) -> bool:
        return self.function.rows is RowEffect.GROUP and not self.window


@dataclass(frozen=True)
class Cast(Expression):
    value: Expression
    type: str  # in capitals, such as DATE or DECIMAL(10, 2)
    is_try: bool = False


@dataclass(frozen=True)
class Comparison(Expression):
    left: Expression
    operator: str  # =, <>, <, <=, >, >=, IS DISTINCT FROM or IS NOT DISTINCT FROM
    right: Expression


@dataclass(frozen=True)
class Between(Expression):
    value: Expression
    low: Expression
    high: Expression


@dataclass(frozen=True)
class In(Expression):
    value: Expression
    options: tuple[Expression, ...]


@dataclass(frozen=True)
class Like(Expression):
    value: Expression
    pattern: Expression
    operator: Literal["LIKE", "ILIKE"]


@dataclass(frozen=True)
class IsNull(Expression):
    value: Expression


@dataclass(frozen=True)
class Not(Expression):
    test: Expression


@dataclass(frozen=True)
class And(Expression):
    tests: tuple[Expression, ...]
    bracketed: bool = field(default=False, compare=False)  # as it was typed


@dataclass(frozen=True)
class Or(Expression):
    tests: tuple[Expression, ...]


@dataclass(frozen=True)
class Case(Expression):
    branches: tuple[tuple[Expression, Expression], ...]  # each test, and its value
    otherwise: Expression

    @property
    def outcomes(self) -> tuple[Expression, ...]:
        return (*(value for _, value in self.branches), self.otherwise)


@dataclass(frozen=True)
class Subquery(Expression):
    """`value IN (query)` is "any" with the operator =."""

    query: "Query"
    kind: Literal["scalar", "exists", "any"] = "scalar"
    value: Expression | None = None
    operator: str = "="


@dataclass(frozen=True)
class Unresolved(Expression):
    """A name that no known column has: `current_date`, say, or a column that a PIVOT makes."""

    path: tuple[str, ...]


@dataclass(frozen=True)
class Verbatim(Expression):
    """A rare form that has no type of its own, such as a lambda."""

    sql: str
    parts: tuple[Expression, ...] = ()
    is_many: bool = False  # it stands for columns that cannot be listed, as COLUMNS('a.*') does


Parts = Expression | Iterable["Parts"] | None
_Kind = TypeVar("_Kind", bound=Expression)


def walk(parts: Parts) -> Iterator[Expression]:
    """Every expression once, each before those inside it, without entering subqueries."""
    pending, seen = list(_expressions([parts]))[::-1], set()
    while pending:
        part = pending.pop()
        if id(part) not in seen:
            seen.add(id(part))
            yield part
            pending += reversed(part.operands)


def find(parts: Parts, kind: type[_Kind]) -> list[_Kind]:
    return [part for part in walk(parts) if isinstance(part, kind)]


def columns(parts: Parts) -> list[Column]:
    return list(dict.fromkeys(find(parts, Column)))


def aggregates(parts: Parts, *names: str) -> list[Call]:
    """The calls that make one value of a group: those with these names, or else all."""
    return [c for c in find(parts, Call) if c.is_aggregate and (not names or c.name in names)]


def conjuncts(test: Expression | None) -> tuple[Expression, ...]:
    if isinstance(test, And):
        return tuple(part for inner in test.tests for part in conjuncts(inner))
    return (test,) if test else ()


def constant(part: Expression | None, *kinds: str) -> str | None:
    """The text of a constant of one of these kinds."""
    return part.text if isinstance(part, Constant) and part.kind in kinds else None


def bare(part: Expression) -> Expression:
    """An expression without the casts, rounding and defaults around it."""
    match part:
        case Cast(value) | Call("round" | "coalesce", (value, *_)):
            return bare(value)
    return part


def _expressions(items: Iterable[object]) -> Iterator[Expression]:
    for item in items:
        if isinstance(item, Expression):
            yield item
        elif isinstance(item, Ordering | Window):
            yield from _expressions(vars(item).values())
        elif isinstance(item, Iterable) and not isinstance(item, str):
            yield from _expressions(item)
