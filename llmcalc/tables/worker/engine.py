"""The worker's side of a `Database`: keeps the tables, and knows which file each came from."""

import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from llmcalc.tables.connection import connect, fetch_cells, one_row
from llmcalc.tables.formats.detect import read_file
from llmcalc.tables.layout.grid import Contents, Grid
from llmcalc.tables.model import (
    READING_DEFAULTS,
    Loaded,
    Options,
    QueryResult,
    Summary,
    TableError,
    TableInfo,
)
from llmcalc.tables.names import identifier, plain_name, unused
from llmcalc.tables.sql import queries
from llmcalc.tables.sql.export import write_result
from llmcalc.tables.sql.named_cells import named_cells
from llmcalc.tables.sql.origins import Relation
from llmcalc.tables.sql.summary import summarize
from llmcalc.tables.worker.build import Builder


class TableEngine:
    def __init__(self, folder: Path, options: Options) -> None:
        self.options = options
        self._db = connect(folder)
        self._tables: dict[str, TableInfo] = {}
        self._results: dict[str, Relation] = {}  # those that later queries can read
        self._sources: dict[str, str] = {}  # by table
        self._documents: dict[str, tuple[Path, Options]] = {}  # JSON files, by source
        self._extracted: set[str] = set()

    def interrupt(self) -> None:
        self._db.interrupt()

    def load(self, path: Path, loaded: Loaded) -> Loaded:
        """Fill in `loaded` from the file at `path`. If that fails, nothing has changed."""
        options = replace(self.options, **(READING_DEFAULTS | loaded.reading))
        contents = read_file(self._db, path, loaded.source, options)
        replaced = {name for name, source in self._sources.items() if source == loaded.source}
        stem = self._table_name(loaded.name)
        tables = self._install(contents, stem, loaded.source, replaced, options)
        self._documents.pop(loaded.source, None)
        if contents.document:
            self._documents[loaded.source] = (contents.document, options)
        name = tables[0].name if len(tables) == 1 else stem
        remarks = tuple(contents.remarks)
        return replace(loaded, name=name, tables=tables, remarks=remarks, outline=contents.outline)

    def extract(self, source: str, expression: str, table: str) -> TableInfo:
        from llmcalc.tables.formats.documents import extract

        if source not in self._documents:
            raise TableError("that file is not JSON; its tables can be queried as they are")
        name = self._table_name(table)
        replaceable = name in self._extracted and self._sources[name] == source
        if name in self._tables and not replaceable:
            raise TableError(f"there is already a table called {name}; choose another name")
        path, options = self._documents[source]
        contents = Contents([extract(path, expression, options)])
        [made] = self._install(contents, name, source, {name} & self._tables.keys(), options)
        self._extracted.add(name)
        return made

    def summarize(self, table: str) -> Summary:
        return summarize(self._db, self._tables[table])

    def named_cells(self, question: str) -> list[tuple[str, str]]:
        return named_cells(self._db, self._tables.values(), question)

    def query(self, sql: str, max_rows: int | None, keep_as: str) -> QueryResult:
        with queries.run(self._db, sql, self._tables, self._results) as result:
            rows = fetch_cells(self._db, queries.RESULT, max_rows)
            [count] = one_row(self._db, f"SELECT count(*) FROM {queries.RESULT}")
            if keep_as:
                kept = f"kept.{identifier(keep_as)}"
                self._db.execute(f"CREATE OR REPLACE TABLE {kept} AS FROM {queries.RESULT}")
                self._results[keep_as] = [
                    (column.lower(), replace(origin, stored=False))
                    for column, origin in zip(result.columns, result.lineage.origins, strict=True)
                ]
            return replace(result, rows=rows, row_count=count)

    def export(self, sql: str, path: Path, separator: str) -> int:
        with queries.run(self._db, sql, self._tables, self._results) as result:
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

    def _install(
        self, contents: Contents, stem: str, source: str, replaced: set[str], options: Options
    ) -> list[TableInfo]:
        """Build every table out of sight, then put them all in the place of `replaced`."""
        taken = self._tables.keys() - replaced
        tables: list[TableInfo] = []
        try:
            for grid in contents.grids:
                name = unused(self._part_name(stem, grid, len(contents.grids)), taken)
                taken.add(name)
                builder = Builder(self._db, f"_draft{len(tables)}", options, self._reserved)
                tables.append(builder.build(grid, name))
            for name in replaced:
                self._db.execute(f"DROP TABLE {identifier(name)}")
                del self._tables[name], self._sources[name]
            self._extracted -= replaced
            for place, table in enumerate(tables):
                self._db.execute(f"ALTER TABLE _draft{place} RENAME TO {identifier(table.name)}")
                self._tables[table.name], self._sources[table.name] = table, source
        finally:
            for place in range(len(tables) + 1):
                self._db.execute(f"DROP TABLE IF EXISTS _draft{place}")
        return tables

    def _part_name(self, stem: str, grid: Grid, parts: int) -> str:
        if parts == 1 or not grid.part:
            return stem
        return self._table_name(f"{stem} {grid.part}")
