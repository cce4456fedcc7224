"""Table layout that shows every cell whole, at any width."""

import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.ui.wrap import hang, longest_phrase, wrap

_GAP = "  "
_NUMBER = re.compile(rf"(≈ ?)?[-−+(]?[{CURRENCY_SIGNS}]?[\d.,]+(e[-+]?\d+)?%?\)?|NULL|")
_NARROWEST_FOLD = 24  # long words such as URLs may fold to this width; figures never do

Row = Sequence[Text]


def grid(header: Row, rows: Sequence[Row], width: int) -> Iterator[Text]:
    """The lines of a table. One that is too wide is shown a record at a time."""
    columns = [[row[i].plain for row in rows] for i in range(len(header))]
    numeric = [all(map(_NUMBER.fullmatch, column)) for column in columns]
    widths = _widths(
        [[title.plain, *column] for title, column in zip(header, columns, strict=True)],
        numeric,
        width - len(_GAP) * (len(header) - 1),
    )
    if widths is None:
        yield from _records(header, rows, width)
        return
    for line in _row(header, widths, numeric):
        line.stylize("bold")
        yield line
    yield Text(_GAP.join("─" * size for size in widths), "dim")
    for row in rows:
        yield from _row(row, widths, numeric)


def _widths(columns: list[list[str]], numeric: list[bool], room: int) -> list[int] | None:
    """Share out `room`, or return None if that would split a figure."""
    wanted = [max(1, *map(cell_len, column)) for column in columns]
    if sum(wanted) <= room:
        return wanted
    widths = [max(1, *map(longest_phrase, column)) for column in columns]
    if sum(widths) > room:
        widths = [
            size if is_number else min(size, _NARROWEST_FOLD)
            for size, is_number in zip(widths, numeric, strict=True)
        ]
    if sum(widths) > room:
        return None
    for _ in range(room - sum(widths)):
        cramped = (i for i, size in enumerate(widths) if size < wanted[i])
        widths[min(cramped, key=widths.__getitem__)] += 1
    return widths


def _row(row: Row, widths: list[int], numeric: list[bool]) -> Iterator[Text]:
    cells = [wrap(cell, size) for cell, size in zip(row, widths, strict=True)]
    for index in range(max(map(len, cells), default=0)):
        parts = []
        for lines, size, is_number in zip(cells, widths, numeric, strict=True):
            part = lines[index] if index < len(lines) else Text()
            space = " " * (size - part.cell_len)
            parts.append(Text.assemble(space, part) if is_number else Text.assemble(part, space))
        line = Text(_GAP).join(parts)
        line.rstrip()
        yield line


def _records(header: Row, rows: Sequence[Row], width: int) -> Iterator[Text]:
    label_width = min(max(title.cell_len for title in header), width // 2 - len(_GAP))
    for number, row in enumerate(rows or [[Text()] * len(header)]):
        if number:
            yield Text("─" * width, "dim")
        for title, cell in zip(header, row, strict=True):
            label = Text.assemble(title, style="bold")
            if label.cell_len > label_width:
                yield from wrap(label, width)
                label = Text()
            label.pad_right(label_width - label.cell_len + len(_GAP))
            yield from hang(label, cell, width)
