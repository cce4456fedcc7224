"""Decides where a query runs. sqlglot is loaded only for one that may be a server's."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from llmcalc.core.doubts import Doubt
from llmcalc.tables.remote.copies import Copy
from llmcalc.tables.remote.table_names import TableNames
from llmcalc.tables.worker.process import WorkerProcess
from llmcalc.tables.worker.requests import AddCopies, DropCopies, Twin

if TYPE_CHECKING:
    from llmcalc.tables.remote.fetching import ServerFetch


@dataclass(frozen=True)
class ServerQuery:
    """A query that a server has run."""

    twin: Twin  # for its provenance and its checks
    fetch_until: "Callable[[float], ServerFetch] | None" = None  # takes a deadline
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True)
class QueryRoute:
    """What is left for the local engine to do."""

    sql: str
    copies: tuple[Copy, ...] = ()  # the server's result, or its tables for a join with a file
    on_server: ServerQuery | None = None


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
