"""Reads the text and the tables of an HTML page. Nothing is fetched and nothing is run."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from llmcalc.audit.blocks import Block, Piece, TableBlock, TextBlock

_UNSEEN = ("script", "style", "title", "template", "noscript", "svg", "del", "s")
_EMPTY = ("br", "hr", "img", "input", "meta", "link", "col", "wbr")
_BREAKING = re.compile(
    r"p|div|li|ul|ol|h[1-6]|hr|pre|section|article|header|footer|blockquote|dl|dt|(?:fig)?caption"
)
_WIDEST_MERGE = 50


@dataclass
class _OpenTable:
    rows: list[dict[int, Piece]] = field(default_factory=list)
    row: int = -1
    cell: Piece | None = None
    inner: list[Block] = field(default_factory=list)  # its cells as paragraphs
    is_layout: bool = False  # it holds a table, or a heading


def html_blocks(text: str) -> list[Block]:
    reader = _PageReader()
    reader.feed(text)
    reader.close()
    reader.end_paragraph()
    while reader.tables:
        reader.end_table()
    return reader.blocks


class _PageReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self.tables: list[_OpenTable] = []
        self._piece = Piece("")
        self._tag = ""  # of the paragraph that is being read
        self._unseen: list[str] = []  # the tag that hides text, once for each time that it is open
        self._bold = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        is_hidden = "hidden" in given or "display:none" in given.get("style", "").replace(" ", "")
        if self._unseen:
            if tag == self._unseen[0]:
                self._unseen.append(tag)
        elif tag in _UNSEEN or (is_hidden and tag not in _EMPTY):
            self._unseen.append(tag)
        elif tag == "table":
            self.end_paragraph()
            for table in self.tables:
                table.is_layout = True
            self.tables.append(_OpenTable())
        elif self.tables and tag in ("tr", "td", "th"):
            self.end_paragraph()
            self._start_in_table(self.tables[-1], tag, given)
        elif _BREAKING.fullmatch(tag):
            self.end_paragraph()
            self._tag = tag if tag != "p" or self._tag != "li" else "li"
        elif tag in ("br", "sup"):  # 10<sup>3</sup> is not 103
            self.handle_data(" " if tag == "br" else "^")
        elif tag in ("b", "strong"):
            self._bold += 1

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            if tag == self._unseen[0]:
                self._unseen.pop()
        elif tag == "table" and self.tables:
            self.end_table()
        elif _BREAKING.fullmatch(tag) or tag in ("td", "th"):
            self.end_paragraph()
            self._tag = ""
        elif tag in ("b", "strong"):
            self._bold = max(self._bold - 1, 0)

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        piece = self._piece
        for number, line in enumerate(data.split("\n"), self.getpos()[0]):
            words = re.sub(r"\s+", " ", line if number == self.getpos()[0] else f" {line}")
            if not piece.text or piece.text.endswith(" "):
                words = words.lstrip()
            if words.strip():
                piece.line = piece.line or number
                piece.breaks += (len(piece.text),) * (number - piece.line - len(piece.breaks))
                if self._bold:
                    piece.bold += ((len(piece.text), len(piece.text) + len(words)),)
            piece.text += words

    def end_paragraph(self) -> None:
        piece, self._piece = self._piece, Piece("")
        piece.text = piece.text.rstrip()
        if not piece.text:
            return
        if re.fullmatch("h[1-6]", self._tag):
            block = TextBlock(piece, "heading", int(self._tag[1]))
        else:
            block = TextBlock(piece, "item" if self._tag == "li" else "text")
        if not self.tables or not (cell := self.tables[-1].cell):
            self.blocks.append(block)
            return
        self.tables[-1].inner.append(block)
        self.tables[-1].is_layout |= block.style == "heading"
        if not cell.text:
            cell.line, cell.bold = piece.line, piece.bold
        cell.text = f"{cell.text} {piece.text}".strip()

    def end_table(self) -> None:
        self.end_paragraph()
        table = self.tables.pop()
        width = max((column + 1 for row in table.rows for column in row), default=0)
        rows = [[row.get(column) or Piece("") for column in range(width)] for row in table.rows]
        is_table = not table.is_layout and min(width, len(rows)) > 1
        outer = self.tables[-1].inner if self.tables else self.blocks
        outer.extend([TableBlock(rows)] if is_table else table.inner)

    def _start_in_table(self, table: _OpenTable, tag: str, given: dict[str, str]) -> None:
        if tag == "tr" or table.row < 0:
            table.row += 1
        height, width = (_span(given.get(name, "")) for name in ("rowspan", "colspan"))
        table.rows += [{} for _ in range(table.row + height - len(table.rows))]
        if tag == "tr":
            return
        table.cell = Piece("")
        left = next(
            n for n in range(len(table.rows[table.row]) + 1) if n not in table.rows[table.row]
        )
        for row in table.rows[table.row : table.row + height]:
            row.update(dict.fromkeys(range(left, left + width), table.cell))


def _span(text: str) -> int:
    return min(max(int(text), 1), _WIDEST_MERGE) if re.fullmatch(r"\d{1,9}", text) else 1
