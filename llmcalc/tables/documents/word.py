"""Reads the paragraphs and tables of a Word file, with tracked changes taken as accepted."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from llmcalc.tables.documents.blocks import Block, Paragraph, PrintedTable
from llmcalc.tables.documents.lines import NARROWED, is_number
from llmcalc.tables.documents.word_files import WORD_BODY
from llmcalc.tables.formats.plain_xml import parse_xml
from llmcalc.tables.model import Options, TableError

_XML_GROWTH = 10  # its tree takes about this many times its size in memory
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr", "rPr", "txbxContent")
_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_COLUMNS = 64  # Word allows no more


def read_word(path: Path, options: Options) -> list[Block]:
    try:
        with zipfile.ZipFile(path) as archive:
            part = next(part for part in archive.infolist() if WORD_BODY.fullmatch(part.filename))
            options.check_size(part.file_size * _XML_GROWTH, "unpacked in memory, it")
            root = parse_xml(archive.read(part))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise TableError(f"it is a Word file that is damaged ({error})") from None
    reader = _WordReader()
    reader.read(root)
    return reader.blocks


class _WordReader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._line = 0  # each paragraph with text is a line, and so is each row

    def read(self, parent: Element) -> None:
        for element in _within(parent, "p", "tbl"):
            if element.tag == "tbl":
                self._read_table(element)
                continue
            if text := " ".join(_text(element).split()):
                self._line += 1
                style = _value(element, "pPr/pStyle") or ""
                is_heading = bool(re.match("(?i)heading|title|berschrift|titre", style))
                self.blocks.append(Paragraph(text, None, self._line, is_heading))
            for box in _within(element, "txbxContent"):
                self.read(box)

    def _read_table(self, element: Element) -> None:
        rows = [row for row in _within(element, "tr") if row.find("trPr/del") is None]
        cells = [list(_within(row, "tc")) for row in rows]
        has_tables = any(cell.find(".//tbl") is not None for row in cells for cell in row)
        if all(len(row) < 2 for row in cells) or (has_tables and len(rows) < 3):
            for row in cells:  # it only lays out the page
                for cell in row:
                    self.read(cell)
            return
        table = PrintedTable([], [], 1)
        for row_element, row in zip(rows, cells, strict=True):
            self._line += 1
            skipped = _count(row_element, "trPr/gridBefore", 0)
            table.rows.append(_row(row, skipped, table.rows[-1] if table.rows else []))
            table.places.append((None, self._line))
        width = max(map(len, table.rows))
        table.rows = [row + [""] * (width - len(row)) for row in table.rows]
        self.blocks.append(table)
        for inner in _within(element, "tbl"):
            self._read_table(inner)


def _row(cells: list[Element], skipped: int, above: list[str]) -> list[str]:
    """A label merged over several rows stands in each. A number would then count twice."""
    row = [""] * skipped
    for cell in cells:
        text = "\n".join(_text(p) for p in _within(cell, "p", "tbl") if p.tag == "p").strip()
        text = " ".join(re.sub(r"(?<=\d)\s*\n\s*(?=\d{3})", "; ", text).split())  # two numbers
        if _value(cell, "tcPr/vMerge") in ("", "continue") and len(row) < len(above):
            label = above[len(row)]
            is_year = re.fullmatch(r"(19|20)\d\d", label) and not row
            text = label if is_year or not is_number(label) else ""
        row += [text] + [""] * (_count(cell, "tcPr/gridSpan", 1) - 1)
    return row


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, in whatever wraps them."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


def _text(paragraph: Element) -> str:
    text = ""
    for run in _within(paragraph, "r"):
        if _value(run, "rPr/vanish") in ("", "1", "true"):
            continue
        own = "".join((e.text or "") if e.tag == "t" else _SIGNS.get(e.tag, "") for e in run)
        is_raised = _value(run, "rPr/vertAlign") == "superscript"
        text += own.translate(_RAISED) if is_raised else own
    return text.translate(NARROWED)


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val", "")


def _count(element: Element, path: str, default: int) -> int:
    text = _value(element, path) or ""
    return min(int(text), _MOST_COLUMNS) if text.isdecimal() else default
