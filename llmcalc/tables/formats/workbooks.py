"""Reads every sheet of an xlsx, xls or ods workbook."""

import zipfile
import zlib
from datetime import datetime, time, timedelta
from pathlib import Path
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from llmcalc.tables.formats.ods import ods_details
from llmcalc.tables.formats.sheet_details import SheetDetails
from llmcalc.tables.formats.sheets import read_sheet
from llmcalc.tables.formats.xlsx import xlsx_details
from llmcalc.tables.layout.grid import Contents, Grid, stored_number
from llmcalc.tables.model import Options, Remark, TableError

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ExpatError, ValueError)


def read_workbook(path: Path, options: Options) -> Contents:
    try:
        details = _details(path, options)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            contents = _read_sheets(workbook, details or {}, options, path.parent)
    except PasswordError:
        raise TableError("it is protected by a password; save a copy without one") from None
    except _DAMAGE as error:
        raise TableError(f"it is not a workbook, or is damaged ({error})") from None
    if details is None:
        text = "its number formats could not be read, and any error cells are read as empty"
        contents.remarks.append(Remark(text))
    return contents


def _details(path: Path, options: Options) -> dict[str, SheetDetails] | None:
    with path.open("rb") as stream:
        is_zipped = stream.read(2) == b"PK"  # is_zipfile would find the theme inside an xls file
    if not is_zipped:
        from llmcalc.tables.formats.xls import xls_details

        return xls_details(path)
    with zipfile.ZipFile(path) as archive:
        options.check_size(sum(part.file_size for part in archive.infolist()), "decompressed, it")
        read = ods_details if "content.xml" in archive.namelist() else xlsx_details
        return read(archive, options)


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
    details.merged += sheet.merged_cell_ranges or ()
    grid = read_sheet(rows, details, options, folder)
    if grid:
        grid.part = sheet.name
    return grid


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return stored_number(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, timedelta):
        seconds, thousandths = divmod(abs(round(cell / timedelta(milliseconds=1))), 1000)
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        if thousandths:
            clock += f".{thousandths:03}"
        return f"-{clock}" if cell < timedelta() else clock
    return str(cell)
