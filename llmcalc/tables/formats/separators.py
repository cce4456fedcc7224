"""Works out which character separates the fields of a text file."""

import csv
import re
from collections import Counter

from llmcalc.tables.columns.profile import is_figure, is_missing
from llmcalc.tables.layout.grid import Row
from llmcalc.tables.model import TableError

NO_SEPARATOR = "\x1f"  # for a file of one column
_CANDIDATES = "\t;|,"  # a comma is last, being the likeliest to occur inside a field
_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


def named_separator(name: str) -> str:
    separator = _NAMES.get(name.lower(), name)
    if len(separator) != 1 or separator in '"\r\n':
        raise TableError(f"--separator takes one character, or 'tab'; '{name}' will not do")
    return separator


def find_separator(lines: list[str]) -> str:
    lines = [line for line in lines if line.strip()]
    if _is_one_column_of_figures([line.strip() for line in lines]):
        return NO_SEPARATOR
    splits = {separator: _split(lines, separator) for separator in _CANDIDATES}
    for separator, rows in splits.items():
        widths = {len(row) for row in rows[:10]}
        if len(widths) == 1 and widths != {1}:
            return separator
    best = max(splits, key=lambda separator: _score(splits[separator]))
    rows = splits[best]
    split = [row for row in rows if len(row) > 1]
    has_figures = any(is_figure(cell.strip()) for row in split for cell in row)
    if split and (
        len(rows[0]) > 1 or (len(split) > 1 and has_figures) or len(split) > len(rows) / 2
    ):
        return best
    return " " if _is_spaced(_split([line.strip() for line in lines], " ")) else NO_SEPARATOR


def _is_one_column_of_figures(lines: list[str]) -> bool:
    """Under a heading with no separator, the comma of 1,5 is not one either."""
    if not lines or any(separator in lines[0] for separator in _CANDIDATES):
        return False
    figures = sum(is_figure(line) or is_missing(line) for line in lines[1:])
    return figures >= 0.9 * (len(lines) - 1) and not any(
        re.search("[^\\W\\d],[^\\W\\d]", line) for line in lines
    )


def _split(lines: list[str], separator: str) -> list[Row]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _score(rows: list[Row]) -> int:
    """The right separator gives many rows of one width, and leaves figures whole."""
    split = [row for row in rows if len(row) > 1]
    regular = max(Counter(map(len, split)).values(), default=0)
    cells = [cell.strip() for row in split[:50] for cell in row]
    broken = sum(bool(re.search('\t|;"?-?[0-9]|[0-9]"?;', cell)) for cell in cells)
    return regular + sum(map(is_figure, cells)) - broken


def _is_spaced(rows: list[Row]) -> bool:
    if len(rows) < 2 or len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
        return False
    return any(all(map(is_figure, column)) for column in zip(*rows[1:], strict=True))
