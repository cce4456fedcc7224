"""Joins that repeat rows, drop rows, or match nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue
from llmcalc.tables.model import counted
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.subject import Subject, listed
from llmcalc.tables.query.expressions import (
    Call,
    Case,
    Column,
    Comparison,
    Expression,
    Parts,
    Stored,
    Subquery,
    columns,
)
from llmcalc.tables.query.model import Query, Relation, relations
from llmcalc.tables.query.writing import Swap, all_of, sql


@dataclass(frozen=True)
class Link:
    """Two columns that a join holds equal."""

    one: Column
    other: Column
    join_type: str

    @property
    def directions(self) -> list[tuple[Column, Column]]:
        return [(self.one, self.other), (self.other, self.one)]


def repeated_rows(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        for call in _sensitive_calls(query):
            joined, used, keys = _where_joined(
                query, columns([call.arguments, call.filter]), query.keys
            )
            sources = list(dict.fromkeys(column.source for column in used))
            if not used or not joined.is_local(used) or not _may_repeat(subject, joined, sources):
                continue
            if _repeats(subject, joined, used, keys, unevenly=call.name not in ("sum", "count")):
                yield subject.doubt(
                    "join_repeats",
                    f"The join repeats rows of {listed(dict.fromkeys(map(_name, sources)))}, so"
                    f" {call.name}({used[0].name}) takes some of them more than once.",
                    "Aggregate each table in a subquery of its own before joining, or filter with"
                    " IN (SELECT ...) in place of the join.",
                )


def merged_amounts(subject: Subject) -> Iterator[Doubt]:
    """sum(DISTINCT x), the usual wrong cure for repeats, also merges rows that are only equal."""
    if Cue.DISTINCT in subject.question.cues:
        return
    for query in subject.queries:
        for call in query.measures("sum", "avg"):
            column = call.arguments[0]
            if not call.distinct or not isinstance(column, Column) or not query.is_local(call):
                continue
            place, numbering = _numbered(column.source, 0)
            merges = f"count(DISTINCT {place}) > count(DISTINCT {column.sql})"
            if subject.in_some_group(query, merges, f"{column.sql} <> 0", swaps=[numbering]):
                yield subject.doubt(
                    "merged_amounts",
                    f"{call.name}(DISTINCT {column.name}) takes different rows only once if their"
                    " amounts happen to be equal.",
                    "Leave out DISTINCT, and aggregate each table before any join.",
                )


def dropped_rows(subject: Subject) -> Iterator[Doubt]:
    """Rows that would have been added up, but whose key is not in the table that it points to."""
    for query in subject.queries:
        totals = query.measures("sum", "avg", "count")
        reads = [{column.source for column in columns(total.arguments)} for total in totals]
        inner = (link for link in links(query) if link.join_type == "INNER")
        for child, parent in (direction for link in inner for direction in link.directions):
            if not any(not sources or child.source in sources for sources in reads):
                continue
            if count := _orphans(subject, query, child, parent):
                yield subject.doubt(
                    "join_drops",
                    f"The join leaves out {counted(count, 'row')} of {_name(child.source)}"
                    f" whose {child.name} is not in {_name(parent.source)}.",
                    f"To keep them, start from {_name(child.source)} and use LEFT JOIN.",
                )


def unrelated_keys(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        pairs = [(link.one, link.other) for link in links(query)]
        for one, other in [(a.stored, b.stored) for a, b in (*pairs, *_memberships(query))]:
            if one and other and one != other and not _overlap(subject, one, other):
                yield subject.doubt(
                    "join_no_match",
                    f"{one} and {other} are matched with each other, but share no value.",
                    "Join on columns that hold the same keys, through another table if need be.",
                )


def links(query: Query) -> list[Link]:
    tests = [(test, "INNER") for test in query.conditions]
    tests += [(test, join.kind) for join in query.joins for test in join.conditions]
    found = []
    for test, join_type in tests:
        match test:
            case Comparison(Column() as one, "=", Column() as other) if one.source != other.source:
                found.append(Link(one, other, join_type))
    return found


def _memberships(query: Query) -> Iterator[tuple[Column, Column]]:
    """The two columns of each `a IN (SELECT b ...)`."""
    for part in query.parts:
        match part:
            case Subquery(Query(values=[Column() as other]), "any", Column() as one, "="):
                yield one, other


def _sensitive_calls(query: Query) -> list[Call]:
    """One count over a join is usually meant to count its pairs. Counts of two tables are not."""
    counts = [call for call in query.measures("count") if not call.distinct and call.arguments]
    counts = [call for call in counts if isinstance(call.arguments[0], Column)]
    tables = {column.source for column in columns(counts)}
    sums = [call for call in query.measures("sum", "avg", "median") if not call.distinct]
    sums = [call for call in sums if not _only_counts(call.arguments[0])]
    return sums + (counts if len(tables) > 1 else [])


def _only_counts(value: Expression) -> bool:
    """Whether `value` is a CASE that gives constants, so that its sum is a count."""
    return isinstance(value, Case) and not columns(value.outcomes)


def _where_joined(
    query: Query, used: list[Column], keys: list[Expression]
) -> tuple[Query, list[Column], list[Expression]]:
    """Follow expressions down to the inner query that joins, if it only passes its rows on."""
    inner = query.sources[0].inner if len(query.sources) == 1 else None
    if not inner or query.conditions or inner.keys or inner.measures():
        return query, used, keys
    if inner.qualify or inner.distinct or inner.limit:
        return query, used, keys

    def inside(parts: Parts) -> list[Column]:
        return columns(value for column in columns(parts) for _, value in column.definitions)

    return _where_joined(inner, inside(used), [*inside(keys)])


def _may_repeat(subject: Subject, query: Query, sources: list[Relation]) -> bool:
    """No, if every other source is reached by a key that is unique in it. That is quick to see."""
    reached = set(sources)
    for join in query.joins:
        if join.kind in ("SEMI", "ANTI"):
            reached.update(relations(join.right))
    steps = [step for link in links(query) for step in link.directions]
    while step := next((s for s in steps if s[0].source in reached), None):
        steps.remove(step)
        if step[1].source not in reached and _is_unique(subject, step[1]):
            reached.add(step[1].source)
    return not reached.issuperset(query.sources)


def _repeats(
    subject: Subject, query: Query, used: list[Column], keys: list[Expression], *, unevenly: bool
) -> bool:
    """An average is none the worse if all the rows of its group are repeated equally often."""
    sources = dict.fromkeys(column.source for column in used)
    places, swaps = zip(*(_numbered(source, n) for n, source in enumerate(sources)), strict=True)
    groups = [f"_group{n}" for n in range(len(keys))]
    items = "".join(f"{sql(key)} AS {name}, " for key, name in zip(keys, groups, strict=True))
    rows = subject.rows(query, " OR ".join(f"{c.sql} IS NOT NULL" for c in used), swaps=swaps)
    copies = (
        f"SELECT {items}count(*) AS _copies {rows} GROUP BY {', '.join([*places, *map(sql, keys)])}"
    )
    test = f"max(_copies) > {'min(_copies)' if unevenly else 1}"
    grouped = f"GROUP BY {', '.join(groups) or '()'}"
    return bool(subject.fetch(f"SELECT 1 FROM ({copies}) _c {grouped} HAVING {test} LIMIT 1"))


def _numbered(source: Relation, number: int) -> tuple[str, Swap]:
    """A column that tells its rows apart, and the swap that gives it that column."""
    name = f"_place{number}"
    numbered = f"SELECT *, row_number() OVER () AS {name} FROM {{}}"
    return f"{identifier(source.alias)}.{name}", (source, numbered)


def _orphans(subject: Subject, query: Query, child: Column, parent: Column) -> int:
    rows, keys = child.source.table, parent.source.table
    if not rows or not keys or rows is keys or not query.is_local([child, parent]):
        return 0
    tests = [*query.conditions, *(test for join in query.joins for test in join.conditions)]
    filters = [test for test in tests if len({c.source for c in columns(test)}) == 1]
    if any(columns(test)[0].source is not child.source for test in filters):
        return 0  # only rows with a certain parent are wanted
    if not _is_unique(subject, parent):
        return 0
    [(count, total)] = subject.fetch(
        f"SELECT count(*) FILTER (WHERE {parent.sql} IS NULL), count(*) FROM {sql(child.source)}"
        f" LEFT JOIN {sql(parent.source)} ON {child.sql} = {parent.sql} WHERE {all_of(filters)}"
    )
    if count in (0, total):  # if none match, `unrelated_keys` says so
        return 0
    is_own_key = child.name == rows.columns[0].name or parent.name != keys.columns[0].name
    return 0 if is_own_key and _is_unique(subject, child) else int(count)


def _is_unique(subject: Subject, column: Column) -> bool:
    stored = column.stored if column.source.table else None
    return bool(stored and subject.is_unique(stored.table, stored.info.name))


def _overlap(subject: Subject, one: Stored, other: Stored) -> bool:
    small, large = sorted((one, other), key=lambda stored: stored.table.rows)
    is_mixed = (one.info.type == "VARCHAR") != (other.info.type == "VARCHAR")
    cast = "::VARCHAR" if is_mixed else ""
    keys = f"SELECT {small.sql}{cast} FROM {small.table_sql}"
    shared = f"SELECT 1 FROM {large.table_sql} WHERE {large.sql}{cast} IN ({keys}) LIMIT 1"
    return not small.table.rows or bool(subject.fetch(shared))


def _name(source: Relation) -> str:
    return source.name or "a subquery"
