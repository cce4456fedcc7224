"""Makes any kind of grid into a table or a view, under a draft name."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import duckdb

from llmcalc.tables.connection import Connection, is_float
from llmcalc.tables.formats.views import View
from llmcalc.tables.layout.amounts import amount_columns
from llmcalc.tables.layout.grid import Grid
from llmcalc.tables.model import Options, Remark, TableInfo
from llmcalc.tables.names import identifier
from llmcalc.tables.sources.overlaps import without_overlaps
from llmcalc.tables.sources.own_spelling import respell_by_file
from llmcalc.tables.sources.union import UnionGrid
from llmcalc.tables.sources.union_checks import (
    name_files,
    stated_remarks,
    totals_by_file,
    without_files_of_totals,
)
from llmcalc.tables.statements.balance_rows import BalanceRowFinder
from llmcalc.tables.statements.grid import StatementGrid
from llmcalc.tables.statements.stated_total import PrintedGrid, checked_totals, proof_by
from llmcalc.tables.statements.tabular import StatedAround, prove_table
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
    if isinstance(named.grid, StatementGrid) and named.grid.is_free_of_overlaps:
        return table
    file = table.columns[len(named.grid.headers) - 1]
    amounts = amount_columns(db, draft, table)
    if isinstance(named.grid, UnionGrid):
        table = replace(
            table, remarks=(*table.remarks, *stated_remarks(named.grid, table, amounts))
        )
    if table.proof != "balances":  # which would have shown an overlap
        table = without_overlaps(db, draft, table, file, amounts)
    return without_files_of_totals(db, draft, table, file, amounts)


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
    if isinstance(grid, StatementGrid):
        return grid.described(TableBuilder(db, draft, options, reserved).build(grid, name))
    last = len(grid.headers) - 1
    if isinstance(grid, UnionGrid):
        finder = BalanceRowFinder(partial(totals_by_file, grid), grid.files, last)
        respell = partial(respell_by_file, grid)
        table = TableBuilder(db, draft, options, reserved, finder, respell).build(grid, name)
        name_files(db, draft, table.columns[last].name, grid)
        around = StatedAround(grid.margins_by_file, finder.found, table.columns[last].name)
    else:
        finder = BalanceRowFinder(
            partial(checked_totals, is_printed=isinstance(grid, PrintedGrid)), {}, last
        )
        table = TableBuilder(db, draft, options, reserved, finder).build(grid, name)
        table = replace(table, proof=proof_by(finder.totals))
        around = StatedAround({"": grid.margins}, finder.found)
    return table if grid.typed else prove_table(db, draft, table, around)
