"""`llmcalc mcp`: the tools, for another program's model."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from llmcalc.cli import reading
from llmcalc.cli.parser import takes_stdin
from llmcalc.config.loading import load_settings
from llmcalc.core.errors import LlmcalcError, UsageError
from llmcalc.core.text import printable
from llmcalc.events import Event, Notice


def command(
    files: Annotated[
        list[str] | None,
        typer.Option("--file", "-f", metavar="FILE", help="Serve a file or folder. Repeatable."),
    ] = None,
    servers: reading.Servers = None,
    config: Annotated[Path | None, typer.Option(help="Read this config file too.")] = None,
    encoding: reading.Encoding = None,
    separator: reading.Separator = None,
    header_row: reading.HeaderRow = None,
    decimal_mark: reading.DecimalMark = None,
    date_order: reading.DateOrder = None,
) -> None:
    """Serve the calculator and tables to an MCP host, on stdio."""
    if takes_stdin(files):
        raise UsageError("-f - cannot be used here: standard input carries the MCP messages.")
    if find_spec("mcp") is None:
        raise LlmcalcError("this command needs an extra: in llmcalc's folder, pip install '.[mcp]'")
    from llmcalc.mcp_server import serve

    options = reading.as_settings(encoding, separator, header_row, decimal_mark, date_order)
    settings = load_settings(options, config)
    serve(settings, reading.sources(files, servers, settings), _report)


def _report(event: Event) -> None:
    if isinstance(event, Notice):
        print(printable(event.text), file=sys.stderr)
