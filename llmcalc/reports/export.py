"""Writes a chat, a sheet or a query in the format that a file's name asks for.

Each function returns a sentence that says what it wrote.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from llmcalc.calc import Calculator, Columns
from llmcalc.calc.bindings import Binding
from llmcalc.core.errors import LlmcalcError, UsageError
from llmcalc.core.files import replacing, write_text
from llmcalc.core.graph import Graph
from llmcalc.core.kinds import Kind
from llmcalc.core.records import Record
from llmcalc.core.results import Chart, NamedResult
from llmcalc.reports.delimited import SEPARATORS, write_delimited
from llmcalc.reports.report import (
    MAX_ROWS,
    PAGE_ROWS,
    Item,
    Report,
    caption,
    columns_of,
    exchanges_of,
    report_of,
    source_in_words,
    with_what_ifs,
)
from llmcalc.sheet.sheet import Sheet, SheetSource, sheet_of_chat
from llmcalc.tables import Database, QueryResult
from llmcalc.tables.model import Loaded, counted
from llmcalc.tables.sources.own_reports import list_as_report
from llmcalc.tools.builtin.plot import MAX_BARS, MAX_POINTS, plot_results
from llmcalc.tools.builtin.query import shown_result
from llmcalc.tools.workspace import Workspace

_PICTURES = (".png", ".svg")
_MARKDOWN = (".md", ".markdown")
_ROWS = {".xlsx": MAX_ROWS, ".html": PAGE_ROWS, ".htm": PAGE_ROWS}  # the most that each holds


def check_name(path: Path, *, is_chat: bool = False) -> None:
    suffix = path.suffix.lower()
    if suffix in (*_ROWS, *SEPARATORS, *_PICTURES) or (is_chat and suffix in _MARKDOWN):
        return
    chat = ".md for the chat, " if is_chat else ""
    raise UsageError(
        f"cannot write {path}: end the name in .xlsx or .html for a report, "
        f"{chat}.csv or .tsv for a table, or .png or .svg for a chart"
    )


def export_chat(
    path: Path,
    records: Sequence[Record],
    graph: Graph,
    workspace: Workspace,
    session: str | None,
    only: str = "",
) -> str:
    """`only` names one result, to be written with what it rests on."""
    check_name(path, is_chat=True)
    _check_target(path, workspace)
    suffix = path.suffix.lower()
    name = graph.current(workspace.calculator.result(only).name) if only else ""
    if only and name not in graph.results:
        raise LlmcalcError(f"{only} is not a result of this chat.")
    if suffix in _MARKDOWN:
        from llmcalc.sessions.markdown import as_markdown

        if only:
            raise LlmcalcError(f"A .md file holds the whole chat, so leave out {only}.")
        write_text(path, as_markdown(records, session))
        return f"Wrote the conversation to {path}."
    if suffix not in _ROWS:
        current = [f for f in graph.results.values() if f.name not in graph.replaced]
        return _export_one(path, current, workspace, graph.results.get(name))
    sheet = sheet_of_chat(graph, workspace.calculator, name)
    tried = [
        f
        for f in graph.results.values()
        if f.is_what_if
        if (f.name == name if only else graph.replaced.keys().isdisjoint(f.reads.values()))
    ]
    sheet = with_what_ifs(sheet, tried)
    report = report_of(sheet, workspace, _title(path.stem), _ROWS[suffix], records)
    if not only:
        report = replace(report, exchanges=tuple(exchanges_of(records, graph)))
    return _write_report(path, report)


def export_sheet(path: Path, sheet: Sheet, workspace: Workspace, title: str = "") -> str:
    check_name(path)
    _check_target(path, workspace)
    if (rows := _ROWS.get(path.suffix.lower())) is None:
        return _export_one(path, sheet.steps, workspace, None)
    return _write_report(path, report_of(sheet, workspace, _title(title or path.stem), rows))


def export_query(
    path: Path, database: Database, result: QueryResult, name: str, loaded: Sequence[Loaded]
) -> str:
    """`result` was kept in the database as `name`, which has all its rows."""
    check_name(path)
    suffix = path.suffix.lower()
    if suffix in SEPARATORS:
        return _wrote_rows(database.export(f"FROM {name}", path), path)
    database.check_target(path)
    is_too_long = suffix == ".xlsx" and result.row_count > MAX_ROWS
    rows = database.query(f"FROM {name}", 1 if is_too_long else _ROWS.get(suffix, MAX_POINTS))
    columns = columns_of(result.columns, rows.rows)
    if suffix in _PICTURES:
        calculator, columns.complete = Calculator(), len(rows.rows) == result.row_count
        return _write_picture(path, _chart_of(calculator, calculator.bind(columns)), result.reading)
    shown = shown_result(name, replace(result, rows=rows.rows))
    formula = NamedResult("result", "query", result.sql, values=shown.values, table=shown.table)
    item = Item(formula, Binding(name, columns, Kind.UNKNOWN, exact=True), columns, as_table=True)
    doubts = tuple(doubt.text for doubt in result.doubts)
    sources = tuple(
        source_in_words(SheetSource(file.name, file.source), file.tables)
        for file in loaded
        if any(table.name in result.lineage.tables for table in file.tables)
    )
    report = Report(_title(path.stem), date.today(), (), (item,), doubts, sources=sources)
    return _write_report(path, report)


def _title(stem: str) -> str:
    words = stem.replace("_", " ")
    return words[:1].upper() + words[1:]


def _check_target(path: Path, workspace: Workspace) -> None:
    if workspace.tables:
        workspace.database.check_target(path)


def _write_report(path: Path, report: Report) -> str:
    if not (report.inputs or report.steps or report.exchanges):
        raise LlmcalcError("There is nothing to write: nothing has been computed.")
    if path.suffix.lower() == ".xlsx":
        from llmcalc.reports.workbook import write_workbook

        with replacing(path) as file:
            fixed = write_workbook(report, file)
        listed = ", ".join(fixed[:5]) + (f" and {len(fixed) - 5} more" if fixed[5:] else "")
        remark = f" Written as values, with a note: {listed}." if fixed else ""
    else:
        from llmcalc.reports.page import page_of

        write_text(path, page_of(report))
        remark = ""
        if any(item.row_count > PAGE_ROWS for item in report.tables):
            remark = f" It shows a table's first {PAGE_ROWS:,} rows; .xlsx has them all."
    steps = len(report.steps) - len(report.tables) - len(report.charts)
    counts = {"input": len(report.inputs), "step": steps, "table": len(report.tables)}
    counts |= {"chart": len(report.charts), "doubt": len(report.doubts)}
    contents = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    return f"Wrote {path}: {contents}.{remark}" if contents else f"Wrote {path}."


def _export_one(
    path: Path, formulas: Sequence[NamedResult], workspace: Workspace, chosen: NamedResult | None
) -> str:
    """A table or a chart: the chosen result's, or else the last."""
    tables = [f for f in formulas if f.table]
    if path.suffix.lower() in _PICTURES:
        drawn = (f for f in formulas if not chosen or chosen.name in f.reads.values())
        if charts := [(f.chart, f.reads.values()) for f in drawn if f.chart]:
            chart, read = charts[-1]
            return _write_picture(
                path, chart, "\n".join(f.reading for f in tables if f.name in read)
            )
        if not (chosen or tables):
            raise LlmcalcError("There is no chart yet, and no table to draw.")
    elif not (chosen or tables):
        raise LlmcalcError("No query has run yet. For the working, end the name in .xlsx or .html.")
    formula = chosen or tables[-1]
    name = formula.result_name
    if path.suffix.lower() in _PICTURES:
        return _write_picture(path, _chart_of(workspace.calculator, name), formula.reading)
    if formula.action == "query":
        count = workspace.database.export(f"FROM {name}", path)
    else:
        binding, digits = workspace.calculator.binding(name), workspace.calculator.digits
        count = write_delimited(path, binding, formula.variable or name, digits)
    if workspace.tables and workspace.database.would_read(path):
        list_as_report(path)
    return _wrote_rows(count, path)


def _wrote_rows(count: int, path: Path) -> str:
    return f"Wrote {count:,} row{'' if count == 1 else 's'} to {path}."


def _chart_of(calculator: Calculator, name: str) -> Chart:
    """A result that nobody drew: a line over dates or many rows, and otherwise bars."""
    value = calculator.lookup(name)
    columns = list(value.columns.values()) if isinstance(value, Columns) else [value]
    first = columns[0] if isinstance(columns[0], list) else []
    is_line = len(first) > MAX_BARS or any(isinstance(cell, date) for cell in first)
    labels = next(iter(value.columns)) if isinstance(value, Columns) and columns[1:] else ""
    chart = plot_results(calculator, "line" if is_line else "bar", [name], labels).chart
    assert chart
    return chart


def _write_picture(path: Path, chart: Chart, reading: str) -> str:
    from llmcalc.reports.pictures import picture

    data, is_legible = picture(chart, path.suffix.lower()[1:], reading)
    with replacing(path) as file:
        file.write(data)
    remark = "" if is_legible else " Its font lacks some of the characters; an .svg has them all."
    return f"Wrote the chart of {caption(chart)} to {path}.{remark}"
