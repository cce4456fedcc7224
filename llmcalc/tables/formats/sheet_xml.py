"""Looks inside a zipped workbook for what calamine does not tell: size, failures and looks."""

import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from llmcalc.tables.formats.cell_styles import Styles, read_styles
from llmcalc.tables.model import Options, TableError

Unread = dict[tuple[int, int], str]  # what a cell shows, by row and column

_CELL_BYTES = 32  # calamine holds the whole rectangle that a sheet's cells span
_ADDRESS = rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]{1,3})(\d{1,7})")'
_FORMULA = rb"<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</(?:\w+:)?f>)\s*"
_ERROR = re.compile(_ADDRESS + rb'[^>]*\bt="e"[^>]*>\s*(?:' + _FORMULA + rb")?<(?:\w+:)?v>([^<]*)")
_UNCALCULATED = re.compile(
    _ADDRESS + rb'(?![^>]*\bt="str")[^>]*>\s*' + _FORMULA + rb"(?!\s*<(?:\w+:)?v[^>/]*>[^<])[<]"
)
_FILLED = re.compile(_ADDRESS + rb"[^>]*[^/]>")
_STYLED = re.compile(_ADDRESS + rb'[^>]*\bs="(\d+)"[^>]*(?<!/)>')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row [^>]*\bhidden="(?:1|true)"[^>]*(?<!/)>')


@dataclass
class SheetDetails:
    unread: Unread = field(default_factory=dict)  # errors, and formula results never saved
    padded: dict[tuple[int, int], str] = field(default_factory=dict)  # formats like 00000
    currencies: dict[tuple[int, int], str] = field(default_factory=dict)  # if there are several
    hidden_rows: int = 0


def sheet_details(path: Path, options: Options) -> dict[str, SheetDetails]:
    """By sheet, for an xlsx file."""
    with zipfile.ZipFile(path) as archive:
        options.check_size(sum(part.file_size for part in archive.infolist()), "decompressed, it")
        names = set(archive.namelist())
        if not names & {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}:
            raise TableError("it is a zip archive but not a workbook; unpack it first")
        if not names >= {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"}:
            return {}
        parts = _sheet_parts(archive)
        styles = (
            read_styles(archive.read("xl/styles.xml")) if "xl/styles.xml" in names else Styles()
        )
        return {
            sheet: _scan(archive.read(part), styles, options)
            for sheet, part in parts.items()
            if part in names
        }


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        parts[sheet.get("name", "")] = str(PurePosixPath("xl", targets.get(link, ""))).lstrip("/")
    return parts


def _scan(xml: bytes, styles: Styles, options: Options) -> SheetDetails:
    letters, rows = set(), b"0"
    for cell in _FILLED.finditer(xml):
        letters.add(cell[1])
        rows = cell[2]
    columns = max(map(_column, letters), default=0) + 1
    options.check_size(int(rows) * columns * _CELL_BYTES, "the area that a sheet's cells span")
    unread: Unread = {}
    if b't="e"' in xml:
        for column, row, shown in _ERROR.findall(xml):
            unread[int(row) - 1, _column(column)] = shown.decode(errors="replace")
    if re.search(rb"[<:]f[ >]", xml):
        for column, row in _UNCALCULATED.findall(xml):
            unread[int(row) - 1, _column(column)] = "#UNCALCULATED"
    details = SheetDetails(unread, hidden_rows=len(_HIDDEN_ROW.findall(xml)))
    currencies = styles.currencies if len(set(styles.currencies.values())) > 1 else {}
    for cell in _STYLED.finditer(xml) if styles.padded or currencies else ():
        place, style = (int(cell[2]) - 1, _column(cell[1])), int(cell[3])
        if style in styles.padded:
            details.padded[place] = styles.padded[style]
        elif style in currencies:
            details.currencies[place] = currencies[style]
    return details


def _column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1
