"""`llmcalc check`: which figures of a report hold."""

import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from llmcalc.cli import reading
from llmcalc.cli.parser import takes_stdin
from llmcalc.core.errors import UsageError

if TYPE_CHECKING:
    from llmcalc.audit.data import Answering


def command(
    reports: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="REPORT…", help="Markdown, text, HTML, Word or PDF. '-' is standard input."
        ),
    ] = None,
    files: Annotated[
        list[str] | None,
        typer.Option("--file", "-f", metavar="DATA", help="Also check against this. Repeatable."),
    ] = None,
    servers: reading.Servers = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", metavar="PROVIDER:NAME", help="Writes the queries for data."),
    ] = None,
    base_url: Annotated[
        str | None, typer.Option("--base-url", metavar="URL", help="The provider's endpoint.")
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option("--sheet", metavar="FILE.calc", help="Use its queries, and ask no model."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write .html, .xlsx or .calc."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every figure.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object a report.")] = False,
    config: Annotated[Path | None, typer.Option("--config", help="A settings file.")] = None,
    encoding: reading.Encoding = None,
    separator: reading.Separator = None,
    header_row: reading.HeaderRow = None,
    decimal_mark: reading.DecimalMark = None,
    date_order: reading.DateOrder = None,
) -> None:
    """Check every figure in a report. Exits with 3 if one is contradicted."""
    from llmcalc.audit.checker import asking, check_blocks
    from llmcalc.audit.output.export import check_output, write_output
    from llmcalc.audit.output.text import text_of
    from llmcalc.audit.reading.files import MOST_BYTES, blocks_of_bytes, read_report
    from llmcalc.config.loading import load_settings
    from llmcalc.ui.display import Display

    if not reports and sys.stdin.isatty():
        raise UsageError("Name a report: llmcalc check REPORT, or pipe one in.")
    names = reports or ["-"]
    if names.count("-") + takes_stdin(files) > 1:
        raise UsageError("Standard input can be read only once.")
    if output:
        check_output(output := output.expanduser(), [*names, *(files or ())])
    options = reading.as_settings(encoding, separator, header_row, decimal_mark, date_order)
    settings = load_settings(options | {"model": model, "base_url": base_url}, config)
    display = Display(as_json=as_json)
    emit = display.on_event
    confirm = display.confirm if sys.stdin.isatty() and sys.stderr.isatty() else None
    data = reading.sources(files, servers, settings)
    opening: AbstractContextManager[Answering | None]
    if sheet:
        from llmcalc.audit.saved import from_sheet

        opening = from_sheet(sheet.expanduser(), data, settings, emit, confirm)
    else:
        opening = asking(data, None, settings, emit, confirm)
    with display.busy("checking"):
        read = [
            blocks_of_bytes(sys.stdin.buffer.read(MOST_BYTES + 1), "standard input", settings)
            if name == "-"
            else read_report(Path(name).expanduser(), settings, emit)
            for name in names
        ]
        with opening as source:
            checked = [check_blocks(*pair, source, emit) for pair in zip(names, read, strict=True)]
    if output:
        write_output(output, checked)  # first, as the reader of the list may leave early
    for report in checked:
        if as_json:
            display.json(report.to_dict())
        else:
            gap = "" if report is checked[0] else "\n"
            display.text(gap + text_of(report, everything=everything))
    if output:
        display.screen.note(f"Wrote {output}.")
    raise typer.Exit(3 if any(report.contradicted for report in checked) else 0)
