"""`llmcalc sql`: the table engine without a model."""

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
from llmcalc.core.errors import UsageError
from llmcalc.core.text import printable
from llmcalc.tables import Database, Loaded, cell_text
from llmcalc.tables.model import counted
from llmcalc.ui.tables import print_table

_DOUBTED = 3  # the exit code
_DESCRIBED = 20  # a server with more tables has them only listed


def command(
    query: Annotated[
        str | None, typer.Argument(help="One SELECT. Without it, the tables are described.")
    ] = None,
    files: Annotated[
        list[str] | None,
        typer.Option("--file", "-f", metavar="FILE", help="A file, a URL or '-'. Repeatable."),
    ] = None,
    servers: Servers = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the result to a .csv or .tsv file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 3 on a doubt.")] = False,
    config: Annotated[Path | None, typer.Option("--config", help="A settings file.")] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_row: HeaderRow = None,
    decimal_mark: DecimalMark = None,
    date_order: DateOrder = None,
) -> None:
    """Run exact, read-only SQL on files or a database, or describe their tables."""
    if query is None and output:
        raise UsageError("--output needs a query whose result it can write")
    if query is None and not (files or servers):
        raise UsageError('name a file, as in: llmcalc sql -f sales.csv "SELECT * FROM sales"')
    options = as_settings(encoding, separator, header_row, decimal_mark, date_order)
    settings = load_settings(options, config)
    with closing(Database(settings)) as database:
        loaded = [database.load(one) for one in dict.fromkeys(sources(files, servers, settings))]
        if query is None:
            _describe(loaded, as_json)
            return
        for note in (note for file in loaded for note in file.notes):
            print(printable(f"note: {note}"), file=sys.stderr)
        if output:
            result = database.query(query, 1, keep_as="r1")
            fields = _export(database, "FROM r1", output, as_json)
        else:
            result = database.query(query)
            fields = result.to_dict() if as_json else {}
    if as_json:
        print(json.dumps(fields | {"doubts": [doubt.to_dict() for doubt in result.doubts]}))
    elif not output:
        print_table(result.columns, ([*map(cell_text, row)] for row in result.rows))
    for doubt in () if as_json else result.doubts:
        print(printable(f"warning: {doubt.text}"), file=sys.stderr)
    if strict and result.doubts:
        raise typer.Exit(_DOUBTED)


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


def _export(database: Database, query: str, output: Path, as_json: bool) -> dict[str, object]:
    rows = database.export(query, output)
    if not as_json:
        print(printable(f"wrote {counted(rows, 'row')} to {output}"), file=sys.stderr)
    return {"path": str(output), "row_count": rows}
