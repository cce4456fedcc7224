"""Writes cells. Text is always written as text, whatever it looks like."""

from functools import cache
from textwrap import wrap
from typing import Any

from xlsxwriter import Workbook

from llmcalc.core.text import printable
from llmcalc.reports.cells import Content

INK, MUTED, ACCENT, RULE, ALARM = "#1F2933", "#66727F", "#1F4E79", "#D9DEE4", "#B42318"
HEADING = {"bold": True, "font_color": "#FFFFFF", "bg_color": ACCENT}
_LONGEST_TEXT = 32_767
_CUT = " … (cut: a cell holds no more)"
_LINE_HEIGHT = 15  # points
_TALLEST = 409
_LONGEST_SHOWN = 4000  # characters that would fill the tallest row


class CellWriter:
    """Rows count from 1, as in formulas, and must be written in order."""

    def __init__(self, book: Workbook, name: str) -> None:
        self.raw = book.add_worksheet(name)
        self._format = cache(lambda style: book.add_format(dict(style)))

    def format(self, **style: Any) -> Any:
        return self._format(tuple(({"valign": "top", "font_color": INK} | style).items()))

    def text(self, row: int, column: int, text: str, **style: Any) -> None:
        text, form = printable(text), self.format(quote_prefix=True, **style)
        if len(text) > _LONGEST_TEXT:
            text = text[: _LONGEST_TEXT - len(_CUT)] + _CUT
        if not text:
            self.raw.write_blank(row - 1, column, None, form)
        elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter takes this for XML
            self.raw.write_rich_string(row - 1, column, text[0], text[1], text[2:], form)
        else:
            self.raw.write_string(row - 1, column, text, form)

    def cell(
        self, row: int, column: int, content: Content, formula: str = "", **style: Any
    ) -> None:
        held, form = content.held, self.format(num_format=content.format, **style)
        if formula:
            stored = printable(held or "") if isinstance(held, str | None) else held
            self.raw.write_formula(row - 1, column, f"={formula}", form, stored)
        elif isinstance(held, str):
            self.text(row, column, held, **style)
        else:
            self.raw.write(row - 1, column, held, form)

    def paragraph(self, row: int, text: str, columns: int, width: int, **style: Any) -> None:
        """Text across several columns."""
        self.fit_row(row, (text, width))
        self.raw.merge_range(row - 1, 0, row - 1, columns - 1, "", self.format(**style))
        self.text(row, 0, text, text_wrap=True, **style)

    def fit_row(self, row: int, *cells: tuple[str, int]) -> None:
        """Make room for each text at its width, as not every program does so by itself."""
        lines = max(
            sum(len(wrap(line, width)) or 1 for line in text[:_LONGEST_SHOWN].split("\n"))
            for text, width in cells
        )
        self.raw.set_row(row - 1, min(lines * _LINE_HEIGHT + 3, _TALLEST))

    def fit_to_page(self) -> None:
        self.raw.set_landscape()
        self.raw.fit_to_pages(1, 0)
