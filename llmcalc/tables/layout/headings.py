"""Finds the headings among the first rows of a sheet, below whatever titles it has."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile, zip_longest

from llmcalc.tables.columns.date_patterns import is_period, is_year
from llmcalc.tables.columns.profile import is_error, is_figure, is_missing
from llmcalc.tables.layout.descriptions import find_descriptions
from llmcalc.tables.layout.first_row import judge_first_row
from llmcalc.tables.layout.grid import STORED_NUMBER, Row
from llmcalc.tables.layout.rows import (
    column_of,
    filled,
    is_blank_or_comment,
    is_placeholder,
    is_word,
    line_of,
    tidy,
    words_over,
)
from llmcalc.tables.model import Remark, TableError, counted

HEAD_ROWS = 300
_LONGEST_PREAMBLE = 40
_MOST_HEADING_ROWS = 5
# What Power Query, pandas and their like call a column that they found no heading for.
_STAND_IN = re.compile(
    r"(?i)(column|spalte|colonne|columna|colonna|coluna|kolom|kolumna?|field|unnamed:|列) ?\d+"
)


@dataclass
class Headings:
    headers: list[str]  # one for each field; empty where there is no heading
    start: int  # the first row below them
    figures: set[int]  # the columns that hold numbers or dates
    fields: int = 0  # in the row of headings; 0 if there is none
    remarks: list[Remark] = field(default_factory=list)
    row: Row | None = None  # the last row of headings, as the file has it
    title: str = ""  # a line of one cell just above them
    above: list[Row] = field(default_factory=list)  # every row before them that is not blank
    described: list[Row] = field(default_factory=list)  # their rows, and those that give units

    def caption(self, place: int) -> str:
        """What the lines above the data say of a column, other than in its heading."""
        heading = "".join(self.headers[place : place + 1])
        own = [cell for cell in column_of(self.described, place) if cell not in heading]
        return "\n".join([*map(line_of, self.above), *own])


def find_headings(head: list[Row], header_row: int) -> Headings:
    """`header_row` counts from 1. It is 0 for a table with no headings, and -1 to look for them."""
    rows = [tidy(row) for row in head]
    figures = _figure_columns(rows)
    if header_row > 0:
        if header_row > len(rows) or not filled(rows[header_row - 1]):
            raise TableError(f"--header-row is {header_row}, but that row is empty")
        first = header_row - 1
        found = Headings(rows[first], header_row, figures, len(rows[first]))
    elif header_row == 0:
        first, found = 0, Headings([], 0, figures)
    else:
        first, found = _below_stand_ins(rows) or _look_for_headings(rows, figures)
    found.headers = [header.removeprefix(STORED_NUMBER) for header in found.headers]
    if found.fields:
        found.row = head[found.start - 1]
        found.title = line_of(rows[first - 1]) if first and filled(rows[first - 1]) == 1 else ""
        skipped, remarks = find_descriptions(rows[found.start :], found.figures)
        found.remarks += remarks
        found.described = rows[first : found.start + skipped]
        if skipped:
            found.start += skipped
            found.figures = _figure_columns([found.row, *rows[found.start :]])
    found.above = [row for row in rows[:first] if filled(row)]
    if titles := [line_of(row) for row in found.above]:
        text = (
            f"skipped {counted(len(titles), 'row')} above the table, which starts in row"
            f" {first + 1}; --header-row changes that"
        )
        found.remarks.insert(0, Remark(text, tuple(titles)))
    return found


def _below_stand_ins(rows: list[Row]) -> tuple[int, Headings] | None:
    """The real headings, if they stand under a row of Column1, Column2 and so on."""
    top = next((place for place, row in enumerate(rows) if filled(row)), 0)
    stand_ins = sum(bool(_STAND_IN.fullmatch(cell)) for cell in rows[top])
    if not stand_ins or stand_ins < filled(rows[top]) - 1:
        return None
    rest = [[] if place == top else row for place, row in enumerate(rows)]
    figures = _figure_columns(rest)
    if not figures:
        return None
    first, found = _look_for_headings(rest, figures)
    is_clear = found.fields and not any(remark.warning for remark in found.remarks)
    return (first, found) if is_clear else None


def _look_for_headings(rows: list[Row], figures: set[int]) -> tuple[int, Headings]:
    """The row where the table starts, and its headings."""
    first = _first_table_row(rows, figures)
    row = rows[first]
    below = [other for other in rows[first + 1 :] if filled(other)]
    is_data, is_sure = judge_first_row(row, below, figures) if below else (False, True)
    if is_data:
        text = (
            f"row {first + 1} looks like data, so there are no headings; --header-row changes that"
        )
        remark = Remark(text) if is_sure else _doubt(first, row, "data, but may be headings")
        return first, Headings([], first, figures, remarks=[remark])
    found = Headings(row, first + 1, figures, len(row))
    above = rows[first - 1] if first else []
    stack = _stacked_rows(rows, first, figures)
    if len(stack) > 2 and stack[-1] + 1 < len(rows):
        found.headers, found.start = _stacked([rows[place] for place in stack]), stack[-1] + 1
        text = f"rows {stack[0] + 1} to {found.start} were all read as headings"
        lines = tuple(line_of(rows[place]) for place in stack)
        found.remarks.append(Remark(f"{text}; --header-row picks one", lines))
        return stack[0], found
    if len(below) > 1 and _is_subheading(rows[first + 1], below[1:], figures):
        top = first
        found.start += 1
    elif filled(above) > 1 and len(set(filter(None, row))) < len(row) and _is_grouping(above, row):
        top = first - 1
    else:
        if not is_sure:
            found.remarks.append(_doubt(first, row, "headings, but may be data"))
        return first, found
    found.headers = _joined(rows[top], rows[top + 1])
    text = f"rows {top + 1} and {top + 2} were both read as headings; --header-row picks one"
    found.remarks.append(Remark(text, (line_of(rows[top]), line_of(rows[top + 1]))))
    return top, found


def _stacked_rows(rows: list[Row], first: int, figures: set[int]) -> list[int]:
    """The rows around `first` that it takes to tell the columns of figures apart."""

    def is_heading(row: Row) -> bool:
        cells = [cell for place, cell in enumerate(row) if place in figures and cell]
        is_line = filled(row) == 1 and bool(row[0])
        return bool(cells) and not is_line and all(is_word(c) or is_period(c) for c in cells)

    def are_told_apart(stack: list[int]) -> bool:
        names = _stacked([rows[place] for place in stack])
        own = [name for place, name in enumerate(names) if place in figures]
        return len(set(own)) == len(own)

    used = [place for place, row in enumerate(rows) if filled(row)]
    before = [place for place in reversed(used) if place < first][: _MOST_HEADING_ROWS - 1]
    after = [place for place in used if place > first][: _MOST_HEADING_ROWS - 1]
    stack = [first]
    if are_told_apart(stack) and all(rows[first][p:][:1] != [""] for p in figures):
        return stack
    stack[:0] = reversed([*takewhile(lambda p: is_heading(rows[p]) and _spans(rows[p]), before)])
    for place in takewhile(lambda p: is_heading(rows[p]) and words_over(rows[p], figures), after):
        if not are_told_apart(stack):
            stack.append(place)
    return stack if are_told_apart(stack) else [first]


def _spans(row: Row) -> bool:
    """Unlike a line such as "Account, Savings", it has gaps or repeats between its cells."""
    cells = list(dropwhile(lambda cell: not cell, reversed(row)))
    return len(set(cells)) < len(cells) or "" in cells


def _stacked(rows: list[Row]) -> list[str]:
    """One heading for each column. A cell spans the gaps to its right, within the span above it."""
    current = [""] * len(rows)
    headers = []
    for column in zip_longest(*rows, fillvalue=""):
        starts = [level for level, cell in enumerate(column) if cell and cell != current[level]]
        kept = min(starts, default=len(rows) - 1) if any(column) else 0
        current[kept:] = column[kept:]
        headers.append(" ".join(dict.fromkeys(filter(None, current))))
    return headers


def _doubt(place: int, row: Row, reading: str) -> Remark:
    text = f"row {place + 1} was read as {reading}; --header-row {place + 1} or 0 settles it"
    return Remark(text, (line_of(row),), warning=True)


def _figure_columns(rows: list[Row]) -> set[int]:
    used = [row for row in rows if filled(row)]
    usual = _usual_width(used)
    body = [row for row in used if 2 * filled(row) > usual][1:]
    votes: Counter[int] = Counter()
    for row in body:
        for place, cell in enumerate(row):
            if cell and not is_missing(cell) and not is_error(cell):
                votes[place] += 1 if is_figure(cell) else -1
    return {place for place, vote in votes.items() if vote > 0}


def _usual_width(rows: list[Row]) -> int:
    """How many cells the table's rows have filled. Wide rows weigh more than notes do."""
    widths = Counter(filled(row) for row in rows if not is_blank_or_comment("".join(row)))
    return max(widths, key=lambda width: (widths[width] * width, width), default=0)


