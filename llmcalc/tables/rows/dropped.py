"""Rows that a join or an inner limit leaves out, for no reason that the query states."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue
from llmcalc.core.text import counted
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.expressions import Call, Cast, Column, Expression, columns
from llmcalc.tables.query.model import Query, Relation
from llmcalc.tables.query.reading import QueryReader
from llmcalc.tables.rows.limits import rows_before_limit
from llmcalc.tables.rows.partners import (
    Pairing,
    amount_text,
    is_costly,
    meeting,
    name_of,
    pairings,
    some_keys,
)


def dropped_rows(subject: Subject) -> Iterator[Doubt]:
    """Rows that would have been added up, but whose key is not on the other side of a join."""
    for pairing in (pairing for query in subject.queries for pairing in pairings(query)):
        if pairing.is_a_test or not _is_wanted_whole(subject, pairing):
            continue
        found = meeting(subject, pairing)
        if found.lonely in (0, found.rows):  # if none match, `unrelated_keys` says so
            continue
        is_missed = found.held and _is_shown(pairing.other, pairing.query)
        if not is_missed and not (found.is_lookup and _points_at_other(subject, pairing)):
            continue
        reader, own = QueryReader(subject.query), name_of(pairing.own)
        keys = " and ".join(map(reader.heading, pairing.keys(pairing.own)))
        what = counted(found.lonely, "group" if _is_grouped(pairing.own) else "row")
        text = (
            f"The join leaves out {what} of {own} whose {keys} is not in {name_of(pairing.other)}"
        )
        held = "".join(f", holding {amount_text(total)}" for total in [*found.held.values()][:1])
        advice = f"To keep them, start from {own} and use LEFT JOIN."
        if pairing.is_kept or pairing.amounts(pairing.other):
            advice = "To keep them, use FULL JOIN, with coalesce(value, 0) for what is missing."
        yield subject.doubt(
            "join_drops",
            f"{text} ({some_keys(subject, pairing, '_all IS NULL')}){held}.",
            advice,
            discreet=f"{text}.",
        )


def limited_totals(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        if not query.measures():
            continue
        for inner, is_earlier in _limited(query):
            kept = inner.limit.rows if inner.limit else None
            if kept is None or inner.is_correlated or _is_asked(subject, inner, kept, is_earlier):
                continue
            if (total := rows_before_limit(subject, inner)) > kept:
                yield subject.doubt(
                    "limited_total",
                    f"The result is worked out from only {kept:,} of {total:,} rows, because a"
                    " limit cuts off the rest.",
                    "Aggregate over all the rows, with no LIMIT underneath.",
                )


def _limited(query: Query, is_earlier: bool = False) -> Iterator[tuple[Query, bool]]:
    """The queries with a limit that it reads, and whether each is that of an earlier result."""
    for source in query.sources:
        for inner in source.queries:
            if inner.limit:
                yield inner, is_earlier or source.kind == "result"
            yield from _limited(inner, is_earlier or source.kind == "result")


def _is_asked(subject: Subject, query: Query, kept: int, is_earlier: bool) -> bool:
    """Which rows a limit with no order keeps is chance, so only its very number asks for it."""
    question = subject.question
    if any(kept in amount.values for amount in question.amounts):
        return True
    is_unknown = is_earlier or not question.text or Cue.FOREIGN in question.cues
    is_open = any(not ranking.count for ranking in question.rankings)
    return bool(query.order) and (kept == 1 or is_unknown or is_open)


def _is_wanted_whole(subject: Subject, pairing: Pairing) -> bool:
    """Whether the query adds up all of this side, and not only rows with a certain partner."""
    own, other, query = pairing.own, pairing.other, pairing.query
    if pairing.is_kept:  # such a row stays, but a product with its missing partner is empty
        sums = (call.arguments[0] for call in query.measures("sum") if call.arguments)
        return any({own, other} <= _factors(value) for value in sums)
    if pairing.filters(other) or _is_a_selection(pairing) or name_of(own) == name_of(other):
        return False
    if pairing.amounts(own) or pairing.kind != "INNER":
        return bool(pairing.amounts(own))
    reads = [
        {c.source for c in columns(m.arguments)} for m in query.measures("sum", "avg", "count")
    ]
    is_read = any(not sources or own in sources for sources in reads)
    return is_read and not (is_costly(subject) and pairing.is_from_smaller)


def _is_a_selection(pairing: Pairing) -> bool:
    """Whether the other side was picked out, as the top ten are. Totals for March were not."""
    inner = pairing.other.inner
    if not inner:
        return False
    if inner.limit or inner.having or inner.qualify:
        return True
    is_compared = pairing.amounts(pairing.own) and pairing.amounts(pairing.other)
    if inner.groups and is_compared:
        return not set(columns(inner.groups)).isdisjoint(columns(inner.conditions))
    return bool(inner.conditions or inner.joins or any(s.queries for s in inner.sources))


def _points_at_other(subject: Subject, pairing: Pairing) -> bool:
    """Whether its key is that of the other table, and not its own: a parent may have no child."""
    if not pairing.is_by_key:
        return bool(pairing.amounts(pairing.own))
    child, parent = pairing.keys(pairing.own)[0], pairing.keys(pairing.other)[0]
    if not (pairing.own.table and pairing.other.table):
        return False
    is_own_key = child.name == pairing.own.columns[0] or parent.name != pairing.other.columns[0]
    if is_own_key and subject.is_unique(pairing.own.table, child.name):
        return False
    return len(pairing.tests) > 1 or subject.is_unique(pairing.other.table, parent.name)


def _is_shown(source: Relation, query: Query) -> bool:
    return any(column.source is source for column in columns([query.values, query.groups]))


def _is_grouped(source: Relation) -> bool:
    return bool(source.inner and source.inner.groups)


def _factors(value: Expression) -> set[Relation]:
    match value:
        case Call("*" | "/", parts):
            return set().union(*map(_factors, parts))
        case Cast(inner) | Call("round", (inner, *_)):
            return _factors(inner)
    return {value.source} if isinstance(value, Column) else set()
