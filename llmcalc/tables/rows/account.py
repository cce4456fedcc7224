"""Says in a few lines how many rows a query counted, and what became of the others."""

from collections.abc import Iterator
from dataclasses import dataclass

from llmcalc.core.text import counted, listed
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.conditions import Condition, conditions_of
from llmcalc.tables.query.expressions import Call, Column, Expression, bare, columns, constant, find
from llmcalc.tables.query.model import Query, Relation
from llmcalc.tables.query.reading import QueryReader
from llmcalc.tables.query.shapes import narrowed
from llmcalc.tables.query.writing import all_of, sql
from llmcalc.tables.rows.limits import rows_before_limit
from llmcalc.tables.rows.partners import (
    Pairing,
    amount_text,
    is_costly,
    key_text,
    meeting,
    pairings,
    some_keys,
)
from llmcalc.tables.rows.pinning import as_shown
from llmcalc.tables.rows.trails import MARK, Trail, UnfollowableError, counted_test, trails

_VALUES_SHOWN = 8


@dataclass(frozen=True)
class _Matches:
    """The values that the patterns on one column matched."""

    heading: str
    is_negative: bool
    rows: int
    listing: str
    is_all: bool  # they are the very rows that the result counted


def row_account(subject: Subject) -> Iterator[str]:
    """The lines come as they are worked out, the most telling first, in case time runs out."""
    reader = QueryReader(subject.query)
    reader.sentences()  # which numbers the steps as the reading does
    queries = [query for query in subject.queries if query.source and not query.is_correlated]
    matches = [found for query in queries for found in _matches(subject, query, reader)]
    try:
        by_table = trails(as_shown(subject.query, subject.result))
        if len(matches) == len(by_table) == 1 and matches[0].is_all:
            found = matches.pop()
            share = _share(subject, subject.query.sources[0], found.rows)
            yield f"{share}: {found.listing}" if found.rows else share
        elif by_table:
            yield from _counts(subject, by_table, reader)
    except UnfollowableError as error:
        yield f"The rows cannot be followed through {error}, so they were not counted."
    for found in (found for found in matches if found.rows):
        verb = "Left out by" if found.is_negative else "Matched in"
        yield f"{verb} {found.heading}: {found.listing}"
    joins = (pairing for query in queries for pairing in pairings(query) if not pairing.is_a_test)
    for pairing in sorted(joins, key=lambda pairing: not pairing.amounts(pairing.own)):
        yield from _lonely(subject, pairing, reader)
    for query in queries:
        yield from _cut(subject, query, reader)


def share_of(source: Relation, count: int, total: int) -> str:
    """As in "3 of 5 rows". A server's `total` is only its estimate."""
    if not (source.table and source.table.estimated):
        return f"{count:,} of {counted(total, 'row')}"
    return f"{count:,} of roughly {total:,} rows" if total > count else counted(count, "row")


def _counts(
    subject: Subject, by_table: dict[str, list[Trail]], reader: QueryReader
) -> Iterator[str]:
    measured = [ways for ways in by_table.values() if ways[0].is_measured] or [*by_table.values()]
    if is_costly(subject):
        measured = [max(measured, key=lambda ways: _total(subject, ways[0].source))]
    shares, gaps = [], []
    for ways in measured:
        source = ways[0].source
        is_named = len(by_table) > 1 or (source not in subject.query.sources and not reader.steps)
        name = f" of {source.name}" if is_named else ""
        if source.table and source.table.estimated and counted_test(ways)[1] == "true":
            shares.append(f"All rows{name}")
            continue
        count, arrivals, empties = _count(subject, ways)
        repeats = f", which the join makes {arrivals:,}" if arrivals > count else ""
        shares.append(_share(subject, source, count) + name + repeats)
        gaps += [f"{reader.heading(c)} is empty in {n:,} of them" for c, n in empties.items() if n]
    yield "; ".join(shares)
    yield from gaps


def _count(subject: Subject, ways: list[Trail]) -> tuple[int, int, dict[Column, int]]:
    """The rows counted; the same with repeats, if they are added up; and their empty cells."""
    trail, stage = ways[0], ways[0].stages[-1]
    if len(ways) > 1 or trail.tests is not None:
        source, test = counted_test(ways)
        cells = _measured_columns(trail) if len(ways) == 1 else []
        if test == "true" and (not cells or is_costly(subject)):
            return _total(subject, source), 0, {}
        counts = ", ".join(["count(*)", *(f"count({column.sql})" for column in cells)])
        [(count, *filled)] = subject.fetch(f"SELECT {counts} FROM {sql(source)} WHERE {test}")
        return count, 0, {c: count - known for c, known in zip(cells, filled, strict=True)}
    if trail.is_direct and stage.tests == list(stage.query.conditions):
        for pairing in pairings(stage.query):  # whose pass has been made already
            if pairing.own is trail.source and pairing.is_whole:
                found = meeting(subject, pairing)
                if not found.repeats or is_costly(subject):
                    return found.rows - found.unmet, 0, {}
    marks = trail.arrivals("row_number() OVER ()")
    [(count, arrivals)] = subject.fetch(
        f"SELECT count(DISTINCT {MARK}), count(*) FROM ({marks}) AS _marks"
    )
    sums = (m for m in stage.measures if m.name in ("sum", "avg") and not m.distinct)
    is_added = any({c.source for c in columns(m.arguments)} == {trail.source} for m in sums)
    return count, arrivals if is_added else 0, {}


