"""Printing a table of values."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from llmcalc.core.text import printable

if TYPE_CHECKING:
    from rich.text import Text

Rows = Iterable[Sequence[object]]


def show_progress(label: str, done: int, total: int) -> None:
    """One line on a terminal, which goes when the work is done."""
    if sys.stderr.isatty():
        text = f"{label}  {100 * done // total}%"
        print(text if done < total else " " * len(text), end="\r", file=sys.stderr, flush=True)


def print_table(
    columns: Sequence[str], rows: Rows, *, stderr: bool = False, title: str = ""
) -> None:
    """Print every cell whole: in columns on a terminal, and separated by tabs into a pipe."""
    stream = sys.stderr if stderr else sys.stdout
    if not stream.isatty():
        if title:
            print(printable(title), file=stream)
        stream.writelines(line + "\n" for line in tabbed_lines(columns, rows))
        return

    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=stderr)
    if title:
        console.print(Text(printable(title), "bold"), soft_wrap=True)
    for line in table_lines(columns, rows, console.width):
        console.print(line, soft_wrap=True)


def table_lines(columns: Sequence[str], rows: Rows, width: int) -> Iterator["Text"]:
    """A table laid out for a terminal `width` cells wide."""
    from rich.text import Text

    from llmcalc.ui.grid import grid

    def cell(value: object) -> Text:
        if value is None:
            return Text("NULL", "dim")
        return Text(printable(str(value)).replace("\t", " "))

    return grid([*map(cell, columns)], [[*map(cell, row)] for row in rows], width)


def tabbed_lines(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    """One line a row, so tabs and line breaks inside a cell are escaped."""

    def cell(value: object) -> str:
        text = "" if value is None else printable(str(value))
        return text.replace("\t", "\\t").replace("\n", "\\n")

    yield "\t".join(map(cell, columns))
    for row in rows:
        yield "\t".join(map(cell, row))
