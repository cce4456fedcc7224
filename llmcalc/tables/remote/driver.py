"""What llmcalc needs of a kind of database. Each kind is one module, listed in `DRIVERS`."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Protocol
from unicodedata import decomposition, normalize

from llmcalc.core.database_urls import DatabaseUrl
from llmcalc.core.redaction import redact_error
from llmcalc.tables.model import TableError, shorten

# By URL scheme: the module here, which is also the extra; its driver; the package that it needs.
DRIVERS = {
    "postgresql": ("postgres", "PostgresDriver", "psycopg"),
    "trino": ("trino", "TrinoDriver", "trino"),
}
CONNECT_SECONDS = 10
_ACCENTED = {
    c: normalize("NFD", c)[0] for c in map(chr, range(0xC0, 0x180)) if decomposition(c)[:2] == "00"
}
STRIP_ACCENTS = f"translate(:a, '{''.join(_ACCENTED)}', '{''.join(_ACCENTED.values())}')"


class Unreachable(TableError):
    """The fault is in the connection or the login, not in the query."""


class TooSlow(TableError):
    """The time limit was reached, and the query was cancelled."""


class TooLarge(TableError):
    """The row or size limit was reached, and the query was cancelled."""


@dataclass(frozen=True)
class Limits:
    seconds: float
    rows: int
    megabytes: int


@dataclass(frozen=True)
class ServerColumn:
    name: str  # empty for a result's column that the server made a name up for
    type: str  # BIGINT, DECIMAL, DOUBLE, DATE, TIMESTAMP, BOOLEAN, VARCHAR, or the server's own
    comment: str = ""
    reading: str = ""  # SQL that turns the column :a into that type, if it is stored as another
    # A saved chat has a hash of the columns' repr, so these two stay out of it.
    places: int | None = field(default=None, repr=False)  # of a decimal, if the server may cut them
    is_zoned: bool = field(default=False, repr=False)  # a moment, shown in the session's time zone


@dataclass(frozen=True)
class ServerTable:
    path: tuple[str, str, str]  # its database or catalog, its schema and its name
    columns: tuple[ServerColumn, ...]
    rows: int = 0  # the server's estimate, if listing the tables gives one
    is_default: bool = False  # the server takes its bare name to mean this table


@dataclass(frozen=True)
class Rows:
    columns: tuple[ServerColumn, ...]
    cells: list[list[Any]]  # text or None, so that no digit is lost


@dataclass(frozen=True)
class Dialect:
    """The server's SQL. In the templates, :a and :b stand for the operands."""

    name: str  # sqlglot's
    title: str
    functions: frozenset[str]  # those that may be called, besides the common ones
    quotient: str  # :a / :b, with nothing cut off
    settled: str  # the inexact :a as a decimal without its last, noisy digits
    calls: Mapping[tuple[str, int], str]  # what replaces a function with this many arguments
    bare_decimal: str  # a type that keeps the places of what is cast to plain DECIMAL
    session_time: str  # :a, a moment with a zone, as the session's clock shows it
    exact_calls: frozenset[str] = frozenset()  # those of `calls` that need no floats


class Driver(Protocol):
    """Making one opens nothing. Every failure is a `TableError` of one line."""

    dialect: Dialect

    def tables(self, limits: Limits, schemas: Sequence[str]) -> list[ServerTable]:
        """What the user may read in the schemas that match these LIKE patterns. Reads no rows."""

    def estimate(self, select: str, limits: Limits) -> int | None:
        """How many rows the server expects, without running the query."""

    def transaction(self, limits: Limits) -> AbstractContextManager[Callable[[str], Rows]]:
        """A read-only one, and a function that runs a query in it. A failure ends it.

        Whatever ends the wait for a query cancels it on the server.
        """

    def run(self, select: str, limits: Limits) -> Rows:
        with self.transaction(limits) as run:
            return run(select)


def open_driver(url: DatabaseUrl) -> Driver:
    module, name, package = DRIVERS[url.scheme]
    if not (find_spec(package) and find_spec("sqlglot")):
        raise TableError(f"this needs an extra: in llmcalc's folder, pip install '.[{module}]'")
    driver: Driver = getattr(import_module(f"llmcalc.tables.remote.{module}"), name)(url)
    return driver


def rows_as_text(rows: Iterable[Sequence[Any]], limits: Limits) -> list[list[Any]]:
    """All of `rows` as text, or `TooLarge`."""
    cells: list[list[Any]] = []
    size = 0
    for row in rows:
        cells.append([c if c is None or isinstance(c, str) else json.dumps(c) for c in row])
        size += sum(64 + len(cell) for cell in cells[-1] if cell)  # about what Python takes
        if len(cells) > limits.rows:
            raise TooLarge(f"{limits.rows:,} rows (the setting server_rows)")
        if size > limits.megabytes * 2**20:
            raise TooLarge(f"{limits.megabytes} MB (the setting query_memory_mb)")
    return cells


def utc_offset(zone: str) -> str | None:
    """`+2`, `UTC+2` or `+0200` as `+02:00`, which is east of Greenwich. None for a zone's name."""
    found = re.fullmatch(r"(?i)(?:UTC|GMT)?([+-])(\d{1,2}):?(\d\d)?", zone.strip())
    return f"{found[1]}{found[2]:0>2}:{found[3] or '00'}" if found else None


def one_line(message: object) -> str:
    return shorten(redact_error(str(message)), 400).rstrip(".")
