"""Joins that repeat rows, drop rows, or match nothing."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from llmcalc.core.doubts import Doubt
from llmcalc.tables.model import counted
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.expressions import COUNTS, SUMS, conjuncts, modifier, references
from llmcalc.tables.probes.scope import Column, Select, Source, Stored
from llmcalc.tables.probes.subject import Subject, listed
from llmcalc.tables.sql.syntax import Node, arguments, function_name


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
    for select in subject.selects:
        for call in _sensitive_calls(select):
            used = [arguments(call), call["filter"]]
            joined, used_there, keys = _where_joined(select, used, select.keys)
            columns = joined.columns(used_there)
            sources = list(dict.fromkeys(column.source for column in columns))
            if not columns or not joined.is_local(used_there):
                continue
            if not _may_repeat(subject, joined, sources):
                continue
            is_average = function_name(call) not in ("sum", "count")
            if _repeats(subject, joined, columns, keys, unevenly=is_average):
                names = listed(dict.fromkeys(_name(source) for source in sources))
                yield subject.doubt(
                    "join_repeats",
                    f"The join repeats rows of {names}, so {function_name(call)}"
                    f"({columns[0].name}) takes some of them more than once.",
                    "Aggregate each table in a subquery of its own before joining, or filter with"
                    " IN (SELECT ...) in place of the join.",
                )


def merged_amounts(subject: Subject) -> Iterator[Doubt]:
    """sum(DISTINCT x), the usual wrong cure for repeats, also merges rows that are only equal."""
    if re.search(r"\b(?:distinct|different|unique)\b", subject.question, re.I):
        return
    for select in subject.selects:
        for call in (call for call in select.aggregates(SUMS) if call["distinct"]):
            column = select.column(arguments(call)[0])
            if not column or not select.is_local(call):
                continue
            numbered = "SELECT *, row_number() OVER () AS _place FROM {}"
            rows = f"count(DISTINCT {identifier(column.source.alias)}._place)"
            with subject.reading(column.source, numbered):
                merges = f"{rows} > count(DISTINCT {column.sql})"
                found = subject.in_some_group(select, merges, f"{column.sql} <> 0")
            if found:
                yield subject.doubt(
                    "merged_amounts",
                    f"{function_name(call)}(DISTINCT {column.name}) takes different rows only once"
                    " if their amounts happen to be equal.",
                    "Leave out DISTINCT, and aggregate each table before any join.",
                )


def dropped_rows(subject: Subject) -> Iterator[Doubt]:
    """Rows that would have been added up, but whose key is not in the table that it points to."""
    for select in subject.selects:
        totals = select.aggregates(SUMS | COUNTS)
        for link in _links(select) if totals else ():
            for child, parent in link.directions if link.join_type == "INNER" else ():
                reads = [{c.source for c in select.columns(arguments(t))} for t in totals]
                if not any(not sources or child.source in sources for sources in reads):
                    continue
                if count := _orphans(subject, select, child, parent):
                    yield subject.doubt(
                        "join_drops",
                        f"The join leaves out {counted(count, 'row')} of {_name(child.source)}"
                        f" whose {child.name} is not in {_name(parent.source)}.",
                        f"To keep them, start from {_name(child.source)} and use LEFT JOIN.",
                    )


def unrelated_keys(subject: Subject) -> Iterator[Doubt]:
    for select in subject.selects:
        pairs = [(link.one, link.other) for link in _links(select)]
        for one, other in [(a.stored, b.stored) for a, b in (*pairs, *_memberships(select))]:
            if one and other and one != other and not _overlap(subject, one, other):
                yield subject.doubt(
                    "join_no_match",
                    f"{one} and {other} are matched with each other, but share no value.",
                    "Join on columns that hold the same keys, through another table if need be.",
                )


def _links(select: Select) -> list[Link]:
    links = []
    tests = [(test, "INNER") for test in select.conditions]
    for join, left, right in select.joins:
        tests += [(test, join["join_type"]) for test in conjuncts(join["condition"])]
        names = [name.lower() for name in join["using_columns"]]
        if join["ref_type"] == "NATURAL":
            names = [name for source in right for name in source.outputs]
        for name in names:
            ends = [[Column(s, name) for s in side if name in s.outputs] for side in (left, right)]
            if all(ends):
                links.append(Link(ends[0][0], ends[1][0], join["join_type"]))
    for test, join_type in tests:
        if test["type"] == "COMPARE_EQUAL":
            one, other = select.column(test["left"]), select.column(test["right"])
            if one and other and one.source is not other.source:
                links.append(Link(one, other, join_type))
    return links


def _memberships(select: Select) -> Iterator[tuple[Column, Column]]:
    """The two columns of each `a IN (SELECT b ...)`."""
    inner = {id(nested.node): nested for nested in select.all()}
    for node in select.parts:
        if node.get("subquery_type") == "ANY" and node["comparison_type"] == "COMPARE_EQUAL":
            nested = inner[id(node["subquery"]["node"])]
            items = [item for _, item in nested.outputs if item]
            one = select.column(node["child"])
            if one and len(items) == 1 and (other := nested.column(items[0])):
                yield one, other


def _sensitive_calls(select: Select) -> list[Node]:
    """One count over a join is usually meant to count its pairs. Counts of two tables are not."""
    counts = [call for call in select.aggregates({"count"}) if not call["distinct"]]
    counts = [call for call in counts if select.column(next(iter(arguments(call)), {}))]
    tables = {column.source for column in select.columns(counts)}
    sums = [call for call in select.aggregates(SUMS | {"median"}) if not call["distinct"]]
    sums = [call for call in sums if not _only_counts(select, arguments(call)[0])]
    return sums + (counts if len(tables) > 1 else [])


def _only_counts(select: Select, value: Node) -> bool:
    """Whether `value` is a CASE that gives constants, so that its sum is a count."""
    if value["class"] != "CASE":
        return False
    outcomes = [*(check["then_expr"] for check in value["case_checks"]), value["else_expr"]]
    return not select.columns(outcomes)


def _where_joined(
    select: Select, used: object, keys: list[Node]
) -> tuple[Select, object, list[Node]]:
    """Follow expressions down to the inner query that joins, if it only passes its rows on."""
    inner = select.sources[0].inner if len(select.sources) == 1 else None
    if not inner or select.conditions or inner.branches or inner.keys or inner.aggregates():
        return select, used, keys
    if inner.node.get("qualify") or any(modifier(inner.node, m) for m in ("DISTINCT", "LIMIT")):
        return select, used, keys

    def inside(part: object) -> list[Node]:
        items = (column.source.outputs.get(column.name) for column in select.columns(part))
        return references(inner.expanded([item for item in items if item]))

    return _where_joined(inner, inside(used), inside(keys))


def _may_repeat(subject: Subject, select: Select, sources: list[Source]) -> bool:
    """No, if every other source is reached by a key that is unique in it. That is quick to see."""
    reached = set(sources)
    for join, _, right in select.joins:
        reached.update(right if join["join_type"] in ("SEMI", "ANTI") else ())
    steps = [step for link in _links(select) for step in link.directions]
    while step := next((s for s in steps if s[0].source in reached), None):
        steps.remove(step)
        if step[1].source not in reached and _is_unique(subject, step[1]):
            reached.add(step[1].source)
    return not reached.issuperset(select.sources)


def _repeats(
    subject: Subject, select: Select, columns: list[Column], keys: list[Node], *, unevenly: bool
) -> bool:
    """An average is none the worse if all the rows of its group are repeated equally often."""
    sources = list(dict.fromkeys(column.source for column in columns))
    numbers = [f"{identifier(source.alias)}._place{n}" for n, source in enumerate(sources)]
    groups = [subject.sql(key) for key in keys if "literal" not in key]
    filled = " OR ".join(f"{column.sql} IS NOT NULL" for column in columns)
    with contextlib.ExitStack() as stack:
        for n, source in enumerate(sources):
            numbered = f"SELECT *, row_number() OVER () AS _place{n} FROM {{}}"
            stack.enter_context(subject.reading(source, numbered))
        rows = subject.rows(select, filled)
    copies = (
        f"SELECT hash({', '.join(groups) or 1}) AS _group, count(*) AS _copies {rows}"
        f" GROUP BY {', '.join([*numbers, '_group'])}"
    )
    test = f"max(_copies) > {'min(_copies)' if unevenly else 1}"
    return bool(subject.fetch(f"SELECT 1 FROM ({copies}) GROUP BY _group HAVING {test}", select))


def _orphans(subject: Subject, select: Select, child: Column, parent: Column) -> int:
    rows, keys = child.source.table, parent.source.table
    if (
        not rows
        or not keys
        or rows is keys
        or not {child.source, parent.source} <= {*select.sources}
    ):
        return 0
    tests = [*select.conditions, *(t for j, *_ in select.joins for t in conjuncts(j["condition"]))]
    filters = [test for test in tests if len({c.source for c in select.columns(test)}) == 1]
    if any(select.columns(test)[0].source is not child.source for test in filters):
        return 0  # only rows with a certain parent are wanted
    if not _is_unique(subject, parent):
        return 0
    own = "".join(f" AND ({subject.sql(select.expanded(test))})" for test in filters)
    [(count, total)] = subject.fetch(
        f"SELECT count(*) FILTER ({parent.sql} IS NULL), count(*)"
        f" FROM {subject.source_sql(child.source.node)}"
        f" LEFT JOIN (SELECT {identifier(parent.name)} FROM {identifier(keys.name)})"
        f" {identifier(parent.source.alias)} ON {child.sql} = {parent.sql} WHERE true{own}",
        select,
    )
    if count in (0, total):  # if none match, `unrelated_keys` says so
        return 0
    is_own_key = child.name == rows.columns[0].name or parent.name != keys.columns[0].name
    return 0 if is_own_key and _is_unique(subject, child) else int(count)


def _is_unique(subject: Subject, column: Column) -> bool:
    return subject.is_unique(column.source.table, column.name)


def _overlap(subject: Subject, one: Stored, other: Stored) -> bool:
    small, large = sorted((one, other), key=lambda stored: stored.table.rows)
    is_mixed = (one.info.type == "VARCHAR") != (other.info.type == "VARCHAR")
    cast = "::VARCHAR" if is_mixed else ""
    keys = f"SELECT {small.sql}{cast} FROM {small.table_sql}"
    shared = f"SELECT 1 FROM {large.table_sql} WHERE {large.sql}{cast} IN ({keys}) LIMIT 1"
    return not small.table.rows or bool(subject.fetch(shared))


def _name(source: Source) -> str:
    return str(source.node.get("table_name", "")).lower() or "a subquery"
