"""`llmcalc replay`: a saved chat's working again, with old and new values side by side."""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from llmcalc.cli.reading import (
    DateOrder,
    DecimalMark,
    Encoding,
    HeaderRow,
    Separator,
    Servers,
    as_settings,
    sources,
)
from llmcalc.config.loading import load_settings
from llmcalc.core.text import printable
from llmcalc.events import Event, Notice
from llmcalc.sessions import store
from llmcalc.sheet.replay import replay
from llmcalc.tools.workspace import Workspace
from llmcalc.ui.replay_report import print_replay


def command(
    session: Annotated[str, typer.Argument(metavar="ID", help='A saved chat\'s id, or "last".')],
    files: Annotated[
        list[str] | None,
        typer.Option("--file", "-f", metavar="[OLD=]FILE", help="Use this file for an old one."),
    ] = None,
    servers: Servers = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    config: Annotated[Path | None, typer.Option("--config", help="A settings file.")] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_row: HeaderRow = None,
    decimal_mark: DecimalMark = None,
    date_order: DateOrder = None,
) -> None:
    """Run a saved chat's working again, with no model."""
    options = as_settings(encoding, separator, header_row, decimal_mark, date_order)
    saved = store.read(store.find(session))
    if saved.warning:
        _note(Notice(saved.warning))
    settings = load_settings(options, config)
    with closing(Workspace(settings, emit=_note)) as workspace:
        comparisons = list(replay(saved.records, workspace, sources(files, servers, settings)))
    if not comparisons:
        _note(Notice("This chat has no calculation or query."))
    if as_json:
        print(*(json.dumps(c.to_dict()) + "\n" for c in comparisons), sep="", end="")
    else:
        print_replay(comparisons)
    raise typer.Exit(int(any(c.error for c in comparisons)))


def _note(event: Event) -> None:
    if isinstance(event, Notice):
        print(printable(f"note: {event.text}"), file=sys.stderr)
