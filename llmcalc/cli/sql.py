"""`llmcalc sql`: the table engine without a model."""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from llmcalc.cli.parser import takes_stdin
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
from llmcalc.cli.streams import is_redirected
from llmcalc.config.loading import load_settings
from llmcalc.core.errors import UsageError
from llmcalc.core.text import printable
from llmcalc.tables import Database, Loaded, QueryResult, cell_text
from llmcalc.tables.coverage import unmatched
from llmcalc.ui.tables import print_table, show_progress

_DOUBTED = 3  # the exit code
_KEPT = "r1"  # the name of a result that is to be written out whole
_DESCRIBED = 20  # a server with more tables has them only listed


def command(
    query: Annotated[
        str | None,
        typer.Argument(help="One SELECT, or - for standard input. Without it, list the tables."),
    ] = None,
    files: Annotated[
        list[str] | None,
        typer.Option("--file", "-f", metavar="FILE", help="A file, a URL or '-'. Repeatable."),
    ] = None,
    servers: Servers = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write .csv, .tsv, .xlsx, .html, .png or .svg."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the result as CSV.")] = False,
    strict: Annotated[
        bool | None, typer.Option("--strict/--no-strict", help="Exit with 3 on a doubt.")
    ] = None,
    config: Annotated[Path | None, typer.Option("--config", help="A settings file.")] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_row: HeaderRow = None,
    decimal_mark: DecimalMark = None,
    date_order: DateOrder = None,
) -> None:
    """Run exact, read-only SQL on files or a database, or describe their tables."""
    if as_csv and (as_json or output):
        raise UsageError("--csv cannot be combined with --json or --output")
    if output:
        from llmcalc.reports.export import check_name

        check_name(output := output.expanduser())
    if query == "-" and takes_stdin(files):
        raise UsageError("standard input can hold the query or a file, but not both")
    if query == "-" and not (query := sys.stdin.read().strip()):
        raise UsageError("standard input held no query")
    if query is None and not takes_stdin(files) and is_redirected():
        print("note: standard input was not read; add - to read a query from it", file=sys.stderr)
    if query is None and (output or as_csv):
        raise UsageError(f"--{'output' if output else 'csv'} needs a query")
    if query is None and not (files or servers):
        raise UsageError('name a file, as in: llmcalc sql -f sales.csv "SELECT * FROM sales"')
    options = as_settings(encoding, separator, header_row, decimal_mark, date_order)
    settings = load_settings(options | {"strict": strict}, config)
    with closing(Database(settings, show_progress)) as database:
        loaded = [database.load(one) for one in dict.fromkeys(sources(files, servers, settings))]
        if query is None:
            _describe(loaded, as_json)
            return
        result = _query(database, query, loaded, kept=bool(output or as_csv))
        fields: dict[str, object] = {}
        if output:
            from llmcalc.reports.export import export_query

            written = export_query(output, database, result, _KEPT, loaded)
            fields = {"path": str(output), "row_count": result.row_count, "reading": result.reading}
            if not as_json:
                print(printable(written), file=sys.stderr)
        elif as_csv:
            for text in database.delimited(f"FROM {_KEPT}", ","):
                sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
        elif not as_json:
            print_table(result.columns, ([*map(cell_text, row)] for row in result.rows))
    if as_json:
        doubts = [doubt.to_dict() for doubt in result.doubts]
        print(json.dumps((fields or result.to_dict()) | {"doubts": doubts}))
    else:
        for doubt in result.doubts:
            print(printable(f"warning: {doubt.text}"), file=sys.stderr)
    # The user wrote the query, so the default does not apply.
    if result.doubts and settings.strict and settings.origin("strict") != "default":
        raise typer.Exit(_DOUBTED)


def _query(database: Database, query: str, loaded: list[Loaded], *, kept: bool) -> QueryResult:
    """Run it, and print the notes on what it read. Any note may explain a query that fails."""
    notes = [note for file in loaded for note in file.notes]
    try:
        result = database.query(query, 1, keep_as=_KEPT) if kept else database.query(query)
        notes = [note for file in loaded for note in file.notes_on(result.lineage)]
        notes += unmatched(database, result)
        if kept and (rounded := result.to_dict().get("approximate")):
            notes.append(f"approximate, though written without ≈: {', '.join(rounded)}")
        return result
    finally:
        for note in notes:
            print(printable(f"note: {note}"), file=sys.stderr)


def _describe(loaded: list[Loaded], as_json: bool) -> None:
    tables = [table for file in loaded for table in file.tables]
    notes = [f"{file.name}: {remark}" for file in loaded for remark in file.remarks]
    if as_json:
        described = {"tables": [table.to_dict() for table in tables]}
        print(json.dumps(described | ({"notes": notes} if notes else {})))
        return
    if len(tables) > _DESCRIBED and any(file.dialect for file in loaded):
        sizes = [(table.name, str(len(table.columns)), table.size) for table in tables]
        print_table(("table", "columns", "size"), sizes)
        notes.append('the query "DESCRIBE name" lists the columns of one table')
        tables = []
    for place, table in enumerate(tables):
        if place:
            print()
        columns = [(column.name, column.type, column.header) for column in table.columns]
        title = f"{table.name}: {table.size}"
        print_table(("column", "type", "heading"), columns, title=title)
        for note in table.notes:
            print(printable(f"note: {note}"))
    for note in notes:
        print(printable(f"note: {note}"))
