"""What is asked for with /rows, and what comes back."""

from dataclasses import dataclass

from llmcalc.tables.cells import Cell

PAGE_ROWS = 50
MOST_PINNED = 100  # rows of a result, for them to be found again by their cells


@dataclass(frozen=True)
class RowsWanted:
    left_out: bool = False
    page: int = 1
    table: str = ""  # by default, the first whose cells went into the result
    row: int | None = None  # with `column`, one figure of the result; from 1
    column: str | None = None


@dataclass(frozen=True)
class RowsPage:
    table: str
    columns: tuple[str, ...]
    headings: tuple[str, ...]  # as the file has them
    rows: list[tuple[Cell, ...]]
    reasons: list[str]  # why each was left out
    row_count: int  # on all pages
    share: str  # "3 of 5 rows"
    other_tables: tuple[str, ...]
    is_of_figure: bool  # false if the rows are those of the whole result
