"""A DuckDB connection that can reach nothing but one private folder, and the files named."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb

from llmcalc.tables.cells import Cell
from llmcalc.tables.names import identifier, literal, literals

Connection = duckdb.DuckDBPyConnection

_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")
_FLOATS = ("FLOAT", "DOUBLE")
_LOG_ENDINGS = (".wal", ".wal.checkpoint", ".wal.recovery")  # DuckDB looks beside a database
_MANAGED_SHARE = 0.6  # of a query's memory; DuckDB uses more than it counts


def connect(folder: Path, paths: Iterable[Path] = ()) -> Connection:
    """Tables are in memory. Named results are in `kept`, on disk, and so outlive a kill.

    DuckDB could also write to `paths`. What prevents that is the check in `parse_query`.
    """
    real = [os.path.realpath(path) for path in paths]
    logs = (path + ending for path in real for ending in _LOG_ENDINGS)
    db = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(folder / "spilled"),
        }
    )
    db.execute(f"""
        ATTACH {literal(folder / "kept.duckdb")} AS kept;
        SET search_path = 'memory.main,kept.main';
        SET TimeZone = 'UTC';
        SET enable_progress_bar = false;
        SET enable_external_file_cache = false;
        SET ieee_floating_point_ops = false;
        SET allowed_directories = [{literal(folder)}];
        SET allowed_paths = [{literals([*real, *logs])}];
        SET allowed_configs = ['memory_limit'];
        SET enable_external_access = false;
        SET lock_configuration = true;
    """)
    return db


def limit_memory(db: Connection, megabytes: int | None) -> None:
    """Have queries spill to disk well before they add `megabytes` to what the tables take."""
    if megabytes is None:
        db.execute("RESET memory_limit")
        return
    [tables] = one_row(
        db,
        "SELECT sum(memory_usage_bytes + temporary_storage_bytes) FROM duckdb_memory()"
        " WHERE tag IN ('IN_MEMORY_TABLE', 'OVERFLOW_STRINGS')",
    )
    db.execute(f"SET memory_limit = '{int(tables + _MANAGED_SHARE * megabytes * 2**20)}B'")


def one_row(db: Connection, sql: str) -> tuple[Any, ...]:
    return db.execute(sql).fetchall()[0]


def column_types(db: Connection, table: str) -> dict[str, str]:
    return {name: str(kind) for name, kind, *_ in db.execute(f"FROM {table} LIMIT 0").description}


def is_exact_number(kind: str) -> bool:
    return kind.removeprefix("U") in _INTEGERS or (kind.startswith("DECIMAL") and kind[-1] == ")")


def is_float(kind: str) -> bool:
    return kind in _FLOATS


def holds_floats(kind: str) -> bool:
    """Whether it is a float, or a list or a struct with one inside."""
    return bool(re.search(r"\b(?:DOUBLE|FLOAT)\b", kind))


def as_cell(expression: str, kind: str) -> str:
    """SQL that gives `expression` a type that Python receives as a `Cell`."""
    if is_exact_number(kind) or kind in ("DOUBLE", "DATE"):
        return expression
    text = f"{expression}::VARCHAR"
    if is_float(kind):
        return f"{text}::DOUBLE"
    return f"'≈ ' || {text}" if holds_floats(kind) else text


def fetch_cells(db: Connection, table: str, limit: int | None) -> list[tuple[Cell, ...]]:
    cells = [as_cell(identifier(name), kind) for name, kind in column_types(db, table).items()]
    clause = "" if limit is None else f"LIMIT {limit}"
    return db.execute(f"SELECT {', '.join(cells)} FROM {table} {clause}").fetchall()
