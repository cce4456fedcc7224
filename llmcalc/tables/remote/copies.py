"""Rows from a server, put in a form that the worker can make a table of without losing a digit."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from llmcalc.tables.model import ColumnInfo, TableInfo
from llmcalc.tables.remote.driver import Rows

_NUMBER = re.compile(r"-?0*(\d*)(?:\.(\d+))?")
_DAY = r"(?!0000)\d{4}-\d\d-\d\d"
_FITTING = {
    "DATE": re.compile(_DAY),
    "TIMESTAMP": re.compile(rf"({_DAY} \d\d:\d\d:\d\d(?:\.\d{{1,6}})?)(?:[+-][\d:]+| UTC)?"),
}


@dataclass(frozen=True)
class Copy:
    table: TableInfo  # with the local engine's types
    path: Path  # JSON: for each row, an array of its cells as text


def copy_of(table: TableInfo, rows: Rows, path: Path, inexact: Collection[int] = ()) -> Copy:
    """`table` names the columns of `rows`. The decimals among `inexact` become floats."""
    columns: list[ColumnInfo] = []
    for place, (column, stored) in enumerate(zip(table.columns, rows.columns, strict=True)):
        cells = [row[place] for row in rows.cells if row[place] is not None]
        is_float = place in inexact and stored.type == "DECIMAL"
        columns.append(replace(column, type="DOUBLE" if is_float else _type(stored.type, cells)))
        if columns[-1].type == "TIMESTAMP":  # the offset goes: it is the session's time zone
            for row in rows.cells:
                row[place] = row[place] and without_offset(row[place])
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"cells": row}) + "\n" for row in rows.cells)
    return Copy(TableInfo(table.name, len(rows.cells), tuple(columns)), path)


def without_offset(moment: str) -> str:
    return _FITTING["TIMESTAMP"].sub(r"\1", moment)


def _type(stored: str, cells: Sequence[str]) -> str:
    if stored == "DECIMAL":
        return _decimal_type(cells)
    if stored in _FITTING:  # 'infinity', a year BC or another time zone stays text
        return stored if all(map(_FITTING[stored].fullmatch, cells)) else "VARCHAR"
    return stored if stored in ("BIGINT", "DOUBLE", "BOOLEAN") else "VARCHAR"


def _decimal_type(cells: Sequence[str]) -> str:
    """One that holds every cell. Past 38 digits, or with a NaN, there is none."""
    whole = places = needed = 0
    for cell in cells:
        if not (number := _NUMBER.fullmatch(cell)):
            return "DOUBLE"
        fraction = number[2] or ""
        whole, places = max(whole, len(number[1])), max(places, len(fraction))
        needed = max(needed, len(fraction.rstrip("0")))
    places = places if whole + places <= 38 else needed
    if whole + places > 38:
        return "DOUBLE"
    return f"DECIMAL({18 if whole + places <= 18 else 38},{places})"