def _measured_columns(trail: Trail) -> list[Column]:
    """The columns whose empty cells a measure passes over."""
    calls = (narrowed(measure)[0] for measure in trail.stages[0].measures)
    values = (call.arguments[0] for call in calls if call.arguments)
    kept = (value for value in values if not any(c.name == "coalesce" for c in find(value, Call)))
    return list(dict.fromkeys(value for value in map(bare, kept) if isinstance(value, Column)))


def _share(subject: Subject, source: Relation, count: int) -> str:
    return share_of(source, count, _total(subject, source))


def _total(subject: Subject, source: Relation) -> int:
    if source.table:
        return source.table.rows
    return int(subject.fetch(f"SELECT count(*) FROM {sql(source)}")[0][0])


def _matches(subject: Subject, query: Query, reader: QueryReader) -> Iterator[_Matches]:
    patterns: dict[tuple[Column, bool], list[Condition]] = {}
    for test in conditions_of(query):
        is_of_groups = any(call.is_aggregate or call.window for call in find(test.tested, Call))
        if test.operator in ("LIKE", "ILIKE", "MATCHES") and test.column and not is_of_groups:
            patterns.setdefault((test.column, test.is_negative and test.is_filter), []).append(test)
    for (column, is_negative), tests in patterns.items():
        assert query.source
        swaps = [(test.test, test.without) for test in tests if is_negative]
        matched = " OR ".join(sql(test.test) for test in tests)
        rows = subject.fetch(
            f"SELECT {column.sql}, count(*), sum(count(*)) OVER (), count(*) OVER ()"
            f" FROM {sql(query.source)} WHERE {all_of([*query.conditions, matched], *swaps)}"
            f" GROUP BY {column.sql} ORDER BY 2 DESC, 1 LIMIT {_VALUES_SHOWN}"
        )
        total, values = map(int, rows[0][2:] if rows else (0, 0))
        shown = [f"{key_text(row[:1])} ({row[1]:,})" for row in rows]
        if values > len(rows):
            rest = total - sum(row[1] for row in rows)
            shown.append(f"and {counted(values - len(rows), 'other value')} ({rest:,})")
        is_all = not is_negative and query is subject.query and _decide_alone(query, tests)
        yield _Matches(reader.heading(column), is_negative, total, ", ".join(shown), is_all)


def _decide_alone(query: Query, tests: list[Condition]) -> bool:
    """Whether a row is counted just if it passes WHERE, which it does only by these tests."""
    own = [test.test for test in tests]
    is_needed = any(
        test in own or all(option in own for option in getattr(test, "tests", [None]))
        for test in query.conditions
    )
    try:
        ways = [trail for ways in trails(query).values() for trail in ways]
    except UnfollowableError:
        return False
    is_plain = len(ways) == 1 and ways[0].tests == list(query.conditions)
    return is_needed and is_plain and ways[0].source is query.source


def _cut(subject: Subject, query: Query, reader: QueryReader) -> Iterator[str]:
    if not query.limit or (kept := query.limit.rows) is None:
        return
    skipped = int(constant(query.limit.offset, "integer") or 0)
    if query is subject.query and subject.result.row_count < kept and not skipped:
        return
    total = rows_before_limit(subject, query)
    kept = max(0, min(kept, total - skipped))
    if kept < total:
        where = f" in {reader.step(query)}" if query in reader.steps else ""
        noun = "group" if query.groups else "row"
        yield f"The limit{where} kept {kept:,} of {counted(total, noun)}, and cut {total - kept:,}"


def _lonely(subject: Subject, pairing: Pairing, reader: QueryReader) -> Iterator[str]:
    is_added = bool(pairing.amounts(pairing.own))
    is_a_lookup = pairing.is_from_smaller or bool(pairing.amounts(pairing.other))
    if is_costly(subject) and not is_added and is_a_lookup:
        return
    found = meeting(subject, pairing)
    own, other = reader.relation(pairing.own), reader.relation(pairing.other)
    if found.lonely:
        text = f"{counted(found.lonely, 'row')} of {own} found no partner in {other}"
        text += f" ({some_keys(subject, pairing, '_all IS NULL')})"
        held = [f"{amount_text(n)} {_measure(amount, reader)}" for amount, n in found.held.items()]
        yield f"{text}, holding {listed(held)}" if held else text
    elif is_added and found.rows and not pairing.filters(pairing.own):
        yield f"Every row of {own} found a partner in {other}"


def _measure(amount: Expression, reader: QueryReader) -> str:
    """What an amount is of, to follow its figure. A sum of sums is simply of their column."""
    match [bare(value) for _, value in amount.definitions] if isinstance(amount, Column) else []:
        case [Call("sum", (Column() as column,), filter=None) | (Column() as column)]:
            return _measure(column, reader)
        case [Call("count", (), filter=None)]:
            return "rows"
    return f"of {reader.heading(amount) if isinstance(amount, Column) else reader.operand(amount)}"
