"""Rows that are counted more than once."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue
from llmcalc.core.text import listed
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.expressions import (
    Between,
    Call,
    Column,
    Expression,
    Like,
    Parts,
    bare,
    columns,
    find,
)
from llmcalc.tables.query.model import Query, Relation, relations
from llmcalc.tables.query.vocabulary import TESTS
from llmcalc.tables.query.writing import Swap, sql
from llmcalc.tables.rows.partners import (
    Pairing,
    has_repeats,
    meeting,
    name_of,
    only_counts,
    pairings,
    some_keys,
)


def repeated_rows(subject: Subject) -> Iterator[Doubt]:
    """A product such as quantity × price is sound if the rows of one of its tables stay single."""
    for query in subject.queries:
        for call in _sensitive_calls(query):
            read = columns([call.arguments, call.filter])
            joined, used, keys = _where_joined(query, read, query.keys, adds=call.name == "sum")
            sources = sorted({c.source: None for c in used}, key=_size, reverse=True)
            if not used or not joined.is_local(used):
                continue
            if not all(_may_repeat(subject, joined, source) for source in sources):
                continue
            if all(_repeats(subject, joined, call, source, used, keys) for source in sources):
                yield subject.doubt(
                    "join_repeats",
                    f"The join repeats rows of {listed(dict.fromkeys(map(name_of, sources)))}, so"
                    f" {call.name}({used[0].name}) takes some of them more than once.",
                    "Aggregate each table in a subquery of its own before joining, or filter with"
                    " IN (SELECT ...) in place of the join.",
                )


def overlapping_rules(subject: Subject) -> Iterator[Doubt]:
    """Patterns or bands sort rows into kinds, so a row that fits two is in two totals."""
    for query in subject.queries:
        picks_one = query.distinct or any(call.window for call in find(query.parts, Call))
        adds = any(not call.distinct for call in query.measures("sum", "avg", "count"))
        if picks_one or (query.measures() and not adds):
            continue
        for pairing in filter(_sorts, pairings(query)):
            if meeting(subject, pairing).repeats:
                text = (
                    f"Some rows of {name_of(pairing.own)} fit more than one row of"
                    f" {name_of(pairing.other)}, and are counted under each"
                )
                yield subject.doubt(
                    "rules_overlap",
                    f"{text}: {some_keys(subject, pairing, '_passing > 1')}.",
                    "Keep one match for each row, such as the longest pattern, before adding up.",
                    discreet=f"{text}.",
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
            place, numbering = _numbered(column.source)
            merges = f"count(DISTINCT {place}) > count(DISTINCT {column.sql})"
            if subject.in_some_group(query, merges, f"{column.sql} <> 0", swaps=[numbering]):
                yield subject.doubt(
                    "merged_amounts",
                    f"{call.name}(DISTINCT {column.name}) takes different rows only once if their"
                    " amounts happen to be equal.",
                    "Leave out DISTINCT, and aggregate each table before any join.",
                )


def _sorts(pairing: Pairing) -> bool:
    """Whether it tests a cell of its own side against the other's patterns or bands."""
    own = pairing.own
    if pairing.is_a_test or pairing.kind == "ASOF" or name_of(own) == name_of(pairing.other):
        return False
    for test in pairing.tests:
        is_rule = isinstance(test, Like | Between) or getattr(test, "name", "") in TESTS
        if is_rule and {column.source for column in columns(test.operands[0])} == {own}:
            return True
    is_band = len(pairing.keys(own)) == 1 and len(pairing.keys(pairing.other)) == 2
    return is_band and not pairing.is_by_key


def _sensitive_calls(query: Query) -> list[Call]:
    """One count over a join is usually meant to count its pairs. Counts of two tables are not."""
    counts = [call for call in query.measures("count") if not call.distinct and call.arguments]
    counts = [call for call in counts if isinstance(call.arguments[0], Column)]
    tables = {column.source for column in columns(counts)}
    sums = [call for call in query.measures("sum", "avg", "median") if not call.distinct]
    sums = [call for call in sums if not only_counts(call.arguments[0])]
    return sums + (counts if len(tables) > 1 else [])


def _where_joined(
    query: Query, used: list[Column], keys: list[Expression], *, adds: bool
) -> tuple[Query, list[Column], list[Expression]]:
    """Follow expressions down to the inner query that joins, if all its rows reach them.

    They do if it only passes them on, or if what it `adds` up by group is added up again.
    """
    inner = query.sources[0].inner if len(query.sources) == 1 else None
    if not inner or query.conditions:
        return query, used, keys
    if inner.having or inner.qualify or inner.distinct or inner.limit or inner.group_sets:
        return query, used, keys

    def given(parts: Parts) -> list[Expression]:
        return [value for column in columns(parts) for _, value in column.definitions]

    if inner.keys or inner.measures():
        are_sums = all(bare(value) in inner.measures("sum") for value in given(used))
        if not (adds and are_sums and all(value in inner.groups for value in given(keys))):
            return query, used, keys
    return _where_joined(inner, columns(given(used)), [*columns(given(keys))], adds=adds)


def _may_repeat(subject: Subject, query: Query, source: Relation) -> bool:
    """No, if every other source is reached by steps at which no row finds two partners."""
    reached = {source}
    for join in query.joins:
        if join.kind in ("SEMI", "ANTI"):
            reached.update(relations(join.right))
    steps = [pairing for pairing in pairings(query) if not pairing.is_a_test]
    while step := next((s for s in steps if s.own in reached), None):
        steps.remove(step)
        if step.other not in reached and not has_repeats(subject, step):
            reached.add(step.other)
    return not reached.issuperset(query.sources)


def _repeats(
    subject: Subject,
    query: Query,
    call: Call,
    source: Relation,
    used: list[Column],
    keys: list[Expression],
) -> bool:
    """An average is none the worse if all the rows of its group are repeated equally often."""
    unevenly = call.name not in ("sum", "count")
    own = [column for column in used if column.source is source]
    is_one_group = all(column.source is source for column in columns([keys, used]))
    if is_one_group and not unevenly and any(pairing.is_whole for pairing in pairings(query)):
        return True  # which `_may_repeat` has seen, so a large table is spared the pass below
    place, numbering = _numbered(source)
    groups = [f"_group{n}" for n in range(len(keys))]
    items = "".join(f"{sql(key)} AS {name}, " for key, name in zip(keys, groups, strict=True))
    rows = subject.rows(query, " OR ".join(f"{c.sql} IS NOT NULL" for c in own), swaps=[numbering])
    copies = (
        f"SELECT {items}count(*) AS _copies {rows} GROUP BY {', '.join([place, *map(sql, keys)])}"
    )
    spread = f"SELECT min(_copies) AS _least, max(_copies) AS _most FROM ({copies}) AS _each"
    if groups:
        spread += f" GROUP BY {', '.join(groups)}"
    test = f"_most > {'_least' if unevenly else 1}"
    try:
        return bool(subject.fetch(f"SELECT 1 FROM ({spread}) AS _spread WHERE {test} LIMIT 1"))
    except TimeoutError:  # rows are repeated, and nothing has shown that to be harmless
        if is_one_group:
            return True
        raise


def _numbered(source: Relation) -> tuple[str, Swap]:
    """A column that tells its rows apart, and the swap that gives it that column."""
    numbered = "SELECT *, row_number() OVER () AS _place FROM {}"
    return f"{identifier(source.alias)}._place", (source, numbered)


def _size(source: Relation) -> int:
    return source.table.rows if source.table else 0
