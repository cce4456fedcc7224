"""What a table holds, in a size that does not grow with its rows."""

from dataclasses import replace

from llmcalc.tables.connection import (
    Connection,
    as_cell,
    fetch_cells,
    is_exact_number,
    is_float,
    one_row,
)
from llmcalc.tables.model import ColumnInfo, ColumnSummary, Summary, TableInfo
from llmcalc.tables.names import identifier

_CATEGORIES = 12
_SAMPLES = 3


def summarize(db: Connection, table: TableInfo) -> Summary:
    name = identifier(table.name)
    columns = tuple(_summarize_column(db, name, column) for column in table.columns)
    return Summary(columns, fetch_cells(db, name, _SAMPLES))


def _summarize_column(db: Connection, table: str, column: ColumnInfo) -> ColumnSummary:
    name, kind = identifier(column.name), column.type
    empty = f"count(*) - count({name})"
    if is_exact_number(kind) or is_float(kind) or kind in ("DATE", "TIMESTAMP"):
        low, high = as_cell(f"min({name})", kind), as_cell(f"max({name})", kind)
        below = "0" if kind in ("DATE", "TIMESTAMP") else f"count(*) FILTER ({name} < 0)"
        *found, negatives = one_row(db, f"SELECT {empty}, {low}, {high}, {below} FROM {table}")
        return replace(ColumnSummary(*found), negatives=negatives)
    [count] = one_row(db, f"SELECT {empty} FROM {table}")
    if kind == "VARCHAR":
        for rows in (f"(FROM {table} LIMIT 1000)", table):  # the first rows rule most columns out
            values = db.execute(
                f"SELECT DISTINCT {name} FROM {rows} WHERE {name} NOT NULL LIMIT {_CATEGORIES + 1}"
            ).fetchall()
            if len(values) > _CATEGORIES:
                return ColumnSummary(count)
        return ColumnSummary(count, categories=tuple(sorted(value for (value,) in values)))
    return ColumnSummary(count)
