"""Looks inside an xls file for what calamine does not tell."""

import io
from pathlib import Path

import xlrd

from llmcalc.tables.formats.cell_styles import BUILT_IN, read_style
from llmcalc.tables.formats.sheet_details import SheetDetails


def xls_details(path: Path) -> dict[str, SheetDetails] | None:
    """None if they cannot be read. xlrd is stricter than calamine, which may yet read the cells."""
    try:
        book = xlrd.open_workbook(
            file_contents=path.read_bytes(),
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )
    except Exception:  # on damaged data, it raises errors of every kind
        return None
    formats = {key: read_style(found.format_str or "") for key, found in book.format_map.items()}
    styles = [formats.get(xf.format_key) or BUILT_IN.get(xf.format_key) for xf in book.xf_list]
    sheets = {}
    for sheet in book.sheets():
        details = sheets[sheet.name] = SheetDetails()
        for row in range(sheet.nrows):
            kinds = sheet.row_types(row)
            if any(kinds) and row in sheet.rowinfo_map and sheet.rowinfo_map[row].hidden:
                details.hidden_rows += 1
            for column, kind in enumerate(kinds):
                if kind == xlrd.XL_CELL_ERROR:
                    code = sheet.cell_value(row, column)
                    details.errors[row, column] = xlrd.error_text_from_code.get(code, "#ERROR!")
                elif kind == xlrd.XL_CELL_NUMBER:
                    number = sheet.cell_xf_index(row, column)
                    if number < len(styles) and (style := styles[number]):
                        details.styles[row, column] = style
    return sheets
