"""A LIMIT that keeps some of the rows that rank equally, and drops the others."""

from collections.abc import Iterator
from dataclasses import replace

from llmcalc.core.doubts import Doubt
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.query.expressions import Constant, Ordering, constant
from llmcalc.tables.query.model import Limit, Output, Query
from llmcalc.tables.query.writing import sql

_ROWS_AROUND = 20  # tied rows that look alike are no matter, so look a little further


def cut_ties(subject: Subject) -> Iterator[Doubt]:
    for query in subject.queries:
        if not query.order or not query.limit or not (count := query.limit.rows):
            continue
        if query is subject.query and subject.result.row_count < count:
            continue
        if query.is_correlated:
            is_cut = _depends_on_chance(subject, query)
        else:
            end = count + int(constant(query.limit.offset, "integer") or 0)
            is_cut = _is_tied_at(subject, query, end)
        if is_cut:
            yield subject.doubt(
                "limit_cuts_tie",
                f"LIMIT {count} cuts through a tie: a row that was left out ranks the same as the"
                " last one kept.",
                f"To keep all the tied rows, use QUALIFY rank() OVER (ORDER BY ...) <= {count} in"
                " place of LIMIT.",
            )


def _is_tied_at(subject: Subject, query: Query, end: int) -> bool:
    keys = [Output(f"_key{place}", key.value) for place, key in enumerate(query.order)]
    around = Limit(Constant(str(_ROWS_AROUND), "integer"), Constant(str(end - 1), "integer"))
    rows = subject.fetch(sql(replace(query, outputs=(*query.outputs, *keys), limit=around)))
    tied = [row for row in rows if row[-len(keys) :] == rows[0][-len(keys) :]]
    return any(row != tied[0] for row in tied)


def _depends_on_chance(subject: Subject, query: Query) -> bool:
    """Whether the whole result changes with the way that ties are broken."""
    outcomes = []
    for descending in (False, True):
        order = (*query.order, *(Ordering(value, descending) for value in query.values))
        outcomes.append(subject.matters(query, replace(query, order=order)))
    return any(outcomes)
