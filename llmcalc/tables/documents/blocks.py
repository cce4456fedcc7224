"""What a document holds, in reading order. Both processes import this module."""

from dataclasses import dataclass, field

# A page and a line on it, counted from 1. A Word file has no pages.
PageLine = tuple[int | None, int]


@dataclass(frozen=True)
class Paragraph:
    text: str
    page: int | None
    line: int
    is_heading: bool = False


@dataclass
class PrintedTable:
    rows: list[list[str]]  # as printed, and all of one width
    places: list[PageLine]  # where each row starts
    heading_rows: int = 0
    strays: list[str] = field(default_factory=list)  # later lines that look like more of its rows


Block = Paragraph | PrintedTable