def _first_table_row(rows: list[Row], figures: set[int]) -> int:
    usual = _usual_width(rows)
    used = [place for place, row in enumerate(rows) if filled(row)]
    wide = [p for p in used if 2 * filled(rows[p]) > usual and not _is_detail(rows[p], usual)]
    first = (wide or used)[0]
    # A row with text above the numeric columns is the header, provided that the rows above it
    # are narrower or form a short separate block.
    widest = 0
    for place in range(first, min(first + _LONGEST_PREAMBLE, len(rows) - 1)):
        row = rows[place]
        apart = place > 0 and not filled(rows[place - 1]) and 2 * place < len(rows) + 4
        apart = apart and not _names_figures(rows[first], figures)
        is_wider = filled(row) > widest or (apart and filled(row) == widest)
        if _names_figures(row, figures) and is_wider:
            if place == first + 1 and _names_figures(rows[first], figures, some=True):
                break  # two rows of headings
            first = place
        widest = max(widest, filled(row))
    return first


def _is_detail(row: Row, usual: int) -> bool:
    """Whether a row is a comment, or a line like "Account:, 1234"."""
    label = next(filter(None, row))
    if label.startswith(("# ", "##", "//", "```")) and filled(row) != usual:
        return True
    return filled(row) == 2 and label.endswith(":") and not line_of(row).endswith(":")


