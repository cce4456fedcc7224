"""Rows that loading told apart, but that the query takes together or by the wrong clock."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.expressions import Call, Column, Comparison, Expression, columns, find
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.writing import Swap, sql

# These take a time as an instant, which is the same on every clock.
_INSTANTS = ("-", "+", "min", "max", "count", "arg_min", "arg_max", "epoch", "age", "lag", "lead")


def totals_among_parts(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        for source in query.sources:
            if not (source.table and source.table.level_column):
                continue
            level = Column(source, source.table.level_column)
            if level not in columns(query.conditions) and _mixes_levels(subject, query, level):
                yield subject.doubt(
                    "totals_among_parts",
                    f"Some rows of {source.name} are sums of other rows, and the query takes both"
                    f" kinds together; {level.name} = 0 keeps to the plain ones.",
                    "Add that condition, or pick the total's own row.",
                )


def _mixes_levels(subject: Subject, query: Query, level: Column) -> bool:
    mixed = f"min({level.sql}) < max({level.sql})"
    for call in query.measures():
        tests = [f"rtrim({sql(value)}::VARCHAR, '0.') <> ''" for value in call.arguments[:1]]
        if subject.in_some_group(query, mixed, call.filter or "true", *tests):
            return True
    is_used_further = (
        bool(query.limit and query.order)
        or any(call.window and not call.window.partitions for call in find(query.values, Call))
        or (query is not subject.query and bool(subject.query.measures() or subject.query.limit))
    )
    return is_used_further and bool(subject.fetch(f"SELECT {mixed} {subject.rows(query)}")[0][0])


def shifted_days(subject: Subject) -> Iterator[Doubt]:
    """23:30-05:00 on the last of a month is in the next month in UTC."""
    for query in subject.queries:
        swaps: dict[str, list[Swap]] = {}
        for column in (c for part in query.parts for c in _on_the_calendar(part)):
            if not (column.stored and (local := column.stored.info.local_column)):
                continue
            if local in column.source.columns:
                swaps.setdefault(local, []).append((column, Column(column.source, local)))
                continue
            rows = f"SELECT * REPLACE ({identifier(local)} AS {column.stored.sql}) FROM {{}}"
            read = (s for inner in subject.queries for s in inner.sources)
            swaps[local] = [(s, rows) for s in read if s.table == column.stored.table]
        for local, own in swaps.items():
            if subject.changes(*own):
                yield subject.doubt(
                    "shifted_time",
                    f"The query goes by UTC. With {local}, the times as the file wrote them, the"
                    " result is different.",
                    f"Use {local}, unless the question asks for UTC.",
                )


def _on_the_calendar(part: Expression) -> list[Column]:
    """The columns whose day or hour `part` may look at."""
    own = [operand for operand in part.operands if isinstance(operand, Column)]
    is_instant = isinstance(part, Call) and (part.name in _INSTANTS or bool(part.window))
    return [] if is_instant or (isinstance(part, Comparison) and len(own) == 2) else own
