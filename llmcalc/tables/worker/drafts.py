"""Makes any kind of grid into a table or a view, under a draft name."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import duckdb

from llmcalc.tables.connection import Connection, is_float
from llmcalc.tables.formats.views import View
from llmcalc.tables.layout.grid import Grid
from llmcalc.tables.model import Options, Remark, TableInfo
from llmcalc.tables.names import identifier
from llmcalc.tables.sources.union import UnionGrid
from llmcalc.tables.sources.union_checks import name_files, repeats, totals_by_file
from llmcalc.tables.worker.builder import TableBuilder


@dataclass(frozen=True)
class NamedGrid:
    name: str  # it is numbered if it is taken
    grid: Grid
    files: int = 1  # with more, the grid's last column names each row's file


def draft_table(
    db: Connection, draft: str, named: NamedGrid, options: Options, reserved: Collection[str]
) -> TableInfo:
    table = _build(db, draft, named.grid, named.name, options, reserved)
    if named.files == 1 or table.storage != "memory":
        return table
    found = repeats(db, draft, table.columns[len(named.grid.headers) - 1].name)
    return replace(table, remarks=(*found, *table.remarks))


def drop(db: Connection, name: str) -> None:
    """Drop a table or a view, if there is one."""
    try:
        db.execute(f"DROP TABLE IF EXISTS {identifier(name)}")
    except duckdb.CatalogException:
        db.execute(f"DROP VIEW {identifier(name)}")


def _build(
    db: Connection, draft: str, grid: Grid, name: str, options: Options, reserved: Collection[str]
) -> TableInfo:
    if isinstance(grid, View):
        empty = replace(grid, source=f"(FROM {grid.source} LIMIT 0)")
        table = TableBuilder(db, draft, options, reserved).build(empty, name)  # for names and types
        columns = ", ".join(identifier(column.name) for column in table.columns)
        db.execute(f"DROP TABLE {draft}; CREATE VIEW {draft} ({columns}) AS FROM {grid.source}")
        floats = [
            Remark("stored in floating point, so its sums are approximate", column=column.name)
            for column in table.columns
            if is_float(column.type)
        ]
        return replace(table, rows=grid.rows, storage="file", remarks=(*table.remarks, *floats))
    if isinstance(grid, UnionGrid):
        builder = TableBuilder(db, draft, options, reserved, partial(totals_by_file, grid))
        table = builder.build(grid, name)
        name_files(db, draft, table.columns[len(grid.headers) - 1].name, grid)
        return table
    return TableBuilder(db, draft, options, reserved).build(grid, name)
