"""The worker's side of a `Database`: keeps the tables, and knows which file each came from."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import duckdb

from llmcalc.core.definitions import DefinedName, Definitions
from llmcalc.core.question import Question
from llmcalc.tables.bindings import Bindings
from llmcalc.tables.connection import connect, fetch_cells, limit_memory, one_row
from llmcalc.tables.formats.views import COPIED_CELLS, View
from llmcalc.tables.layout.grid import Grid
from llmcalc.tables.model import (
    READING_DEFAULTS,
    ColumnSummary,
    Loaded,
    Options,
    QueryResult,
    Summary,
    TableError,
    TableInfo,
)
from llmcalc.tables.named import with_names
from llmcalc.tables.names import identifier, plain_name, unused
from llmcalc.tables.probes.inquiry import Findings, Inquiry
from llmcalc.tables.probes.run import examine, time_allowed
from llmcalc.tables.probes.subject import Row
from llmcalc.tables.query.model import Query, Relation
from llmcalc.tables.remote.copies import Copy
from llmcalc.tables.rows.pages import page_of
from llmcalc.tables.rows.wanted import RowsPage, RowsWanted
from llmcalc.tables.similar_cells import similar_cells
from llmcalc.tables.sources.batch import Batch, Member, Stamp
from llmcalc.tables.sources.grouping import FileGrouper, read_one
from llmcalc.tables.sql import defined_names, queries
from llmcalc.tables.sql.export import write_result
from llmcalc.tables.sql.resolving import resolve
from llmcalc.tables.sql.summary import summarize
from llmcalc.tables.worker.drafts import NamedGrid, draft_table, drop
from llmcalc.tables.worker.limits import limited
from llmcalc.tables.worker.requests import Twin
from llmcalc.tables.worker.server_copies import create_copy


class TableEngine:
    def __init__(self, folder: Path, options: Options, paths: Iterable[Path] = ()) -> None:
        self.options = options
        self._db = connect(folder, paths)
        self._tables: dict[str, TableInfo] = {}
        self._results: dict[str, Relation] = {}  # those that later queries can read
        self._sources: dict[str, str] = {}  # by table
        self._documents: dict[str, tuple[Path, Options]] = {}  # JSON files, by source
        self._extracted: set[str] = set()
        self._in_place: dict[str, list[Member]] = {}  # the files behind each view

    def interrupt(self) -> None:
        self._db.interrupt()

    def load(self, path: Path, loaded: Loaded, stamp: Stamp | None = None) -> Loaded:
        """Fill in `loaded` from the file at `path`. If that fails, nothing has changed."""
        options = self._prepare(loaded)
        contents = read_one(self._db, Member(loaded.source, path, stamp), options)
        stem, parts = self._table_name(loaded.name), len(contents.grids)
        wanted = [NamedGrid(self._part_name(stem, grid, parts), grid) for grid in contents.grids]
        loaded = replace(loaded, remarks=tuple(contents.remarks), outline=contents.outline)
        loaded = self._replace_tables(loaded, wanted, options)
        if contents.document:
            self._documents[loaded.source] = (contents.document, options)
        return loaded

    def load_many(self, batch: Batch, loaded: Loaded) -> Loaded:
        try:
            return self._load_many(batch, loaded, deferred=True)
        except duckdb.Error:  # some file is not as regular as it began
            return self._load_many(batch, loaded, deferred=False)

    def _load_many(self, batch: Batch, loaded: Loaded, *, deferred: bool) -> Loaded:
        options = self._prepare(loaded)
        with closing(FileGrouper(self._db, options, deferred=deferred)) as grouper:
            wanted = [
                NamedGrid(
                    self._table_name(group.title or loaded.name), group.grid, len(group.files)
                )
                for group in grouper.read(batch)
                if group.grid
            ]
            loaded = replace(loaded, remarks=tuple(grouper.remarks))
            return self._replace_tables(loaded, wanted, options)

    def extract(self, source: str, expression: str, table: str) -> TableInfo:
        from llmcalc.tables.formats.json_tables import extract

        if source not in self._documents:
            raise TableError("that file is not JSON; its tables can be queried as they are")
        name = self._table_name(table)
        replaceable = name in self._extracted and self._sources[name] == source
        if name in self._tables and not replaceable:
            raise TableError(f"there is already a table called {name}; choose another name")
        path, options = self._documents[source]
        wanted = [NamedGrid(name, extract(path, expression, options))]
        [made] = self._install(wanted, source, {name} & self._tables.keys(), options)
        self._extracted.add(name)
        return made

    def summarize(self, table: str) -> Summary:
        about = self._tables[table]
        if about.storage == "file" and about.rows * len(about.columns) > COPIED_CELLS:
            unscanned = (ColumnSummary(0),) * len(about.columns)
            return Summary(unscanned, fetch_cells(self._db, identifier(table), 3))
        return summarize(self._db, about)

    def named(self, question: Question) -> Question:
        tables = list(self._tables.values())
        searched = (table for table in tables if table.storage == "memory")
        return with_names(question, tables, similar_cells(self._db, searched, question.text))

    def query(
        self,
        sql: str,
        max_rows: int | None,
        keep_as: str,
        bindings: Bindings | None = None,
        twin: Twin | None = None,
    ) -> QueryResult:
        """With a `twin`, `sql` only reads a server's result, which the twin is the query for."""
        self._check_files(sql)
        with queries.run(self._db, sql, self._tables, self._results, bindings) as result:
            if twin:
                read = {table.name: table for table in twin.tables}
                result = queries.retraced(self._db, result, twin.sql, read, bindings or Bindings())
            rows = fetch_cells(self._db, queries.RESULT, max_rows)
            [count] = one_row(self._db, f"SELECT count(*) FROM {queries.RESULT}")
            if keep_as:
                kept = f"kept.{identifier(keep_as)}"
                self._db.execute(f"CREATE OR REPLACE TABLE {kept} AS FROM {queries.RESULT}")
                self.remember(keep_as, result)
            return replace(result, rows=rows, row_count=count)

    def query_of(self, result: QueryResult, on_server: Iterable[TableInfo] = ()) -> Query:
        tables = self._tables | {table.name: table for table in on_server}
        return queries.query_of(self._db, result, tables, self._results)

    def resolve(self, sql: str, tables: Iterable[TableInfo]) -> Query:
        tree = queries.parse_twin(self._db, sql)
        return resolve(self._db, tree, {table.name: table for table in tables}, {})

    def apply_definitions(
        self, definitions: Definitions, tables: Sequence[TableInfo]
    ) -> list[DefinedName]:
        return defined_names.applied(self._db, definitions, tables)

    def check_definition(
        self, name: str, definitions: Definitions, tables: Sequence[TableInfo]
    ) -> list[DefinedName]:
        return defined_names.check(self._db, name, definitions, tables)

    def write_out_definitions(
        self, sql: str, definitions: Definitions, tables: Mapping[str, TableInfo]
    ) -> str:
        return defined_names.for_server(self._db, sql, definitions, tables)

    def add_copies(self, copies: Iterable[Copy]) -> None:
        for copy in copies:
            create_copy(self._db, copy)
            self._tables[copy.table.name] = copy.table

    def drop_copies(self) -> None:
        for name in self._tables.keys() - self._sources.keys():
            self._db.execute(f"DROP TABLE temp.{identifier(name)}")
            del self._tables[name]

    def remember(self, name: str, result: QueryResult) -> None:
        """Note what the columns of a kept result were made from."""
        self._results[name] = Relation(
            "result",
            name,
            tuple(map(str.lower, result.columns)),
            name,
            queries=(self.query_of(result),),
            origins=tuple(replace(origin, stored=False) for origin in result.lineage.origins),
        )

    def forget(self, name: str) -> None:
        self._db.execute(f"DROP TABLE IF EXISTS kept.{identifier(name)}")
        self._results.pop(name, None)

    def probe(self, result: QueryResult, inquiry: Inquiry) -> Findings:
        query = self.query_of(result)
        seconds = time_allowed(query, inquiry, self.options.query_seconds)
        with limited(replace(self.options, query_seconds=seconds), self.interrupt):
            return examine(query, result, inquiry, self._fetch, time.monotonic() + seconds)

    def source_rows(self, result: QueryResult, wanted: RowsWanted) -> RowsPage:
        def fetch(sql: str) -> list[Row]:
            return fetch_cells(self._db, f"({sql})", None)

        self._check_files(" ".join(self._tables))
        return page_of(self.query_of(result), result, wanted, fetch)

    def _fetch(self, sql: str) -> list[Row]:
        try:
            return self._db.execute(sql).fetchall()
        except duckdb.DataError as error:
            raise ArithmeticError from error

    def export(self, sql: str, path: Path, separator: str, bindings: Bindings) -> int:
        self._check_files(sql)
        with queries.run(self._db, sql, self._tables, self._results, bindings) as result:
            return write_result(self._db, queries.RESULT, result.columns, path, separator)

    @cached_property
    def _reserved(self) -> set[str]:
        words = self._db.execute(
            "SELECT keyword_name FROM duckdb_keywords()"
            " WHERE keyword_category IN ('reserved', 'type_function')"
        ).fetchall()
        return {word for (word,) in words} | {"rowid"}

    def _table_name(self, text: str) -> str:
        name = plain_name(text, "data", self._reserved)
        return f"{name}_" if re.fullmatch(r"r\d+", name) else name  # r1, r2… name results

    def _prepare(self, loaded: Loaded) -> Options:
        if self._in_place:
            limit_memory(self._db, None)
        return replace(self.options, **(READING_DEFAULTS | loaded.reading))

    def _check_files(self, sql: str) -> None:
        """Before a query on files in place: they must be as loaded, and memory must be capped."""
        for name in self._in_place.keys() & set(re.findall(r"\w+", sql.lower())):
            if any(member.has_changed for member in self._in_place[name]):
                raise TableError(f"a file of {name} has changed since it was loaded; load it again")
        if self._in_place:
            limit_memory(self._db, self.options.query_memory_mb)

    def _replace_tables(self, loaded: Loaded, wanted: list[NamedGrid], options: Options) -> Loaded:
        replaced = {name for name, source in self._sources.items() if source == loaded.source}
        for one in wanted:
            one.grid.usual = loaded.usual
        tables = self._install(wanted, loaded.source, replaced, options)
        self._documents.pop(loaded.source, None)
        name = tables[0].name if len(tables) == 1 else self._table_name(loaded.name)
        return replace(loaded, name=name, tables=tables)

    def _install(
        self, wanted: list[NamedGrid], source: str, replaced: set[str], options: Options
    ) -> list[TableInfo]:
        """Build every table out of sight, then put them all in the place of `replaced`."""
        taken = self._tables.keys() - replaced
        tables: list[TableInfo] = []
        try:
            for place, one in enumerate(wanted):
                named = replace(one, name=unused(one.name, taken))
                taken.add(named.name)
                tables.append(
                    draft_table(self._db, f"_draft{place}", named, options, self._reserved)
                )
            for name in replaced:
                drop(self._db, name)
                del self._tables[name], self._sources[name]
                self._in_place.pop(name, None)
            self._extracted -= replaced
            for place, (table, one) in enumerate(zip(tables, wanted, strict=True)):
                kind = "TABLE"
                if isinstance(one.grid, View):
                    kind, self._in_place[table.name] = "VIEW", one.grid.members
                self._db.execute(f"ALTER {kind} _draft{place} RENAME TO {identifier(table.name)}")
                self._tables[table.name], self._sources[table.name] = table, source
        finally:
            for place in range(len(tables) + 1):
                drop(self._db, f"_draft{place}")
        return tables

    def _part_name(self, stem: str, grid: Grid, parts: int) -> str:
        if parts == 1 or not grid.part:
            return stem
        return self._table_name(f"{stem} {grid.part}")
