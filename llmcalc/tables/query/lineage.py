"""What a query's results are made of: data, or numbers typed in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from llmcalc.core.digits import spelled
from llmcalc.tables.model import QueryLineage
from llmcalc.tables.query.expressions import (
    Call,
    Column,
    Constant,
    Expression,
    Unresolved,
    walk,
)
from llmcalc.tables.query.flow import inputs
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.origins import origins

_DAY = re.compile(r"\s*(\d{4}-\d\d-\d\d)(?:[ T][\d:.]+)?\s*")
_NUMBER = re.compile(r"\s*[-+]?[\d,_.]+(?:e[-+]?\d+)?\s*", re.I)
_MOST_PLACES = 1000  # beyond which a number is too long to write out


def trace(query: Query, names: Sequence[str]) -> QueryLineage:
    """`names` are those of the result's columns."""
    queries = query.all()
    sources = [source for inner in queries for source in inner.sources]
    typed = (part for inner in queries for part in inner.parts if isinstance(part, Constant))
    limits = (inner.limit.rows for inner in queries if inner.limit)
    return QueryLineage(
        tuple(dict.fromkeys(text for inner in queries for text in _literals(inner))),
        tuple(dict.fromkeys(part.text for part in typed if part.kind == "text")),
        tuple(origins(query, names)),
        tuple(rows for rows in limits if rows is not None),
        frozenset(source.name for source in sources if source.table),
        frozenset(source.name for source in sources if source.kind == "result"),
        frozenset(map(str.lower, names)).union(*map(_named, queries)),
    )


def _named(query: Query) -> Iterator[str]:
    """The columns that it names. One that a * only passes on is not among them."""
    typed = tuple(output for output in query.outputs if not output.is_starred)
    for part in replace(query, outputs=typed).parts:
        if isinstance(part, Column):
            yield part.name
            if part.stored:
                yield part.stored.info.name
        elif isinstance(part, Unresolved):
            yield part.path[-1]


def _literals(query: Query) -> Iterator[str]:
    """The numbers and days typed in its own clauses."""
    skipped = {id(part) for part in _not_quantities(query)}
    shown = {
        id(part) for part in _shown([*query.values, *(p for s in query.sources for p in s.parts)])
    }
    for part in query.parts:
        if not isinstance(part, Constant) or id(part) in skipped:
            continue
        if part.number is not None:
            is_short = abs(part.number.adjusted()) < _MOST_PLACES
            yield spelled(part.number.copy_abs()) if is_short else part.text.lstrip("-")
        # 'Route 66' in a test is only a label, but elsewhere its 66 can reach the result.
        elif id(part) in shown or _DAY.fullmatch(part.text) or _NUMBER.fullmatch(part.text):
            yield from _figures(part.text)


def _shown(values: list[Expression]) -> Iterator[Expression]:
    seen: set[int] = set()
    while values:
        if id(part := values.pop()) not in seen:
            seen.add(id(part))
            yield part
            values += inputs(part)


def _not_quantities(query: Query) -> Iterator[Expression]:
    if query.limit:
        yield from walk([query.limit.count, query.limit.offset])
    for call in (part for part in query.parts if isinstance(part, Call)):
        places = (0,) if call.name == "count" else call.function.settings
        yield from (part for place, part in enumerate(call.arguments) if place in places)


def _figures(text: str) -> Iterator[str]:
    if day := _DAY.fullmatch(text):
        yield day[1]
    elif any(map(str.isdigit, text)):
        from llmcalc.figures.finder import literals_in  # slow to import, and seldom needed

        yield from literals_in(text)
