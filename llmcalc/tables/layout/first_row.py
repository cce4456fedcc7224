"""Decides whether a table's first row is its headings or is already data."""

import itertools
import re
from typing import NamedTuple

from llmcalc.tables.columns.date_patterns import date_format, is_year
from llmcalc.tables.columns.duration_patterns import is_clock_time
from llmcalc.tables.columns.heading_words import LABELS, says
from llmcalc.tables.columns.profile import is_figure
from llmcalc.tables.layout.grid import Row
from llmcalc.tables.layout.rows import column_of, is_placeholder, is_word


class Verdict(NamedTuple):
    is_data: bool
    is_sure: bool


def judge_first_row(row: Row, below: list[Row], figures: set[int]) -> Verdict:
    """Words over figures speak for headings, and figures like those below them for data."""
    below = [other for other in below if other != row]
    cells = {place: row[place] for place in sorted(figures) if place < len(row) and row[place]}
    words = [cell for cell in cells.values() if is_word(cell)]
    numbers = {place: cell for place, cell in cells.items() if is_figure(cell)}
    has_corner = not row[0] or (0 not in figures and says(row[0], f"^(?:{LABELS})s?$"))
    if not cells:
        return _judge_text(row, below, has_corner or figures <= {0})
    if not numbers:
        return Verdict(not words, True)
    names = [word for word in words if not is_placeholder(word)]
    alike = [cell for place, cell in numbers.items() if not _stands_out(cell, below, place)]
    steps = _steps([*numbers.values()])
    is_series = len(steps) > 1 and (min(steps) > 0 or max(steps) < 0)
    if not alike:  # years, dates or times over other figures; but a year may be an amount
        is_plain = is_series or steps in ([1], [-1]) or not any(map(is_year, numbers.values()))
        return Verdict(False, is_plain or has_corner or bool(names))
    is_whole = all(cell.isdigit() for cell in alike)
    if row[0] and has_corner and is_whole:
        return Verdict(False, True)
    if is_series and set(steps) == {1} and (names or alike[0] in ("0", "1")):
        return Verdict(False, has_corner or bool(names) or alike[0] == "0" or len(steps) > 3)
    if names:
        return Verdict(len(alike) >= len(names) and not is_whole, is_series)
    # Sizes or ages as headings rise, unlike the rows below them.
    rises = [min(_steps([c for c in r if c.isdigit()]), default=0) > 0 for r in below]
    return Verdict(True, not (is_series and min(steps) > 0 and 4 * sum(rises) < len(rises) > 3))


def _judge_text(row: Row, below: list[Row], is_likely: bool) -> Verdict:
    """With nothing over any figures, only a likeness to the text below can show data."""

    def pattern(cell: str) -> str:
        return re.sub(r"\d", "9", re.sub(r"\S+@\S+", "@", cell))

    for place, cell in enumerate(row):
        column = column_of(below, place)
        if cell and len(column) > 1 and not says(cell, LABELS):
            same = sum(pattern(other) == pattern(cell) for other in column)
            if same > 1 or (same and len(row) > 1 and len(set(column)) < len(column)):
                return Verdict(True, False)
            is_likely = is_likely and cell not in column
    return Verdict(False, is_likely)


def _stands_out(cell: str, below: list[Row], place: int) -> bool:
    column = column_of(below, place)
    if is_year(cell):
        return 2 * sum(map(is_year, column)) < len(column)
    return any(test(cell) and not any(map(test, column)) for test in (date_format, is_clock_time))


def _steps(cells: list[str]) -> list[int]:
    """The differences between neighbours, if all are whole numbers."""
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return []
    return [b - a for a, b in itertools.pairwise(map(int, cells))]
