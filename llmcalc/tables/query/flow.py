"""Follows values through a query: which expressions can reach a column of its result."""

from collections.abc import Callable, Iterator, Sequence

from llmcalc.tables.query.expressions import (
    Call,
    Case,
    Column,
    Expression,
    Subquery,
    Unresolved,
    Verbatim,
    find,
)
from llmcalc.tables.query.functions import Exactness
from llmcalc.tables.query.model import Query, Relation


def inputs(part: Expression) -> Sequence[Expression]:
    """The operands whose values can reach its own, unlike a CASE's tests or a window's order."""
    if isinstance(part, Case):
        return part.outcomes
    if isinstance(part, Call) and part.name.startswith("quantile") and len(part.arguments) == 1:
        return [key.value for key in part.order]  # WITHIN GROUP
    return part.arguments if isinstance(part, Call) else part.operands


def reaching(query: Query, value: Expression) -> Iterator[Expression]:
    """`value`, and each expression whose value can reach it, through any inner queries.

    Where a column cannot be followed, all that may be behind it is given. A count ends the trail.
    """
    pending, seen = [(query, value)], set()
    recursive = {
        s.name: s for q in query.all() for s in q.sources if s.kind == "recursive" and s.queries
    }
    while pending:
        owner, part = pending.pop()
        if id(part) in seen:
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, Column):
            source = part.source
            if source.kind == "recursive":  # its own step names it too
                source = recursive.get(source.name, source)
            if source.kind != "result":
                pending += source.definitions(part.name) or _all_behind(owner, source)
        elif isinstance(part, Subquery):
            pending += [(part.query, inner) for inner in part.query.values]
        elif isinstance(part, Unresolved) or (isinstance(part, Verbatim) and part.is_many):
            pending += [p for s in owner.sources if s.is_open for p in _all_behind(owner, s)]
        if not isinstance(part, Call) or part.function.exactness is not Exactness.WHOLE:
            pending += [(owner, inner) for inner in inputs(part)]


def output_values(query: Query, names: Sequence[str]) -> list[list[Expression]]:
    """What may stand behind each column of the result: one expression, unless a * is unclear."""
    if len(query.outputs) == len(names) and not query.is_open:
        return [[value] for value in query.values]
    unnamed = [o.value for o in query.outputs if not o.name or find(o.value, Verbatim)]
    return [
        [o.value for o in query.outputs if o.name == name.lower()] + unnamed or query.values
        for name in names
    ]


def reached_by(query: Query, names: Sequence[str], test: Callable[[Expression], bool]) -> set[int]:
    """The places of the result's columns that an expression which passes `test` can reach."""
    return {
        place
        for place, values in enumerate(output_values(query, names))
        if any(test(part) for value in values for part in reaching(query, value))
    }


def _all_behind(owner: Query, source: Relation) -> list[tuple[Query, Expression]]:
    given = [(query, value) for query in source.queries for value in query.values]
    return given + [(owner, part) for part in source.parts]
