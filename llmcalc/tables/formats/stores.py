"""Reads Parquet and SQLite files, which need no search for their tables."""

import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb

from llmcalc.tables.connection import Connection, column_types, is_exact_number, is_float, one_row
from llmcalc.tables.layout.grid import Contents, Grid, spool, stored_number
from llmcalc.tables.model import Options, Remark, TableError
from llmcalc.tables.names import identifier, literal


def read_parquet(db: Connection, path: Path, options: Options) -> Contents:
    file = f"read_parquet({literal(path)}, hive_partitioning = false)"
    try:
        types = column_types(db, file)
        [size] = one_row(
            db,
            # Repeated values are stored once, but take at least 8 bytes each in memory.
            "SELECT sum(greatest(total_uncompressed_size, 8 * num_values))"
            f" FROM parquet_metadata({literal(path)})",
        )
    except duckdb.Error:
        raise TableError("its Parquet data is damaged or cut short") from None
    options.check_size(size or 0, "decompressed, it")
    cells = [_widened(db, file, identifier(name), kind) for name, kind in types.items()]
    items = ", ".join(f"{cell} AS c{place}" for place, cell in enumerate(cells))
    return Contents([Grid(list(types), f"(SELECT {items} FROM {file})", typed=True)])


def _widened(db: Connection, file: str, column: str, kind: str) -> str:
    """SQL for a column in a type whose sums and products are exact, if its values allow one."""
    if is_float(kind):
        text = f"{column}::VARCHAR"
        short, scale = one_row(
            db,
            f"""SELECT bool_and(regexp_full_match({text}, '-?[0-9.]{{1,16}}')),
                max(length(rtrim(split_part({text}, '.', 2), '0'))) FROM {file}""",
        )
        return f"{text}::DECIMAL(38,{scale})" if short else f"{text}::DOUBLE"
    if not is_exact_number(kind) or kind in ("UBIGINT", "HUGEINT", "UHUGEINT"):
        return column
    scale = kind.partition(",")[2]
    return f"{column}::DECIMAL(38,{scale}" if scale else f"{column}::BIGINT"


def read_sqlite(path: Path) -> Contents:
    """`path` is our own copy. Views are left out, as reading one would run the file's own SQL."""
    contents = Contents([])
    try:
        with closing(sqlite3.connect(path)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("PRAGMA query_only = true")
            listed = db.execute(
                "SELECT name, type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%' FROM sqlite_master"
                " WHERE type IN ('table', 'view') AND substr(name, 1, 7) <> 'sqlite_'"
            ).fetchall()
            for name, is_stored in listed:
                if is_stored:
                    contents.grids.append(_sqlite_table(db, name, path.parent))
                else:
                    contents.remarks.append(Remark(f"skipped {name}, a view or virtual table"))
    except sqlite3.Error as error:
        raise TableError(f"its SQLite data is damaged ({error})") from None
    if not contents.grids:
        raise TableError("it has no tables")
    return contents


def _sqlite_table(db: sqlite3.Connection, name: str, folder: Path) -> Grid:
    """SQLite lets any column hold anything, so types are inferred as for text."""
    cursor = db.execute(f"SELECT * FROM {identifier(name)}")
    headers = [column[0] for column in cursor.description]
    rows = ([_sqlite_text(cell) for cell in row] for row in cursor)
    return Grid(headers, spool(rows, len(headers), folder), part=name)


def _sqlite_text(cell: object) -> object:
    if isinstance(cell, bytes):
        return f"0x{cell.hex()}"
    return stored_number(cell) if isinstance(cell, float) else cell
