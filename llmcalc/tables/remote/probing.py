"""Checks a server's query where its data is. No table is copied."""

import time
from contextlib import closing
from dataclasses import replace

from llmcalc.tables.model import QueryResult, TableError
from llmcalc.tables.probes.inquiry import Inquiry
from llmcalc.tables.remote.route import ServerQuery
from llmcalc.tables.rows.wanted import RowsPage, RowsWanted
from llmcalc.tables.worker.limits import out_of_time
from llmcalc.tables.worker.process import WorkerProcess
from llmcalc.tables.worker.requests import QueryOfResult

# The checks' time. A quick lookup in a huge table must not set off a long scan of it.
_LEAST_SECONDS = 10
_TIMES_THE_QUERY = 3


def probed_on_server(
    worker: WorkerProcess, result: QueryResult, inquiry: Inquiry, ran: ServerQuery
) -> QueryResult:
    from llmcalc.tables.probes.run import examine

    if not ran.fetch_until:
        return result
    query = worker.send(QueryOfResult(replace(result, rows=[]), ran.twin.tables))
    seconds = max(_LEAST_SECONDS, _TIMES_THE_QUERY * inquiry.spent)
    deadline = time.monotonic() + min(seconds, worker.options.query_seconds)
    with closing(ran.fetch_until(deadline)) as fetch:
        found = examine(query, result, inquiry, fetch, deadline)
    return replace(result, reading=found.reading, doubts=(*ran.doubts, *found.doubts))


def rows_on_server(
    worker: WorkerProcess, result: QueryResult, wanted: RowsWanted, ran: ServerQuery
) -> RowsPage:
    from llmcalc.tables.rows.pages import page_of

    if not ran.fetch_until:
        raise TableError("that result was not worked out from the rows of a table")
    query = worker.send(QueryOfResult(replace(result, rows=[]), ran.twin.tables))
    try:
        with closing(ran.fetch_until(time.monotonic() + worker.options.query_seconds)) as fetch:
            return page_of(query, result, wanted, fetch)
    except TimeoutError:
        raise out_of_time(worker.options) from None
