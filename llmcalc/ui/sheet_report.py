"""A sheet's values, a change of input and a what-if table, for a terminal or a pipe."""

import sys
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from llmcalc.core.amounts import readable, readable_figures, readable_table
from llmcalc.core.results import Chart, NamedResult, ResultValue, Table
from llmcalc.core.text import counted, printable
from llmcalc.core.transcript import ToolResult
from llmcalc.sheet.sheet import Sheet
from llmcalc.ui.replay_report import print_side_by_side
from llmcalc.ui.tables import print_table


def print_sheet(sheet: Sheet) -> None:
    """The inputs, then each question's steps, with their tables and charts after them."""
    if sheet.inputs:
        print_table(("input", "value"), ((given.name, given.text) for given in sheet.inputs))
    for place, (question, group) in enumerate(groupby(sheet.steps, lambda step: step.question)):
        steps = list(group)
        if place or sheet.inputs:
            print()
        lines = [step for step in steps if step.has_result_name and not _is_a_table(step)]
        if lines:
            print_table(("step", "working", "value"), map(_step_row, lines), title=question)
        for step in lines:
            _print_reading(step, f"{step.name}: ")
        for shown, step in enumerate(
            (s for s in steps if not s.has_result_name or _is_a_table(s)), bool(lines)
        ):
            if shown:
                print()
            title = "\n".join(filter(None, ("" if shown else question, step.name)))
            if step.chart:
                _print_chart(step.chart)
            elif step.table:
                _print_rows(step.table, step.values, title)
                _print_reading(step)


def print_changes(result: ToolResult) -> None:
    """Each step's old and new value side by side, then the rows of tables that changed."""
    steps = [step for step in result.by_name() if step.name]
    shown = readable_figures if sys.stdout.isatty() else list
    rows = ((s.variable or s.name, _working(s), *shown([s.old, s.stated])) for s in steps)
    print_table(("name", "working", "old", "new"), rows)
    for step in result.by_name():
        old, new = step.old_table, step.table
        if old and new and old.rows != new.rows and not (old.is_one_cell and new.is_one_cell):
            print()
            print_side_by_side(old, new, step.variable or step.name)
        elif step.chart:
            print()
            _print_chart(step.chart)


def print_what_if(result: NamedResult) -> None:
    """Over two inputs, a grid for each value: one input down its side and the other across."""
    assert result.table
    table = _readable(result.table, result.values)
    if table.varied == 1:
        print_table(table.columns, table.rows)
        return
    down, across = table.columns[:2]
    lines = [list(rows) for _, rows in groupby(table.rows, lambda row: row[0])]
    for place in range(2, len(table.columns)):
        if place > 2:
            print()
        headings = (down, *(f"{across} = {row[1]}" for row in lines[0]))
        grid = ((line[0][0], *(row[place] for row in line)) for line in lines)
        print_table(headings, grid, title=table.columns[place])


def sheet_fields(sheet: Sheet) -> dict[str, Any]:
    """As `--json` has it."""
    steps = (step for step in sheet.steps if step.has_result_name)
    return {"inputs": [*map(_step_fields, sheet.inputs)], "results": [*map(_step_fields, steps)]}


def _step_fields(formula: NamedResult) -> dict[str, Any]:
    fields: dict[str, Any] = {"name": formula.name, "expression": formula.text}
    fields |= {"question": formula.question} if formula.question else {}
    if table := formula.table:
        return fields | table_fields(table)
    value = formula.values[0]
    fields |= {"text": value.text, "value": value.number, "exact": value.exact, "unit": value.unit}
    return fields | {"note": value.note} if value.note else fields


def table_fields(table: Table) -> dict[str, Any]:
    return {"columns": table.columns, "rows": table.rows, "row_count": table.row_count} | (
        {"reading": table.reading} if table.reading else {}
    )


def change_fields(step: NamedResult) -> dict[str, Any]:
    fields: dict[str, Any] = {"name": step.variable or step.name, "result": step.name}
    fields |= {"expression": _working(step) or step.stated, "old": step.old, "new": step.stated}
    return fields | table_fields(step.table) if step.table else fields


def _is_a_table(step: NamedResult) -> bool:
    return bool(step.table and not step.table.is_one_cell)


def _step_row(step: NamedResult) -> tuple[str, str, str]:
    is_value = step.action == "calculate" and sys.stdout.isatty()
    value = readable(step.values[0]) if is_value else step.stated
    if step.table:
        value = _readable(step.table, step.values).rows[0][0] or value
    note = f"  ({step.values[0].note})" if step.values and step.values[0].note else ""
    return step.name + step.parameters, " ".join(step.text.split()) + note, value


def _working(step: NamedResult) -> str:
    text = " ".join(step.text.split())
    return "" if text == step.stated else text


def _readable(table: Table, values: Sequence[ResultValue]) -> Table:
    return readable_table(table, values) if sys.stdout.isatty() and table.rows else table


def _print_rows(table: Table, values: Sequence[ResultValue], title: str) -> None:
    if len(table.rows) < table.row_count:
        title += f", first {len(table.rows)} of {counted(table.row_count, 'row')}"
    print_table(table.columns, _readable(table, values).rows, title=title)


def _print_reading(step: NamedResult, label: str = "") -> None:
    """It is a note, so a pipe does not get it among the rows."""
    if not step.reading:
        return
    sys.stdout.flush()
    text = printable(label + step.reading)
    if not sys.stderr.isatty():
        print(text, file=sys.stderr)
        return
    from rich.console import Console
    from rich.text import Text

    Console(stderr=True).print(Text(text, "dim"))


def _print_chart(chart: Chart) -> None:
    from llmcalc.ui import charts

    if not sys.stdout.isatty():
        print(printable("\n".join(charts.plain_chart(chart))))
        return
    from rich.console import Console

    from llmcalc.ui.panels import READING_WIDTH

    console = Console()
    console.print(charts.render_chart(chart, min(console.width, READING_WIDTH)))
