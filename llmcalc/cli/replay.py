"""`llmcalc replay`: a saved chat's working again, with old and new values side by side."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Annotated

import typer

from llmcalc import sessions
from llmcalc.cli.reading import DateOrder, DecimalMark, Encoding, HeaderRow, Separator
from llmcalc.config import load_settings
from llmcalc.events import Event, Notice
from llmcalc.plain import printable
from llmcalc.replay import Comparison, replay
from llmcalc.tools.workspace import Workspace
from llmcalc.transcript import ToolResult
from llmcalc.ui.tables import print_table


def command(
    session: Annotated[str, typer.Argument(metavar="ID", help='A saved chat\'s id, or "last".')],
    files: Annotated[
        list[str] | None,
        typer.Option("--file", "-f", metavar="[OLD=]FILE", help="Use this file for an old one."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    config: Annotated[Path | None, typer.Option("--config", help="A settings file.")] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_row: HeaderRow = None,
    decimal_mark: DecimalMark = None,
    date_order: DateOrder = None,
) -> None:
    """Run a saved chat's working again, with no model."""
    options = {
        "encoding": encoding,
        "separator": separator,
        "header_row": header_row,
        "decimal_mark": decimal_mark,
        "date_order": date_order,
    }
    saved = sessions.read(sessions.find(session))
    if saved.warning:
        _note(Notice(saved.warning))
    with closing(Workspace(load_settings(options, config), emit=_note)) as workspace:
        comparisons = list(replay(saved.records, workspace, files or ()))
    if not comparisons:
        _note(Notice("This chat has no calculation or query."))
    if as_json:
        print(*(json.dumps(c.to_dict()) + "\n" for c in comparisons), sep="", end="")
    else:
        _show(comparisons)
    raise typer.Exit(int(any(c.new and c.new.is_error for c in comparisons)))


def _note(event: Event) -> None:
    if isinstance(event, Notice):
        print(printable(f"note: {event.text}"), file=sys.stderr)


def _show(comparisons: list[Comparison]) -> None:
    for place, (question, group) in enumerate(groupby(comparisons, lambda c: c.question)):
        results = list(group)
        if place:
            print()
        rows = [row for result in results for row in _rows(result)]
        print_table(("name", "working", "old", "new", "change"), rows, title=question)
        for result in results:
            for warning in result.warnings:
                print(printable(f"warning: {result.name}: {warning}"))


def _rows(result: Comparison) -> Iterator[tuple[str, ...]]:
    if result.new is None:
        change = "kept: not run again"
    elif result.new.is_error:
        change = "FAILED"
    else:
        change = {True: "changed", False: "same", None: "same so far"}[result.changed]
    working = " ".join(result.expression.split())
    new = _lines(result.new) if result.new else []
    return zip_longest([result.name], [working], _lines(result.old), new, [change], fillvalue="")


def _lines(result: ToolResult) -> list[str]:
    table = result.table
    if table is None:
        return [result.text]
    lines = [" | ".join("NULL" if cell is None else cell for cell in row) for row in table.rows]
    if len(lines) < table.row_count:
        lines.append(f"… {table.row_count} rows in all")
    return lines or ["no rows"]
