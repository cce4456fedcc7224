"""`llmcalc run`: a sheet's working again, with no model."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from llmcalc.cli.reading import DateOrder, DecimalMark, Encoding, HeaderRow, Separator, as_settings
from llmcalc.config.loading import load_settings
from llmcalc.core.doubts import Doubt
from llmcalc.core.results import NamedResult
from llmcalc.core.text import printable
from llmcalc.sheet.file.running import naming
from llmcalc.sheet.file.whole_run import run_sheet, with_all_rows
from llmcalc.sheet.sheet import Sheet
from llmcalc.tools.workspace import Workspace
from llmcalc.ui import sheet_report
from llmcalc.ui.display import Display


def command(
    path: Annotated[Path, typer.Argument(metavar="FILE.calc", help="A sheet, as /save writes it.")],
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Change an input, or try a list of values."
        ),
    ] = None,
    goal: Annotated[
        str,
        typer.Option(
            "--goal", metavar='"X = VALUE by Y"', help="Find the input Y that gives this result."
        ),
    ] = "",
    files: Annotated[
        list[str] | None,
        typer.Option(
            "--file", "-f", metavar="NAME=SOURCE", help="Use this for one of its sources."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write a report, a table or a chart instead."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    strict: Annotated[
        bool | None,
        typer.Option("--strict/--no-strict", help="Exit with 3 on a doubt.  [default: strict]"),
    ] = None,
    trust: Annotated[
        bool,
        typer.Option("--trust", help="Let it open URLs, databases and files outside its folder."),
    ] = False,
    config: Annotated[Path | None, typer.Option("--config", help="A settings file.")] = None,
    encoding: Encoding = None,
    separator: Separator = None,
    header_row: HeaderRow = None,
    decimal_mark: DecimalMark = None,
    date_order: DateOrder = None,
) -> None:
    """Run a sheet, with no model."""
    if output:
        from llmcalc.reports.export import check_name, export_sheet
        from llmcalc.reports.report import with_what_ifs

        check_name(output := output.expanduser())
    options = as_settings(encoding, separator, header_row, decimal_mark, date_order)
    display = Display(as_json=as_json)
    confirm = display.confirm if sys.stdin.isatty() and sys.stderr.isatty() else None
    workspace = Workspace(
        load_settings(options | {"strict": strict}, config), confirm, display.on_event
    )
    with closing(workspace), naming(path):
        with display.busy("running"):
            run = run_sheet(
                path, workspace, assignments or (), files or (), trusted=trust, goal=goal
            )
        sheet = run.sheet if output and not as_json else with_all_rows(run.sheet, workspace)
        if output:
            with display.busy("writing"):
                reported = with_what_ifs(run.sheet, [run.what_if] if run.what_if else [])
                written = export_sheet(output, reported, workspace, path.stem)
    if as_json:
        fields = _fields(sheet, run.what_if, run.doubts)
        fields |= {"goal": run.goal.to_dict()} if run.goal else {}
        display.json(fields | ({"path": str(output)} if output else {}))
    else:
        if run.goal:
            print(printable(run.goal.text), end="\n" if output else "\n\n")
        if output:
            display.screen.note(written)
        elif run.what_if:
            sheet_report.print_what_if(run.what_if)
        else:
            sheet_report.print_sheet(sheet)
        sys.stdout.flush()
        for doubt in run.doubts:
            display.screen.note(f"⚠ {doubt.text}", "warning")
    raise typer.Exit(3 if workspace.settings.strict and run.doubts else 0)


def _fields(sheet: Sheet, what_if: NamedResult | None, doubts: Sequence[Doubt]) -> dict[str, Any]:
    fields = {"status": "ok", **sheet_report.sheet_fields(sheet)}
    fields["doubts"] = [doubt.to_dict() for doubt in doubts]
    if what_if and what_if.table:
        return fields | {"what_if": sheet_report.table_fields(what_if.table)}
    return fields
