"""Reads the tables of HTML, and of Excel 2003's XML. Many a download called .xls is one of them."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path

from llmcalc.tables.columns.number_patterns import read_number
from llmcalc.tables.formats.sheet_details import Place, SheetDetails, check_area
from llmcalc.tables.formats.sheets import read_sheet
from llmcalc.tables.layout.grid import Contents, Row, stored_number
from llmcalc.tables.model import Options, TableError

_ROWS, _CELLS = ("tr", "row"), ("td", "th", "cell")
_UNSEEN = ("script", "style", "comment")
_BREAKS = dict.fromkeys(("br", "p", "div", "li"), "\0") | {"sup": "^"}  # 10<sup>3</sup> is not 103
_VALUE = re.compile(r"-?\d*\.?\d+(?:E[-+]?\d\d?)?", re.A)


@dataclass
class _HtmlTable:
    name: str
    cells: dict[Place, list[str]] = field(default_factory=dict)  # the pieces of each one's text
    details: SheetDetails = field(default_factory=SheetDetails)
    covered: dict[int, int] = field(default_factory=dict)  # by column, the last row of a merge
    numbers: set[Place] = field(default_factory=set)
    values: dict[Place, float] = field(default_factory=dict)
    row: int = -1
    column: int = 0
    width: int = 0
    open_cell: Place | None = None
    is_row_open: bool = False

    def rows(self) -> list[Row]:
        rows = [[""] * self.width for _ in range(max(row for row, _ in self.cells) + 1)]
        for (row, column), pieces in self.cells.items():
            text = re.sub(r"(?<=\d)\s*\0[\s\0]*(?=\d{3})", "; ", "".join(pieces))  # two numbers
            text = " ".join(text.replace("\0", " ").split())
            if (row, column) in self.numbers and text:
                text = stored_number(float(text))
            elif (row, column) in self.values and (shown := read_number(text)):
                mark = shown.unit or shown.symbol.strip("%")
                text = f"{stored_number(self.values[row, column])} {mark}".strip()
            rows[row][column] = text.removesuffix("T00:00:00.000")
        return rows


def read_html(path: Path, options: Options) -> Contents:
    parser = _TableParser(options)
    contents = Contents([])
    try:
        parser.feed(path.read_text(encoding="utf-8"))
        sheets = [(table, table.rows()) for table in parser.tables if table.cells]
    except (AssertionError, ValueError) as error:  # the first is how the parser fails
        raise TableError(f"its HTML or XML is damaged ({error})") from None
    if parser.open:
        raise TableError("a table in it is never closed, so the file may be cut short")
    # Tables of one row or one column mostly lay out the page.
    wide = [(table, rows) for table, rows in sheets if min(len(rows), table.width) > 1]
    for table, rows in wide or sheets:
        if grid := read_sheet(rows, table.details, options, path.parent):
            grid.part = table.name or str(len(contents.grids) + 1)
            contents.grids.append(grid)
    if not contents.grids:
        raise TableError("it is HTML or XML with no table in it")
    return contents


class _TableParser(HTMLParser):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.tables: list[_HtmlTable] = []
        self.open: list[_HtmlTable] = []
        self._options = options
        self._sheet_name = ""
        self._unseen: list[str] = []  # the tag that hides text, once for each time that it is open

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.removeprefix("ss:")
        given = {name.removeprefix("ss:"): value or "" for name, value in attrs}
        style = given.get("style", "").replace(" ", "")
        is_hidden = tag in ("span", "div") and "display:none" in style
        if self._unseen[:1] == [tag] or (not self._unseen and tag in _UNSEEN):
            self._unseen.append(tag)
        elif is_hidden and not self._unseen and self.open and self.open[-1].open_cell:
            self._unseen.append(tag)  # such as a key to sort by
        elif tag == "worksheet":
            self._sheet_name = given.get("name", "")
        elif tag == "table":
            self.tables.append(_HtmlTable(self._sheet_name))
            self.open.append(self.tables[-1])
        elif self.open:
            self._start_inside(self.open[-1], tag, given)

    def handle_endtag(self, tag: str) -> None:
        tag = tag.removeprefix("ss:")
        if tag in self._unseen:
            self._unseen.pop()
        elif tag in ("body", "html"):
            self.open.clear()
        elif self.open and tag == "table":
            self.open.pop()
        elif self.open and tag in _CELLS + _ROWS:
            self._unseen.clear()
            self.open[-1].open_cell = None
            self.open[-1].is_row_open &= tag in _CELLS

    def handle_data(self, data: str) -> None:
        if self.open and not self._unseen and (place := self.open[-1].open_cell):
            self.open[-1].cells[place].append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def _start_inside(self, table: _HtmlTable, tag: str, given: dict[str, str]) -> None:
        if tag in _ROWS or (tag in _CELLS and not table.is_row_open):
            table.row = max(_count(given, "index") - 1 if tag in _ROWS else 0, table.row + 1)
            table.column, table.is_row_open, table.open_cell = 0, True, None
        if tag in _CELLS:
            self._start_cell(table, given)
        elif tag in _BREAKS:
            self.handle_data(_BREAKS[tag])
        elif tag == "data" and given.get("type") == "Number" and table.open_cell:
            table.numbers.add(table.open_cell)

    def _start_cell(self, table: _HtmlTable, given: dict[str, str]) -> None:
        top, left = table.row, max(_count(given, "index") - 1, table.column)
        while table.covered.get(left, -1) >= top:
            left += 1
        bottom = top + max(_count(given, "rowspan") - 1, _count(given, "mergedown"))
        right = left + min(max(_count(given, "colspan") - 1, _count(given, "mergeacross")), 999)
        table.width = max(table.width, left + 1)
        check_area(top + 1, table.width, self._options)
        if (bottom, right) != (top, left):
            table.details.merged.append(((top, left), (bottom, right)))
            table.covered |= dict.fromkeys(range(left, right + 1), bottom)
        table.open_cell, table.column = (top, left), right + 1
        table.cells[top, left] = []
        # Excel writes a number's whole value beside what it shows, which may be rounded.
        if _VALUE.fullmatch(value := given.get("x:num", "")):
            table.values[top, left] = float(value)


def _count(attributes: dict[str, str], name: str) -> int:
    text = attributes.get(name, "").strip()
    return int(text) if text.isdecimal() else 0
