"""The figures as a list in a workbook, with the contradicted ones first."""

from collections.abc import Sequence
from typing import BinaryIO

from xlsxwriter import Workbook

from llmcalc.audit.findings import CheckedReport
from llmcalc.core.text import printable

_COLUMNS = {
    "Verdict": 13, "Figure": 15, "Should be": 15, "Page": 7, "Line": 7, "Context": 45,
    "Working": 80, "Report": 20,
}  # fmt: skip
_COLOURS = {"contradicted": "#F8C9C4", "unchecked": "#FFF0C7", "confirmed": "#DCF2E0"}
_LONGEST_CELL = 32_000


def write_workbook(file: BinaryIO, reports: Sequence[CheckedReport]) -> None:
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(file, options) as book:
        sheet = book.add_worksheet("Figures")
        plain = book.add_format({"text_wrap": True, "valign": "top"})
        tints = {v: book.add_format({"bg_color": c, "valign": "top"}) for v, c in _COLOURS.items()}
        sheet.write_row(0, 0, list(_COLUMNS), book.add_format({"bold": True, "bottom": 1}))
        for column, width in enumerate(_COLUMNS.values()):
            sheet.set_column(column, column, width)
        listed = [(figure, report.report) for report in reports for figure in report.figures]
        listed.sort(key=lambda entry: list(_COLOURS).index(entry[0].verdict))
        for row, (f, name) in enumerate(listed, 1):
            cells = (f.text, f.computed, f.page, f.line, f.context, f.working or f.reason, name)
            sheet.write_string(row, 0, f.verdict, tints[f.verdict])
            for column, cell in enumerate(cells, 1):
                if isinstance(cell, int):
                    sheet.write_number(row, column, cell, plain)
                elif cell:
                    sheet.write_string(row, column, printable(cell)[:_LONGEST_CELL], plain)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(listed), len(_COLUMNS) - 1)
