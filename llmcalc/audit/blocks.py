"""A report as the checks see it, whatever its format: blocks of text, and tables."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal


@dataclass(eq=False, slots=True)
class Piece:
    """The text of a paragraph or a cell, without markup, and where it stands in the file."""

    text: str
    line: int | None = None
    page: int | None = None
    breaks: tuple[int, ...] = ()  # where each further line of the file starts in `text`
    bold: tuple[tuple[int, int], ...] = ()

    def line_at(self, place: int) -> int | None:
        return None if self.line is None else self.line + bisect_right(self.breaks, place)


@dataclass(frozen=True)
class TextBlock:
    piece: Piece
    style: Literal["text", "heading", "item", "code"] = "text"
    level: int = 0  # of a heading, from 1


@dataclass(frozen=True)
class TableBlock:
    """Its rows are all one width. A merged cell is the same `Piece` in each place it covers."""

    rows: list[list[Piece]]

    @classmethod
    def padded(cls, rows: list[list[Piece]]) -> "TableBlock":
        width = max(map(len, rows))
        return cls([row + [Piece("") for _ in range(width - len(row))] for row in rows])


Block = TextBlock | TableBlock


def pieces_of(block: Block) -> list[Piece]:
    if isinstance(block, TextBlock):
        return [block.piece]
    return list(dict.fromkeys(cell for row in block.rows for cell in row))