def _names_figures(row: Row, figures: set[int], *, some: bool = False) -> bool:
    words = words_over(row, figures)
    enough = words > 0 if some else 2 * words > len(figures)
    return enough and not any(is_figure(cell) and not is_year(cell) for cell in row)


def _is_subheading(row: Row, below: list[Row], figures: set[int]) -> bool:
    """Whether the row under the headings holds units or more headings, rather than data."""
    if not _names_figures(row, figures, some=True) or (filled(row) == 1 and row[0][:1].isalpha()):
        return False
    cells = {place: cell for place, cell in enumerate(row) if place in figures and is_word(cell)}
    records = [other for other in below if other != row]
    if any(is_placeholder(cell) or cell in column_of(records, p) for p, cell in cells.items()):
        return False
    words = len(cells)
    return (words == sum(map(is_word, row)) and filled(row) < len(row)) or (
        words > 1 and 2 * words > len(figures)
    )


def _is_grouping(above: Row, row: Row) -> bool:
    repeated = len(set(filter(None, row))) < filled(row)
    return repeated and filled(above) < filled(row)


def _joined(top: Row, bottom: Row) -> list[str]:
    """One heading for each column. A heading in `top` spans the empty cells to its right."""
    width = max(len(top), len(bottom))
    top, bottom = (row + [""] * (width + 1 - len(row)) for row in (top, bottom))
    names_are_below = filled(bottom) > filled(top)
    headers, group = [], ""
    for place in range(width):
        upper, lower = top[place], bottom[place]
        group = upper or group
        if not lower:
            headers.append(upper)
        elif names_are_below:
            headers.append(f"{group} {lower}".strip() if bottom.count(lower) > 1 else lower)
        else:
            spans = not upper or (not top[place + 1] and bottom[place + 1]) or top.count(upper) > 1
            headers.append(f"{group} {lower}".strip() if spans else upper)
    return headers
