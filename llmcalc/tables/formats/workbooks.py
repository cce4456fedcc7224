"""Reads every sheet of an xlsx, xls or ods workbook."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from llmcalc.tables.columns.number_patterns import read_number
from llmcalc.tables.columns.profile import is_figure
from llmcalc.tables.formats.cell_styles import padded
from llmcalc.tables.formats.sheet_xml import SheetDetails, Unread, sheet_details
from llmcalc.tables.layout.finder import find_table
from llmcalc.tables.layout.grid import STORED_NUMBER, Contents, Grid, Row, stored_number
from llmcalc.tables.model import Options, Remark, TableError, counted


def read_workbook(path: Path, options: Options) -> Contents:
    try:
        details = sheet_details(path, options) if zipfile.is_zipfile(path) else {}
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            return _read_sheets(workbook, details, options, path.parent)
    except PasswordError:
        raise TableError("it is protected by a password; save a copy without one") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        raise TableError(f"it is not a workbook, or is damaged ({error})") from None


def _read_sheets(
    workbook: CalamineWorkbook, details: dict[str, SheetDetails], options: Options, folder: Path
) -> Contents:
    contents = Contents([])
    for about in workbook.sheets_metadata:
        if not str(about.typ).endswith("WorkSheet"):
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        try:
            grid = _read_sheet(sheet, details.get(about.name, SheetDetails()), options, folder)
        except TableError as error:
            contents.remarks.append(Remark(f"skipped the sheet {about.name}", (str(error),)))
            continue
        if grid is not None:
            if not str(about.visible).endswith("Visible"):
                grid.remarks.append(Remark("this sheet is hidden in the workbook"))
            contents.grids.append(grid)
    if not contents.grids:
        raise TableError(
            contents.remarks[0].quoted[0] if contents.remarks else "every sheet is empty"
        )
    # Beside sheets that are only notes, the one real table takes the file's own name.
    tables = [grid for grid in contents.grids if len(grid.headers) > 1]
    if len(tables) == 1:
        tables[0].part = ""
    return contents


def _read_sheet(
    sheet: CalamineSheet, details: SheetDetails, options: Options, folder: Path
) -> Grid | None:
    rows = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    unread = details.unread
    _restore(rows, unread)
    _apply_formats(rows, details)
    spread = sum(_spread_merged_labels(sheet, rows))
    grid = find_table(rows, options.header_row, folder)
    if grid is None:
        return None
    grid.part = sheet.name
    if unread:
        text = (
            f"{counted(len(unread), 'cell')} with an error, or a formula whose result was never"
            " saved; recalculate and save the workbook to fill that in"
        )
        grid.remarks.append(Remark(text, tuple(dict.fromkeys(unread.values()))))
    if details.hidden_rows:
        text = f"includes {counted(details.hidden_rows, 'row')} that the sheet hides or filters out"
        grid.remarks.append(Remark(text))
    if spread:
        grid.remarks.append(Remark("a label merged over several rows is repeated in each"))
    return grid


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return stored_number(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(round(cell.total_seconds())), 60)
        return f"{'-' * (cell < timedelta())}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def _restore(rows: list[Row], unread: Unread) -> None:
    """Put back what calamine gives as empty cells, so that they are reported with their column."""
    if not unread:
        return
    width = max(max(map(len, rows), default=0), max(column for _, column in unread) + 1)
    rows += [[] for _ in range(len(rows), max(row for row, _ in unread) + 1)]
    for cells in rows:
        cells += [""] * (width - len(cells))
    for (row, column), text in unread.items():
        rows[row][column] = rows[row][column] or text


def _apply_formats(rows: list[Row], details: SheetDetails) -> None:
    """Write out what only a cell's format says: leading zeros, and which of several currencies."""

    def cell(row: int, column: int) -> str:
        return "".join(rows[row][column : column + 1]) if row < len(rows) else ""

    for (row, column), layout in details.padded.items():
        if cell(row, column).isdigit():
            rows[row][column] = padded(rows[row][column], layout)
    signs: dict[int, set[str]] = {}
    amounts = {}
    for (row, column), sign in details.currencies.items():
        if re.fullmatch(f"{STORED_NUMBER}?-?[0-9.]+", cell(row, column)):
            amounts[row, column] = sign
            signs.setdefault(column, set()).add(sign)
    for (row, column), sign in amounts.items():
        if len(signs[column]) > 1:
            rows[row][column] += f" {sign}"


def _spread_merged_labels(sheet: CalamineSheet, rows: list[Row]) -> Iterator[bool]:
    """Repeat a label down the rows of data that it spans. An amount would be counted twice."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        label = "".join(rows[top][left : left + 1]) if top < len(rows) else ""
        if label and read_number(label) is None:
            for row in rows[top + 1 : bottom + 1]:
                if not row[left] and any(is_figure(cell) for cell in row):
                    row[left] = label
                    yield True
