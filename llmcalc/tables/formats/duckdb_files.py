"""Reads the tables of a DuckDB file, where it lies."""

import hashlib
import os

import duckdb

from llmcalc.tables.connection import Connection, column_types, one_row
from llmcalc.tables.formats.views import View, selecting, widened
from llmcalc.tables.layout.grid import Contents
from llmcalc.tables.model import Remark, TableError
from llmcalc.tables.names import identifier, literal
from llmcalc.tables.sources.batch import Member


def read_duckdb(db: Connection, member: Member) -> Contents:
    """Views are left out, as reading one would run the file's own SQL."""
    real = os.path.realpath(member.path)
    alias = "_" + hashlib.sha256(os.fsencode(real)).hexdigest()[:16]
    try:
        db.execute(f"DETACH DATABASE IF EXISTS {alias}")
        db.execute(f"ATTACH {literal(real)} AS {alias} (TYPE duckdb, READ_ONLY)")
    except duckdb.Error as error:
        if "lock" in str(error).lower().split():
            raise TableError("another program has it open for writing; close that first") from None
        raise TableError("its DuckDB data is damaged, encrypted or of a newer version") from None
    contents = Contents([])
    for schema, name, is_stored in db.execute(
        "SELECT table_schema, table_name, table_type = 'BASE TABLE' FROM information_schema.tables"
        f" WHERE table_catalog = '{alias}' ORDER BY ALL"
    ).fetchall():
        part = name if schema == "main" else f"{schema} {name}"
        if not is_stored:
            contents.remarks.append(Remark(f"skipped {part}, a view"))
            continue
        table = f"{alias}.{identifier(schema)}.{identifier(name)}"
        types = column_types(db, table)
        source = selecting([widened(identifier(c), kind) for c, kind in types.items()], table)
        [rows] = one_row(db, f"SELECT count(*) FROM {table}")
        view = View(list(types), source, part=part, typed=True, rows=rows, members=[member])
        contents.grids.append(view)
    if not contents.grids:
        db.execute(f"DETACH {alias}")
        raise TableError("it has no tables")
    return contents
