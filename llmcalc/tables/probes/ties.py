"""A LIMIT that keeps some of the rows that rank equally, and drops the others."""

from collections.abc import Iterator
from dataclasses import replace

from llmcalc.core.doubts import Doubt
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.expressions import Ordering
from llmcalc.tables.query.model import Query
from llmcalc.tables.rows.limits import around_the_cut


def cut_ties(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        if not query.order or not query.limit or not (count := query.limit.rows):
            continue
        if query is subject.query and subject.result.row_count < count:
            continue
        if query.is_correlated:
            is_cut = _depends_on_chance(subject, query)
        else:
            is_cut = _is_tied(subject, query)
        if is_cut:
            yield subject.doubt(
                "limit_cuts_tie",
                f"LIMIT {count} cuts through a tie: a row that was left out ranks the same as the"
                " last one kept.",
                f"To keep all the tied rows, use QUALIFY rank() OVER (ORDER BY ...) <= {count} in"
                " place of LIMIT.",
            )


def _is_tied(subject: Subject, query: Query) -> bool:
    rows, keys = around_the_cut(subject, query), len(query.order)
    tied = [row for row in rows if row[-keys:] == rows[0][-keys:]]
    return any(row != tied[0] for row in tied)


def _depends_on_chance(subject: Subject, query: Query) -> bool:
    """Whether the whole result changes with the way that ties are broken."""
    outcomes = []
    for descending in (False, True):
        order = (*query.order, *(Ordering(value, descending) for value in query.values))
        outcomes.append(subject.matters(query, replace(query, order=order)))
    return any(outcomes)
