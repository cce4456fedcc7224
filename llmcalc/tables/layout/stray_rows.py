"""Finds rows at a table's start or end that are none of its records."""

import itertools
import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from llmcalc.core.months import FOREIGN_MONTH_NUMBERS, MONTH_NUMBERS, WEEKDAY_SPELLINGS
from llmcalc.tables.columns.date_patterns import is_period
from llmcalc.tables.connection import Connection, is_exact_number, one_row
from llmcalc.tables.model import Remark, counted
from llmcalc.tables.names import identifier

_EDGE = 12  # rows at either end
_LONGEST_RUN = 400  # that a summary under a series may add up
_ROUNDING = Decimal("0.002")  # of a sum that is published to three or four digits
_NAMES = "|".join([*MONTH_NUMBERS, *FOREIGN_MONTH_NUMBERS, *WEEKDAY_SPELLINGS])
_UNDATED_PERIOD = re.compile(
    rf"(?i)(?:{_NAMES}|q[1-4]|(?:week|wk|kw|w|day|month) ?\d\d?)(?:\b[\W\d]*|[¹²³⁴-⁹]+)"
)
_COMPARISON = re.compile(r"(?i)%|\b(change|growth|average|mean|median|min|max|vs|yoy)\b")

Record = tuple[Any, ...]


def find_stray_rows(
    db: Connection, table: str, types: dict[str, str], rows: int
) -> tuple[list[int], list[Remark]]:
    """The rows to set aside, and what to say."""
    if rows < 3:
        return [], []
    names = [*map(identifier, types)]
    start = max(rows - _LONGEST_RUN, 0)
    select = f"SELECT {', '.join(names)} FROM {table}"
    last = db.execute(f"{select} WHERE rowid >= {start}").fetchall()
    first = db.execute(f"{select} LIMIT {4 * _EDGE}").fetchall() if start else last
    numeric = [place for place, kind in enumerate(types.values()) if is_exact_number(kind)]
    edges = dict(enumerate(first[:_EDGE])) | dict([*enumerate(last, start)][-_EDGE:])
    if apart := _apart(db, table, names, edges, rows, numeric):
        text = f"set aside {counted(len(apart), 'row')} with no record, only cells of their own"
        lines = (" ".join(str(c) for c in edges[row] if c is not None) for row in apart)
        return apart, [Remark(text, tuple(lines))]
    for place in range(min(len(names), 3)):
        below = next((n for n, row in enumerate(last[::-1][:_EDGE]) if _is_period(row[place])), 0)
        series = last[: len(last) - below]
        if below and sum(_is_period(row[place]) for row in series) >= max(3, 0.9 * len(series)):
            amounts = [other for other in numeric if other != place]
            return _under_series(series, last[-below:], rows - below, amounts)
    return [], []


def _apart(
    db: Connection,
    table: str,
    names: list[str],
    edges: dict[int, Record],
    rows: int,
    numeric: list[int],
) -> list[int]:
    """Rows whose numbers are all in columns that no record fills, such as an opening balance."""
    half = max(sum(cell is not None for cell in row) for row in edges.values()) / 2
    full = [row for row in edges.values() if sum(cell is not None for cell in row) > half]
    usual = {p for p in range(len(names)) if 2 * sum(r[p] is not None for r in full) > len(full)}

    def is_apart(row: int) -> bool:
        filled = {place for place, cell in enumerate(edges.get(row, ())) if cell is not None}
        return bool(filled) and filled.isdisjoint(usual)

    ends = (itertools.takewhile(is_apart, order) for order in (range(rows), range(rows)[::-1]))
    apart = sorted({row for end in ends for row in end})
    if not apart or len(usual) < 2 or usual.isdisjoint(numeric) or rows - len(apart) < 2:
        return []
    own = [names[p] for p in numeric if any(edges[row][p] is not None for row in apart)]
    counts = " + ".join(["0 * count(*)", *(f"count({name})" for name in own)])
    [shared] = one_row(db, f"SELECT {counts} FROM {table} WHERE rowid NOT IN {apart}")
    return [] if shared else apart


def _under_series(
    series: list[Record], below: list[Record], start: int, amounts: list[int]
) -> tuple[list[int], list[Remark]]:
    """Rows such as "Year to date", which add up the latest rows of a series over time."""
    labels = {
        row: " ".join(cell for cell in record if isinstance(cell, str))
        for row, record in enumerate(below, start)
        if any(record[place] for place in amounts)
    }
    sums = [row for row in labels if _ends_series(below[row - start], series, amounts)]
    compared = [row for row in labels if _COMPARISON.search(labels[row])]
    aside = sorted({*sums, *compared}) if sums else []
    remarks = []
    if aside:
        text = f"set aside {counted(len(aside), 'row')} under the series, summing it up"
        remarks.append(Remark(text, tuple(filter(None, (labels[row] for row in aside)))))
    if kept := [row for row in (labels if sums else compared) if row not in aside]:
        text = (
            f"kept {counted(len(kept), 'row')} under the series, perhaps a summary of it; unless a"
            " query leaves that out, it counts as data"
        )
        remarks.append(Remark(text, tuple(labels[row] for row in kept), warning=True))
    return aside, remarks


def _ends_series(record: Record, series: list[Record], amounts: Sequence[int]) -> bool:
    """Whether most of its amounts are the sums of the last two or more rows."""
    filled = [place for place in amounts if record[place]]
    is_small = all(abs(record[place]) <= 10 and not record[place] % 1 for place in filled)
    if is_small or sum(isinstance(cell, str) for cell in record) > 1:
        return False
    sums = dict.fromkeys(filled, Decimal(0))
    for count, row in enumerate(reversed(series), 1):
        sums = {place: total + (row[place] or 0) for place, total in sums.items()}
        exact = sum(sums[place] == record[place] for place in filled)
        near = sum(abs(sums[p] - record[p]) <= abs(record[p]) * _ROUNDING for p in filled)
        if count > 1 and 2 * (near if exact or near > 2 else 0) > len(filled):
            return True
    return False


def _is_period(cell: object) -> bool:
    if isinstance(cell, str):
        return is_period(cell) or bool(_UNDATED_PERIOD.fullmatch(cell))
    return isinstance(cell, date) or (isinstance(cell, int) and 1800 <= cell <= 2100)
