"""Writes a result to a file that is safe to open in a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

from llmcalc.core.text import FORMULA
from llmcalc.tables.connection import Connection, column_types, is_exact_number, is_float, one_row
from llmcalc.tables.names import identifier, literal


def write_result(
    db: Connection, table: str, columns: Sequence[str], path: Path, separator: str
) -> int:
    headings = one_row(db, f"SELECT {', '.join(_as_text(literal(name)) for name in columns)}")
    items = ", ".join(
        f"{_written(identifier(name), kind)} AS {identifier(heading)}"
        for (name, kind), heading in zip(column_types(db, table).items(), headings, strict=True)
    )
    options = f"FORMAT csv, HEADER, DELIMITER {literal(separator)}"
    return int(one_row(db, f"COPY (SELECT {items} FROM {table}) TO {literal(path)} ({options})")[0])


def _written(column: str, kind: str) -> str:
    if is_float(kind):
        return f"printf('%.15g', {column})"
    return column if is_exact_number(kind) else _as_text(f"{column}::VARCHAR")


def _as_text(text: str) -> str:
    return f"regexp_replace({text}, {literal(FORMULA)}, '''\\1')"
