"""Looks inside an ods file for what calamine does not tell."""

import itertools
import re
import zipfile
from xml.parsers import expat

from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.profile import UNCALCULATED, is_error
from llmcalc.tables.formats.cell_styles import Style
from llmcalc.tables.formats.sheet_details import SheetDetails, check_area
from llmcalc.tables.model import Options

_CELLS = ("table:table-cell", "table:covered-table-cell")


def ods_details(archive: zipfile.ZipFile, options: Options) -> dict[str, SheetDetails]:
    scan = _ContentScanner(options)
    parser = expat.ParserCreate()
    parser.StartElementHandler = scan.start
    parser.EndElementHandler = scan.end
    parser.CharacterDataHandler = scan.text.append
    with archive.open("content.xml") as stream:
        parser.ParseFile(stream)
    return scan.sheets


class _ContentScanner:
    def __init__(self, options: Options) -> None:
        self.sheets: dict[str, SheetDetails] = {}
        self.text: list[str] = []
        self._options = options
        self._details = SheetDetails()
        self._row = self._column = self._width = 0
        self._rows = 1  # how often the row is repeated
        self._is_hidden = False
        self._cell: dict[str, str] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._details = self.sheets[attributes.get("table:name", "")] = SheetDetails()
            self._row = self._width = 0
        elif tag == "table:table-row":
            self._column = 0
            self._rows = int(attributes.get("table:number-rows-repeated", 1))
            self._is_hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag in _CELLS:
            self._cell = attributes
            self.text.clear()

    def end(self, tag: str) -> None:
        if tag == "table:table-row":
            self._row += self._rows
        elif tag == "office:annotation":
            self.text.clear()
        elif tag in _CELLS:
            columns = int(self._cell.get("table:number-columns-repeated", 1))
            if self._cell.keys() & {"office:value-type", "table:formula"}:
                self._read_cell(columns)
            self._column += columns

    def _read_cell(self, columns: int) -> None:
        cell, details, top, left = self._cell, self._details, self._row, self._column
        self._width = max(self._width, left + columns)
        check_area(top + self._rows, self._width, self._options)
        if self._is_hidden:
            details.hidden_rows += self._rows
            self._is_hidden = False
        places = itertools.product(range(top, top + self._rows), range(left, left + columns))
        kind, shown = cell.get("office:value-type"), "".join(self.text).strip()
        has_formula = "table:formula" in cell
        if cell.get("calcext:value-type") == "error" or (has_formula and is_error(shown)):
            details.errors |= dict.fromkeys(places, shown or "#ERROR!")
        elif kind is None or (kind == "float" and "office:value" not in cell):
            details.errors |= dict.fromkeys(places, UNCALCULATED)
        elif kind == "currency":
            details.styles |= dict.fromkeys(
                places, Style(Kind.MONEY, cell.get("office:currency", ""))
            )
        elif kind == "percentage":
            details.styles |= dict.fromkeys(places, Style(Kind.RATIO))
        elif kind == "float" and re.fullmatch("0[0-9]+", shown):
            details.styles |= dict.fromkeys(places, Style(padding="0" * len(shown)))
        down, across = (int(cell.get(f"table:number-{k}-spanned", 1)) for k in ("rows", "columns"))
        if down * across > 1:
            details.merged.append(((top, left), (top + down - 1, left + across - 1)))
