"""The `calculate` tool: a batch of lines for the calculator."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from llmcalc.calc import CalcError, Result, tool_description
from llmcalc.calc.units.quantities import unit_text
from llmcalc.core.kinds import Kind
from llmcalc.core.results import NamedResult, ResultValue, Table
from llmcalc.core.transcript import Failure, ToolResult
from llmcalc.tools.named import calculation
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

_WHOLE_ROWS = 60  # a longer table is cut
_FIRST_ROWS = 12


def as_lines(given: Any) -> Any:
    """Models also send one string for the list, or several lines in one string."""
    items = [given] if isinstance(given, str) and not given.lstrip().startswith('["') else given
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return [line for item in items for line in item.splitlines() if line.strip()]
    return items


def calculate_tool(workspace: Workspace) -> Tool:
    def calculate(
        expressions: Annotated[list[str], Field(min_length=1), BeforeValidator(as_lines)],
    ) -> ToolResult:
        lines: list[str] = []
        values: list[ResultValue] = []
        named: list[NamedResult] = []
        failures: list[Failure] = []
        table = None  # the last one made
        # Lines count only if the whole call ends: an interrupted one reports no results.
        calculator = workspace.calculator.copy()
        for place, expression in enumerate(expressions):
            try:
                result = calculator.evaluate(expression)
            except CalcError as error:
                failures.append(Failure(str(error), error.pointer(), place))
                lines.append(f"error: {error}\n{error.pointer()}")
            else:
                lines.append(_line(result))
                values += values_of(result)
                named.append(
                    calculation(result.name, result.expression, result.variable, result.reads)
                )
                if made := table_of(result):
                    table = made
                    lines += _table_lines(made)
        workspace.calculator = calculator
        return ToolResult(
            "\n".join(lines),
            bool(failures),
            tuple(values),
            table,
            failures=tuple(failures),
            named=tuple(named),
        )

    calculate.__doc__ = tool_description()
    return Tool.from_function(calculate, workspace)


def result_of_line(result: Result) -> ToolResult:
    """One line's result, apart from any call."""
    return ToolResult(result.short_text, values=tuple(values_of(result)), table=table_of(result))


def _line(result: Result) -> str:
    names = f"{result.name} = {result.variable}" if result.variable else result.name
    sign = "" if result.short_text.startswith("≈") else "= "
    return f"{names} {sign}{result.short_text}" + (f"  ({result.note})" if result.note else "")


def table_of(result: Result) -> Table | None:
    if not result.table:
        return None
    rows = result.table.rows()
    shown = tuple(rows if len(rows) <= _WHOLE_ROWS else rows[:_FIRST_ROWS])
    return Table(result.name, tuple(result.table.columns), shown, len(rows), inputs=result.inputs)


def _table_lines(table: Table) -> list[str]:
    lines = [" | ".join(map(str, row)) for row in (table.columns, *table.rows)]
    if len(table.rows) < table.row_count:
        example = f"{table.name}.{table.columns[-1]}[{table.row_count}]"
        lines.append(f"The table is cut. Calculate with the other rows, as in {example}")
    return lines


def _cells(whole: ResultValue, result: Result) -> list[ResultValue]:
    """The table as a whole, then the cells that are shown."""
    table, shown = result.table, table_of(result)
    assert table and shown
    cells = [replace(whole, complete=len(shown.rows) == shown.row_count)]
    currency = unit_text(table.currency) if table.currency else None
    for column, texts in zip(shown.columns, zip(*shown.rows, strict=True), strict=True):
        kind = table.kind(column)
        like = replace(
            whole, column=column, kind=kind, unit=currency if kind is Kind.MONEY else None
        )
        cells += [
            replace(like, name=f"{result.name}.{column}[{row}]", text=text, number=text, row=row)
            for row, text in enumerate(texts, 1)
        ]
    return cells


def values_of(result: Result) -> list[ResultValue]:
    """A value for the whole result, then one for each part: items, cells or prime factors."""
    whole = ResultValue(
        result.name,
        result.short_text,
        exact=result.exact,
        unit=result.unit,
        expression=result.expression,
        variable=result.variable,
        literals=result.literals,
        inputs=result.inputs,
        cells=result.cells,
        note=result.note,
        kind=result.kind,
        calculated=True,
        in_cents=result.in_cents,
        percents=result.percents,
        reducer=result.reducer,
        variables=result.variables,
        result=result.name,
    )
    if result.table:
        return _cells(whole, result)
    parts = [
        replace(whole, text=text, number=number, exact=exact, unit=unit)
        for text, number, exact, unit in result.numbers
    ]
    if result.items is not None:
        items = (replace(v, name=f"{result.name}[{i}]", row=i) for i, v in enumerate(parts, 1))
        return [replace(whole, complete=len(parts) == result.items), *items]
    first = replace(parts[0], text=whole.text) if parts else whole
    return [first, *(replace(part, part=True) for part in parts[1:])]
