"""Lets the checks put their questions, which are in DuckDB's SQL, to a server."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import sqlglot
from sqlglot import exp

from llmcalc.tables.model import TableError
from llmcalc.tables.remote import syntax
from llmcalc.tables.remote.copies import without_offset
from llmcalc.tables.remote.driver import Rows, TooSlow
from llmcalc.tables.remote.inexact import InexactValues
from llmcalc.tables.remote.server_sql import server_sql
from llmcalc.tables.remote.table_names import FoundTable
from llmcalc.tables.sources.server import Server

_READERS: dict[str, Callable[[str], Any]] = {
    "BIGINT": int,
    "DECIMAL": Decimal,
    "DOUBLE": float,
    "DATE": date.fromisoformat,
    "TIMESTAMP": lambda text: datetime.fromisoformat(without_offset(text)),
    "BOOLEAN": lambda text: text.startswith("t"),
}
_INTERVAL_UNITS = {
    f"to_{u}s": u for u in ("year", "month", "week", "day", "hour", "minute", "second")
}
_CLOCKS = ("current_date", "current_timestamp", "localtimestamp")


class ServerFetch:
    """A `Fetch`. Its statements pass the same guards as a user's, and share one transaction."""

    def __init__(
        self, server: Server, tables: Sequence[FoundTable], inexact: InexactValues, deadline: float
    ) -> None:
        self._server, self._inexact, self._deadline = server, inexact, deadline
        self._tables = {found.name: found.listed.stored for found in tables}
        self._open = ExitStack()
        self._run: Callable[[str], Rows] | None = None

    def __call__(self, sql: str) -> list[tuple[Any, ...]]:
        select = self._translated(sql)
        try:
            with ExitStack() as on_failure:
                on_failure.push(self._end)
                rows = self._transaction()(select)
                on_failure.pop_all()
        except TooSlow:
            raise TimeoutError from None
        except TableError as error:
            if "division by zero" in str(error).lower():
                raise ArithmeticError from error
            raise
        readers = [_READERS.get(column.type, str) for column in rows.columns]
        return [
            tuple(c if c is None else read(c) for read, c in zip(readers, row, strict=True))
            for row in rows.cells
        ]

    def close(self) -> None:
        self._open.close()

    def _transaction(self) -> Callable[[str], Rows]:
        if not self._run:
            seconds = max(self._deadline - time.monotonic(), 0.01)
            limits = replace(self._server.limits, seconds=seconds)
            self._run = self._open.enter_context(self._server.driver.transaction(limits))
        return self._run

    def _end(self, *failure: Any) -> None:
        """The driver words the failure as its transaction ends. The next statement opens one."""
        self._run = None
        self._open.__exit__(*failure)

    def _translated(self, sql: str) -> str:
        dialect = self._server.driver.dialect
        tree = sqlglot.parse_one(sql, read="duckdb")
        for node in list(tree.walk())[::-1]:
            _make_portable(node, dialect.name)
        tree = syntax.parse(tree.sql(dialect.name), dialect.name)
        places = [(node, self._tables[node.name]) for node in syntax.tables_in(tree)]
        return server_sql(tree, places, dialect, {}, self._inexact).sql


def _make_portable(node: exp.Expr, dialect: str) -> None:
    """Mend what sqlglot would not translate, or would translate to floats."""
    if isinstance(node, exp.Div):
        node.set("typed", True)
        node.set("safe", False)
    elif unit := _INTERVAL_UNITS.get(syntax.call_name(node)):  # as DuckDB reads INTERVAL 2 MONTH
        node.replace(syntax.filled(f"(:a * INTERVAL '1' {unit})", "duckdb", *node.expressions))
    elif isinstance(node, exp.Column) and not node.table and node.name.lower() in _CLOCKS:
        node.replace(exp.var(node.name.upper()))
    elif isinstance(node, exp.RegexpReplace) and dialect == "trino":
        replacement = node.args["replacement"]
        replacement.set("this", replacement.name.replace("\\1", "$1"))
        node.set("modifiers", None)  # it replaces every match anyway
