"""Finds rows under the headings that describe the columns: a unit, a frequency, a series' ID."""

import itertools
import re

from llmcalc.tables.columns.date_patterns import date_format, is_period
from llmcalc.tables.columns.heading_words import says
from llmcalc.tables.columns.profile import is_figure
from llmcalc.tables.layout.grid import Row
from llmcalc.tables.layout.rows import (
    column_of,
    filled,
    is_placeholder,
    is_word,
    line_of,
)
from llmcalc.tables.layout.total_labels import LABEL
from llmcalc.tables.model import Remark, counted


def find_descriptions(rows: list[Row], figures: set[int]) -> tuple[int, list[Remark]]:
    """How many of `rows` to skip, and what to say of them."""
    used = [row for row in rows if filled(row)]
    leading = _before_periods(used) or _words_only(used, figures)
    # A lone word names a section, unless it is the heading that pandas gives an index.
    leading = [r for r in leading if filled(r) > 1 or (r is not used[0] and says(r[0], "^date$"))]
    leading = [row for row in leading if not re.search(LABEL, row[0])]
    if not leading:
        return 0, []
    data = used[used.index(leading[-1]) + 1 :]
    lines = tuple(map(line_of, leading))
    if any(_describes(row, data) for row in leading):
        text = f"skipped {counted(len(leading), 'row')} under the headings, describing the columns"
        return rows.index(leading[-1]) + 1, [Remark(text, lines)]
    if all(any(map(is_word, row[1:])) or is_placeholder(row[0]) for row in leading):
        return 0, []  # records that have no date yet
    text = (
        f"kept {counted(len(leading), 'row')} with no date under the headings, perhaps a summary or"
        " a description of the columns; unless a query leaves that out, it counts as data"
    )
    return 0, [Remark(text, lines, warning=True)]


def _before_periods(rows: list[Row]) -> list[Row]:
    """In a series over time, the rows above the first date."""
    leading = list(itertools.takewhile(lambda row: not is_period(row[0]), rows))
    if not any(row[0] for row in leading):
        return []
    labels = column_of([row for row in rows[len(leading) :] if filled(row) > 1], 0)
    periods = sum(map(is_period, labels))
    is_series = periods > 1 and periods >= 0.8 * len(labels)
    return leading if is_series and not any(is_figure(row[0]) for row in leading) else []


def _words_only(rows: list[Row], figures: set[int]) -> list[Row]:
    def has_only_words(row: Row) -> bool:
        return len(figures) > 1 and all(
            place < len(row) and is_word(row[place]) for place in figures
        )

    leading = list(itertools.takewhile(has_only_words, rows))
    return leading if any(_describes(row, rows[len(leading) :]) for row in leading) else []


def _describes(row: Row, data: list[Row]) -> bool:
    """Whether a row has a word, or a date, over a column of numbers, and in no row below."""
    for place, cell in enumerate(row[1:], 1):
        if (is_word(cell) and not is_placeholder(cell)) or date_format(cell):
            column = column_of(data, place)
            numbers = sum(is_figure(other) and not date_format(other) for other in column)
            if numbers > sum(map(is_word, column)) and cell not in column:
                return True
    return False
