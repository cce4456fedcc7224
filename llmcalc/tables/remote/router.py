"""Takes a query to the server that has its tables, and brings rows back for the local engine."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from sqlglot import exp
from sqlglot.errors import SqlglotError

from llmcalc.core.doubts import Doubt
from llmcalc.tables.bindings import Bindings
from llmcalc.tables.model import ColumnInfo, TableError, TableInfo
from llmcalc.tables.names import unused
from llmcalc.tables.remote import syntax
from llmcalc.tables.remote.copies import Copy, copy_of
from llmcalc.tables.remote.driver import Rows, ServerColumn, TooLarge, TooSlow, Unreachable
from llmcalc.tables.remote.fetching import ServerFetch
from llmcalc.tables.remote.inexact import InexactValues
from llmcalc.tables.remote.rewrites import has_unclear_cast
from llmcalc.tables.remote.route import QueryRoute, ServerQuery
from llmcalc.tables.remote.server_sql import in_duckdb, server_sql, whole_table
from llmcalc.tables.remote.table_names import FoundTable, TableNames
from llmcalc.tables.remote.zones import to_session_time
from llmcalc.tables.sources.server import Server
from llmcalc.tables.worker.limits import out_of_time
from llmcalc.tables.worker.process import WorkerProcess
from llmcalc.tables.worker.requests import ResolveQuery, Twin, WriteOutDefinitions

if TYPE_CHECKING:
    from llmcalc.config.settings import Settings

_FETCHED = "_fetched"
_CHEAP_SECONDS = 3  # for copying a table only to find the cells that a question names
_CHEAP_MEGABYTES = 32
_LISTING = re.compile(r"(?:show\s+tables|desc(?:ribe)?\s+(?P<table>[\w.]+|\"[^\"]+\"))\s*;?", re.I)
_CAST_TEXT = "A cast to an integer rounds a quotient here, where the server alone may cut it off."
_UNCLEAR_CAST = Doubt("integer_cast", _CAST_TEXT, advice=f"{_CAST_TEXT} Use floor() or round().")


@dataclass(frozen=True)
class Router:
    names: TableNames
    worker: WorkerProcess
    settings: "Settings"

    def route(self, sql: str, bindings: Bindings) -> QueryRoute:
        if listing := _LISTING.fullmatch(sql):
            return self._listing(sql, (listing["table"] or "").strip('"'))
        try:
            return self._route(sql, bindings)
        except (SqlglotError, RecursionError):
            raise TableError(
                "this query is too intricate to check; write it more plainly"
            ) from None

    def small_copies(self, tables: Iterable[TableInfo]) -> list[Copy]:
        """Copies of those of the tables that are cheap to fetch."""
        copies = []
        for table in tables:
            with suppress(TableError):
                if found := self.names.find(table.name.split(".")):
                    copies.append(self._copy(found, cheaply=True))
        return copies

    def _route(self, sql: str, bindings: Bindings) -> QueryRoute:
        tree = self._parse_in_any_dialect(sql)
        syntax.check_reads_only(tree)
        read = [self._find(node) for node in syntax.tables_in(tree)]
        tables = list({found.name: found for found in read if found}.values())
        servers = list(dict.fromkeys(found.server for found in tables))
        if read and not tables:
            return QueryRoute(sql)
        if None in read or len(servers) > 1:
            return self._on_this_machine(sql, tables)
        server = servers[0] if servers else self.names.servers[0]
        return self._on_server(server, sql, tables, bindings)

    def _parse_in_any_dialect(self, sql: str) -> exp.Expr:
        """Which SQL it is written in depends on its tables, so any that parses will do here."""
        dialects = [server.driver.dialect.name for server in self.names.servers]
        for dialect in (*dialects, "duckdb"):
            with suppress(TableError):
                return syntax.parse(sql, dialect)
        return syntax.parse(sql, dialects[0])

    def _on_server(
        self, server: Server, sql: str, tables: list[FoundTable], bindings: Bindings
    ) -> QueryRoute:
        dialect = server.driver.dialect
        tree = syntax.parse(sql, dialect.name)
        twin = written_out = in_duckdb(tree, dialect.name, self._local_name)
        if bindings.definitions:  # the twin keeps the defined words
            typed = {n.name.lower(): f.info for n in syntax.tables_in(tree) if (f := self._find(n))}
            sql = self.worker.send(WriteOutDefinitions(sql, bindings.definitions, typed))
            tree = syntax.parse(sql, dialect.name)
            written_out = in_duckdb(tree, dialect.name, self._local_name)
        query = self.worker.send(ResolveQuery(written_out, [found.info for found in tables]))
        inexact = InexactValues(query, dialect.exact_calls, _decimal_places(tables))
        doubts = (_UNCLEAR_CAST,) if has_unclear_cast(tree) else ()
        places = [(n, f.listed.stored) for n in syntax.tables_in(tree) if (f := self._find(n))]
        made = server_sql(tree, places, dialect, bindings.values, inexact)
        try:
            rows = server.driver.run(made.sql, server.limits)
        except TooSlow:
            raise out_of_time(self.worker.options) from None
        except TooLarge as limit:
            advice = "Filter or aggregate in the query, or add a LIMIT"
            raise TableError(f"the result is larger than {limit}. {advice}") from None
        except Unreachable as error:
            raise TableError(f"cannot reach {server.label}: {error}") from None
        except TableError as error:
            raise TableError(_explained(str(error), tables)) from None
        result = self._result(rows, made.headings, inexact.outputs(rows.columns))
        fetch_until = partial(ServerFetch, server, tables, inexact)
        ran = ServerQuery(Twin(twin, [found.info for found in tables]), fetch_until, doubts)
        return QueryRoute(f"FROM {_FETCHED}", (result,), ran)

    def _on_this_machine(self, sql: str, tables: list[FoundTable]) -> QueryRoute:
        """The query also reads something that the server does not have."""
        copies = []
        for found in tables:
            try:
                copies.append(self._copy(found, cheaply=False))
            except (TooLarge, TooSlow):
                raise TableError(
                    f"{found.name} is too large to bring here (the setting copy_rows). Query the"
                    " server alone first, then join its result, such as r1, with the rest"
                ) from None
            except Unreachable as error:
                raise TableError(f"cannot reach {found.server.label}: {error}") from None
        tree = syntax.parse(sql, "duckdb")
        to_session_time(tree, tables)
        return QueryRoute(in_duckdb(tree, "duckdb", self._local_name), tuple(copies))

    def _copy(self, found: FoundTable, *, cheaply: bool) -> Copy:
        driver, most = found.server.driver, self.settings.copy_rows
        limits = replace(found.server.limits, rows=most)
        if cheaply:
            seconds = min(limits.seconds, _CHEAP_SECONDS)
            limits = replace(limits, seconds=seconds, megabytes=_CHEAP_MEGABYTES)
        stored, local = found.listed.stored, driver.dialect.session_time
        columns = (replace(c, reading=local) if c.is_zoned else c for c in stored.columns)
        select = whole_table(replace(stored, columns=tuple(columns)), driver.dialect)
        # An estimate can be far out, so for a join only the rows themselves decide.
        if not most or (cheaply and (driver.estimate(select, limits) or 0) > most):
            raise TooLarge
        rows = driver.run(f"{select} LIMIT {most + 1}", limits)
        return copy_of(found.info, rows, self.worker.new_path())

    def _result(self, rows: Rows, headings: Sequence[str], inexact: Iterable[int]) -> Copy:
        if not rows.columns:
            raise TableError("the query selects no column")
        names: list[str] = []
        for place, column in enumerate(rows.columns):
            name = column.name or "".join(headings[place : place + 1]) or f"col{place + 1}"
            lower = unused(name.lower(), [taken.lower() for taken in names])
            names.append(name + lower[len(name.lower()) :])
        table = TableInfo(_FETCHED, 0, tuple(ColumnInfo(name, name, "") for name in names))
        return copy_of(table, rows, self.worker.new_path(), set(inexact))

    def _listing(self, sql: str, table: str) -> QueryRoute:
        """SHOW TABLES and DESCRIBE are answered from what was listed at the start."""
        if not table:
            listed = (t.info.name for server in self.names.servers for t in server.catalog.tables)
            headings, cells = ["name"], [[name] for name in (*self.names.local, *listed)]
        elif found := self.names.find(table.split(".")):
            headings = ["column_name", "column_type"]
            cells = [[column.name, column.type] for column in found.listed.info.columns]
        else:
            return QueryRoute(sql)
        rows = Rows(tuple(ServerColumn(heading, "VARCHAR") for heading in headings), cells)
        result = self._result(rows, (), ())
        return QueryRoute(f"FROM {_FETCHED}", (result,), ServerQuery(Twin("SELECT NULL")))

    def _find(self, node: exp.Table) -> FoundTable | None:
        return self.names.find([part.name for part in node.parts])

    def _local_name(self, node: exp.Table) -> str | None:
        found = self._find(node)
        return found.name if found else None


def _decimal_places(tables: list[FoundTable]) -> dict[str, int]:
    return {
        f"{found.name}.{column.name.lower()}": column.places or 0
        for found in tables
        for column in found.listed.stored.columns
    }


def _explained(message: str, tables: list[FoundTable]) -> str:
    if "division by zero" in message.lower():
        return "division by zero. To get NULL for such rows, divide by nullif(divisor, 0)"
    if re.search(r"(?i)^column .* (does not exist|cannot be resolved)", message):
        names = dict.fromkeys(c.name for found in tables for c in found.listed.info.columns)
        return f"{message}. Columns: {', '.join(list(names)[:60])}" if names else message
    return message
