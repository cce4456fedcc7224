"""Questions about one row of a sheet. `figures` are the columns that hold numbers or dates."""

import re

from llmcalc.tables.columns.profile import is_error, is_figure, is_missing
from llmcalc.tables.layout.grid import STORED_NUMBER, Row

_PLACEHOLDER = re.compile(r"tb[acd]|pending|unknown|[<>~] ?[\d.,]+", re.I)
_RULE = re.compile(r"[-=_*+]{3,}|:-+:?|-+:")


def tidy(row: Row) -> Row:
    """Cells without outer spaces. A ruled line, as under Markdown headings, counts as blank."""
    cells = [cell.strip() for cell in row]
    ruled = all(_RULE.fullmatch(cell) for cell in cells if cell)
    return [""] * len(cells) if ruled else cells


def is_blank_or_comment(line: str) -> bool:
    return line.strip() in ("", "#") or line.startswith(("# ", "##"))


def filled(row: Row) -> int:
    return len(row) - row.count("")


def line_of(row: Row) -> str:
    return " ".join(filter(None, row)).replace(STORED_NUMBER, "")


def column_of(rows: list[Row], place: int) -> list[str]:
    """The cells of one column that are not empty."""
    return [row[place] for row in rows if place < len(row) and row[place]]


def is_word(cell: str) -> bool:
    return bool(cell) and not (is_figure(cell) or is_missing(cell) or is_error(cell))


def is_placeholder(cell: str) -> bool:
    """Whether a cell stands for a figure that is not known."""
    return bool(_PLACEHOLDER.fullmatch(cell)) or is_error(cell)


def words_over(row: Row, figures: set[int]) -> int:
    return sum(is_word(cell) for place, cell in enumerate(row) if place in figures)


def heads_figures(row: Row, figures: set[int]) -> bool:
    """Whether a row has text, other than a placeholder, in each column of figures that it fills."""
    cells = [cell for place, cell in enumerate(row) if place in figures and cell]
    return bool(cells) and all(is_word(cell) and not is_placeholder(cell) for cell in cells)
