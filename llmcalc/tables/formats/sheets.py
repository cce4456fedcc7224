"""Makes a grid of one sheet, putting back what its formats and merged cells say."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.date_patterns import is_year
from llmcalc.tables.columns.heading_words import IDENTIFIER, MONEY, PERIOD, says
from llmcalc.tables.columns.number_patterns import read_number
from llmcalc.tables.columns.profile import is_figure
from llmcalc.tables.formats.cell_styles import Style, padded
from llmcalc.tables.formats.sheet_details import Place, SheetDetails
from llmcalc.tables.layout.finder import find_table
from llmcalc.tables.layout.grid import STORED_NUMBER, Grid, Hint, Row
from llmcalc.tables.layout.rows import filled, is_word
from llmcalc.tables.model import Options, Remark, counted

_STORED = re.compile(f"{STORED_NUMBER}?-?[0-9.]+")
_MERGED_AMOUNT = (
    "a number merged over several rows stands in the first of them only, which is right for a sum"
    " but not for a filter or a product; last_value({name} IGNORE NULLS) OVER (ORDER BY rowid)"
    " repeats it"
)


def read_sheet(
    rows: list[Row], details: SheetDetails, options: Options, folder: Path
) -> Grid | None:
    """`rows` are all of one length. None if they are blank."""
    _restore(rows, details.errors)
    hints = defaultdict(Hint, _apply_styles(rows, details.styles))
    repeated, kept = _spread_merged(rows, details.merged)
    for column in kept:
        hints[column].remarks.append(Remark(_MERGED_AMOUNT, warning=True))
    grid = find_table(rows, options.header_row, folder, hints)
    if grid is None:
        return None
    if details.hidden_rows:
        text = f"includes {counted(details.hidden_rows, 'row')} that the sheet hides or filters out"
        grid.remarks.append(Remark(text))
    if repeated:
        grid.remarks.append(Remark("a label merged over several rows is repeated in each"))
    return grid


def _restore(rows: list[Row], errors: dict[Place, str]) -> None:
    """Put back what calamine gives as empty or 0, so that it is reported with its column."""
    if not errors:
        return
    width = max(max(map(len, rows), default=0), max(column for _, column in errors) + 1)
    rows += [[] for _ in range(len(rows), max(row for row, _ in errors) + 1)]
    for cells in rows:
        cells += [""] * (width - len(cells))
    for (row, column), text in errors.items():
        rows[row][column] = text


def _cell(rows: list[Row], row: int, column: int) -> str:
    return rows[row][column] if row < len(rows) and column < len(rows[row]) else ""


def _apply_styles(rows: list[Row], styles: dict[Place, Style]) -> dict[int, Hint]:
    """Write out leading zeros, and marks that differ within a column. The rest become hints."""
    columns: dict[int, dict[int, Style]] = defaultdict(dict)
    for (row, column), style in styles.items():
        cell = _cell(rows, row, column)
        if style.padding and cell.isdigit():
            rows[row][column] = padded(cell, style.padding)
        elif _STORED.fullmatch(cell):
            columns[column][row] = style
    hints = {}
    for column, styled in columns.items():
        [(usual, count)] = Counter(styled.values()).most_common(1)
        marks = {row: style.mark for row, style in styled.items() if style.mark}
        if len(set(marks.values())) > 1:
            for row, mark in marks.items():
                rows[row][column] += f" {mark}"
        elif 2 * count > sum(bool(_STORED.fullmatch(row[column])) for row in rows):
            is_side = usual.kind is Kind.MONEY and usual.mark.upper() in ("DR", "CR")
            hints[column] = Hint(usual.kind, None if is_side else usual.mark or None)
    return hints


def _spread_merged(rows: list[Row], merged: list[tuple[Place, Place]]) -> tuple[bool, set[int]]:
    """Repeat a label down the rows that it spans, but not an amount, which would count twice.

    Returns whether any was repeated, and the columns of the amounts.
    """
    if not merged:
        return False, set()
    start = next((number for number, row in enumerate(rows) if filled(row) > 1), 0)
    first_column = (
        next((p for p in range(len(rows[0])) if any(r[p] for r in rows)), 0) if rows else 0
    )
    # Headings of two rows have merged cells too, which must stay as they are.
    headings = {start} | {top for (top, left), (_, right) in merged if right > left}
    holds_labels: dict[int, bool] = {}
    repeated, amounts = False, set()
    for (top, left), (bottom, _) in sorted(merged):
        cell = _cell(rows, top, left)
        below = [
            row
            for row in rows[top + 1 : bottom + 1]
            if cell
            and not row[left]
            and (any(map(is_figure, row)) if top in headings else any(row))
        ]
        if below and read_number(cell) and is_figure(cell):
            if left not in holds_labels:
                holds_labels[left] = _holds_labels([r[left] for r in rows], left == first_column)
            if not holds_labels[left]:
                amounts.add(left)
                continue
        for row in below:
            row[left] = cell
            repeated = True
    for (top, left), (bottom, right) in merged:
        # A line merged across the table is a title, like a line of a CSV file with one field.
        is_line = start < top == bottom and is_word(_cell(rows, top, left))
        if is_line and right + 1 >= len(rows[top]) and filled(rows[top]) == 1:
            del rows[top][left + 1 :]
    return repeated, amounts


def _holds_labels(column: list[str], is_first: bool) -> bool:
    """Whether the numbers of a column name their rows, as years and order numbers do."""
    numbers = [cell for cell in column if is_figure(cell)]
    heading = next(filter(None, reversed(column[: column.index(numbers[0])])), "")
    if says(heading, f"{MONEY}|qty|quantity|count|number of|no of|per") or not all(
        map(str.isdigit, numbers)
    ):
        return False
    return is_first or says(heading, f"{PERIOD}|{IDENTIFIER}") or all(map(is_year, numbers))
