"""Looks inside an xlsx file for what calamine does not tell."""

import posixpath
import re
import zipfile
from collections import defaultdict
from functools import cache
from xml.etree import ElementTree

from llmcalc.tables.columns.profile import UNCALCULATED
from llmcalc.tables.formats.cell_styles import BUILT_IN, Style, read_style
from llmcalc.tables.formats.sheet_details import Place, SheetDetails, check_area
from llmcalc.tables.model import Options, TableError

_ADDRESS = rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]{1,3})(\d{1,7})")'
_FORMULA = rb"<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</(?:\w+:)?f>)\s*"
_ERROR = re.compile(_ADDRESS + rb'[^>]*\bt="e"[^>]*>\s*(?:' + _FORMULA + rb")?<(?:\w+:)?v>([^<]*)")
_UNCALCULATED = re.compile(
    _ADDRESS + rb'(?![^>]*\bt="str")[^>]*>\s*' + _FORMULA + rb"(?!\s*<(?:\w+:)?v[^>/]*>[^<])[<]"
)
_RESULT = re.compile(_ADDRESS + rb"[^>]*>\s*" + _FORMULA + rb"<(?:\w+:)?v\b[^>/]*>([^<]*)")
_FILLED = re.compile(_ADDRESS + rb"[^>]*[^/]>")
_STYLED = re.compile(_ADDRESS + rb'[^>]*\bs="(\d+)"[^>]*(?<!/)>')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row [^>]*\bhidden="(?:1|true)"[^>]*(?<!/)>')


def xlsx_details(archive: zipfile.ZipFile, options: Options) -> dict[str, SheetDetails]:
    """By sheet. Parts may lie anywhere in the archive, so they are found by following its links."""
    names = {name.replace("\\", "/").lstrip("/").lower(): name for name in archive.namelist()}

    def read(part: str) -> bytes:
        return archive.read(names[part]) if part in names else b"<none/>"

    def links(part: str) -> dict[str, str]:
        """The parts that `part` links to, by the link's ID and by its type."""
        folder, name = posixpath.split(part)
        found = {}
        for link in ElementTree.fromstring(read(posixpath.join(folder, "_rels", f"{name}.rels"))):
            target = posixpath.join(folder, link.get("Target", "").replace("\\", "/"))
            target = posixpath.normpath(target).lstrip("/").lower()
            found[link.get("Id", "")] = found[posixpath.basename(link.get("Type", ""))] = target
        return found

    main = links("").get("officeDocument", "xl/workbook.xml")
    if main not in names:
        raise TableError("it is a zip archive but not a workbook; unpack it first")
    if main.endswith(".bin"):
        return {}
    book, parts = ElementTree.fromstring(read(main)), links(main)
    styles = _styles(read(parts.get("styles", "xl/styles.xml")))
    is_stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    details = {}
    for sheet in book.iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        details[sheet.get("name", "")] = _scan(read(parts.get(link, "")), styles, is_stale, options)
    return details


def _styles(xml: bytes) -> dict[int, Style]:
    root = ElementTree.fromstring(xml)
    formats = {str(number): style for number, style in BUILT_IN.items()} | {
        found.get("numFmtId", ""): read_style(found.get("formatCode", ""))
        for found in root.iterfind("{*}numFmts/*")
    }
    used = (formats.get(style.get("numFmtId", "")) for style in root.iterfind("{*}cellXfs/*"))
    return {number: style for number, style in enumerate(used) if style}


def _scan(xml: bytes, styles: dict[int, Style], is_stale: bool, options: Options) -> SheetDetails:
    """`is_stale` if the workbook asks to be recalculated when it is opened."""
    letters, rows = set(), b"0"
    for cell in _FILLED.finditer(xml):
        letters.add(cell[1])
        rows = cell[2]
    check_area(int(rows), max(map(_column, letters), default=0) + 1, options)
    details = SheetDetails(hidden_rows=len(_HIDDEN_ROW.findall(xml)))
    if b't="e"' in xml:
        for column, row, shown in _ERROR.findall(xml):
            details.errors[_place(column, row)] = shown.decode(errors="replace")
    if re.search(rb"[<:]f[ >]", xml):
        missing = _UNCALCULATED.findall(xml) + (_placeholder_zeros(xml) if is_stale else [])
        details.errors |= {_place(column, row): UNCALCULATED for column, row in missing}
    if styles:
        for cell in _STYLED.finditer(xml):
            if style := styles.get(int(cell[3])):
                details.styles[_place(cell[1], cell[2])] = style
    return details


def _placeholder_zeros(xml: bytes) -> list[tuple[bytes, bytes]]:
    """Programs that write formulas but cannot calculate them save 0 for a whole column of them."""
    results: dict[bytes, dict[bytes, bytes]] = defaultdict(dict)
    for column, row, value in _RESULT.findall(xml):
        results[column][row] = value
    return [
        (column, row)
        for column, values in results.items()
        if {b"0", b"0.0"} & {*values.values()} and {*values.values()} <= {b"0", b"0.0", b""}
        for row in values
    ]


def _place(letters: bytes, row: bytes) -> Place:
    return int(row) - 1, _column(letters)


@cache
def _column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1
