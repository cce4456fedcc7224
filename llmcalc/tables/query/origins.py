"""What each column of a query's result is, in what unit, and which stored columns went into it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from llmcalc.core.kinds import Kind, Term, kind_of_product, kind_of_sum, kind_of_term, term_of
from llmcalc.tables.model import Origin
from llmcalc.tables.query.expressions import (
    Call,
    Case,
    Cast,
    Column,
    Constant,
    Expression,
    Subquery,
    Unresolved,
    Verbatim,
    constant,
)
from llmcalc.tables.query.flow import inputs
from llmcalc.tables.query.functions import UnitRule
from llmcalc.tables.query.model import Query


def origins(query: Query, names: Sequence[str]) -> list[Origin]:
    """One for each column of the result. One that cannot be followed counts as computed."""
    follower = _Follower()
    if len(query.outputs) == len(names) and not query.is_open:
        return [follower.origin(query, value) for value in query.values]
    named = [(o.name, o.value) for o in query.outputs]
    for star in (o.value for o in query.outputs if o.is_starred and not o.name):
        named += [(part.name, part) for part in star.operands if isinstance(part, Column)]
    found = ([follower.origin(query, v) for n, v in named if n == name.lower()] for name in names)
    return [_either(some) if some else _of_rows(query) for some in found]


class _Follower:
    def __init__(self) -> None:
        self._known: dict[int, Origin] = {}  # an alias or an inner column may be used many times

    def origin(self, query: Query, part: Expression) -> Origin:
        if id(part) not in self._known:
            self._known[id(part)] = self._follow(query, part)
        return self._known[id(part)]

    def _follow(self, query: Query, part: Expression) -> Origin:
        match part:
            case Column():
                return self._column(query, part)
            case Subquery(inner, "scalar") if len(inner.outputs) == 1:
                return self.origin(inner, inner.values[0])
            case Subquery(inner):
                return _of_rows(inner)
            case Unresolved() | Verbatim(is_many=True):
                return _of_rows(query)
            case Call(_, (first, *_)) if part.function.unit is UnitRule.PICKED:
                return self.origin(query, first)
            case Call("*" | "/", (_, _)):
                factors = list(_factors(part))
                above = [self._term(query, factor) for factor, divides in factors if not divides]
                below = [self._term(query, factor) for factor, divides in factors if divides]
                made_of = [self.origin(query, factor) for factor, _ in factors]
                return _made_of(made_of, kind_of_product(above, below))
        values = [inner for inner in inputs(part) if not constant(inner, "null")]
        kind = _kind(part, [self._term(query, inner) for inner in values])
        made_of = [self.origin(query, inner) for inner in part.operands]
        if kind is Kind.COUNT or (isinstance(part, Call) and part.window):
            made_of.append(_of_rows(query))
        # Only a value that reaches the result gives it a unit: a CASE may test euros for dollars.
        return _made_of(made_of, kind, [self.origin(query, inner) for inner in values])

    def _column(self, query: Query, column: Column) -> Origin:
        source = column.source
        if source.table and (stored := column.stored):
            table, read = frozenset([stored.table.name]), frozenset([str(stored)])
            return Origin(stored.info.kind, stored.info.unit, table, read, stored=True)
        if source.kind == "result":
            return source.origins[source.columns.index(column.name)]
        if source.kind == "recursive" or not column.definitions:
            return _of_rows(query)
        return _either([self.origin(inner, value) for inner, value in column.definitions])

    def _term(self, query: Query, part: Expression) -> Term:
        inner = part
        while isinstance(inner, Cast):
            inner = inner.value
        if isinstance(inner, Constant) and inner.number is not None:
            return term_of(inner.number)
        return self.origin(query, part).kind


def _kind(part: Expression, terms: list[Term]) -> Kind:
    match part:
        case Case():
            return Kind.COUNT if set(terms) == {0, 1} else kind_of_sum(terms)  # once summed
        case Cast() if terms:
            return kind_of_term(terms[0])
        case Call("avg", (averaged,)) if terms == [Kind.COUNT]:
            return Kind.RATIO if isinstance(averaged, Case) else Kind.UNKNOWN
        case Call() if part.function.unit is UnitRule.FIRST and terms:
            return kind_of_term(terms[0])
        case Call() if part.function.unit is UnitRule.SHARED:
            return kind_of_sum(terms)
        case Call():
            kinds = {UnitRule.COUNT: Kind.COUNT, UnitRule.RATIO: Kind.RATIO}
            return kinds.get(part.function.unit, Kind.UNKNOWN)
    return Kind.UNKNOWN


def _factors(part: Expression, divides: bool = False) -> Iterator[tuple[Expression, bool]]:
    match part:
        case Call("*" | "/" as operator, (left, right)):
            yield from _factors(left, divides)
            yield from _factors(right, divides ^ (operator == "/"))
        case _:
            yield part, divides


def _of_rows(query: Query) -> Origin:
    """The origin of a value that rests on the query's rows, and on no known column."""
    inner = [q for s in query.sources if s.kind != "result" for own in s.queries for q in own.all()]
    sources = [source for read in (query, *inner) for source in read.sources]
    earlier = (origin.tables for source in sources for origin in source.origins)
    return Origin(tables=frozenset(s.name for s in sources if s.table).union(*earlier))


def _made_of(parts: Sequence[Origin], kind: Kind, values: Sequence[Origin] = ()) -> Origin:
    units = {part.unit for part in values or parts if part.kind is kind}
    has_unit = kind in (Kind.MONEY, Kind.QUANTITY) and len(units) == 1
    return Origin(
        kind,
        units.pop() if has_unit else None,
        frozenset().union(*(part.tables for part in parts)),
        frozenset().union(*(part.columns for part in parts)),
    )


def _either(alternatives: Sequence[Origin]) -> Origin:
    if len(alternatives) == 1:
        return alternatives[0]
    merged = _made_of(alternatives, kind_of_sum(part.kind for part in alternatives))
    return replace(merged, stored=all(part.stored for part in alternatives))
