"""What lies beyond a LIMIT."""

from dataclasses import replace

from llmcalc.tables.probes.subject import Row, Subject
from llmcalc.tables.query.expressions import Call, Constant, Window, constant
from llmcalc.tables.query.model import Limit, Output, Query
from llmcalc.tables.query.writing import sql

_ROWS_AROUND = 20  # tied rows that look alike are no matter, so look a little further


def around_the_cut(subject: Subject, query: Query) -> list[Row]:
    """The last row kept and the next few, each ending in what it is sorted by."""
    assert query.limit
    end = (query.limit.rows or 1) + int(constant(query.limit.offset, "integer") or 0)
    count = [Output("_all", Call("count", (), window=Window()))] if _counts_too(query) else []
    keys = [Output(f"_key{place}", key.value) for place, key in enumerate(query.order)]
    around = Limit(Constant(str(_ROWS_AROUND), "integer"), Constant(str(end - 1), "integer"))
    return subject.fetch(sql(replace(query, outputs=(*query.outputs, *count, *keys), limit=around)))


def rows_before_limit(subject: Subject, query: Query) -> int:
    if _counts_too(query) and (rows := around_the_cut(subject, query)):
        return int(rows[0][-1 - len(query.order)])
    whole = replace(query, order=query.order if query.distinct_on else (), limit=None)
    return int(subject.fetch(f"SELECT count(*) FROM ({sql(whole)}) AS _whole")[0][0])


def _counts_too(query: Query) -> bool:
    """Whether the pass that looks for a tie can count the groups, which saves another."""
    is_thinned = query.distinct or query.distinct_on or query.qualify
    return bool(query.groups and query.order) and not is_thinned
