"""Reads the tables of a SQLite file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from llmcalc.tables.layout.grid import Contents, Grid, spool, stored_number
from llmcalc.tables.model import Remark, TableError
from llmcalc.tables.names import identifier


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
