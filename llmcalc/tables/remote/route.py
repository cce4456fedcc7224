"""Decides where a query runs. sqlglot is loaded only for one that may be a server's."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from llmcalc.tables.remote.copies import Copy
from llmcalc.tables.remote.table_names import TableNames
from llmcalc.tables.worker.process import WorkerProcess
from llmcalc.tables.worker.requests import AddCopies, DropCopies


@dataclass(frozen=True)
class QueryRoute:
    """What is left for the local engine to do."""

    sql: str
    copies: tuple[Copy, ...] = ()  # the server's result, and its tables
    twin: str = ""  # of a query that the server ran: the same in DuckDB's SQL, for its provenance
    unchecked: str = ""  # why it cannot be probed


def is_local(sql: str, names: TableNames) -> bool:
    """Whether it names something on this machine, and nothing that a server has."""
    words = {*re.findall(r"\w+", sql.lower()), *re.findall(r'"([^"]+)"', sql.lower())}
    if any(server.catalog.has(word) for server in names.servers for word in words):
        return False
    return not names.servers or any(word in names.local for word in words)


@contextmanager
def lent(worker: WorkerProcess, copies: Sequence[Copy]) -> Iterator[None]:
    """For a while, the local engine has these tables too."""
    if not copies:
        yield
        return
    try:
        worker.send(AddCopies(copies))
        yield
    finally:
        for copy in copies:
            copy.path.unlink(missing_ok=True)
        worker.send(DropCopies())
