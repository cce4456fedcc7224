"""The `calculate` tool: a batch of lines for the calculator."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from llmcalc.calc import CalcError, Result, tool_description
from llmcalc.core.transcript import Failure, ResultValue, ToolResult
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace


def _as_lines(given: Any) -> Any:
    """Models also send one string for the list, or several lines in one string."""
    items = [given] if isinstance(given, str) and not given.lstrip().startswith('["') else given
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return [line for item in items for line in item.splitlines() if line.strip()]
    return items


def calculate_tool(workspace: Workspace) -> Tool:
    def calculate(
        expressions: Annotated[list[str], Field(min_length=1), BeforeValidator(_as_lines)],
    ) -> ToolResult:
        lines: list[str] = []
        values: list[ResultValue] = []
        failures: list[Failure] = []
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
        workspace.calculator = calculator
        return ToolResult("\n".join(lines), bool(failures), tuple(values), failures=tuple(failures))

    calculate.__doc__ = tool_description()
    return Tool.from_function(calculate, workspace)


def _line(result: Result) -> str:
    names = f"{result.name} = {result.variable}" if result.variable else result.name
    sign = "" if result.short_text.startswith("≈") else "= "
    return f"{names} {sign}{result.short_text}" + (f"  ({result.note})" if result.note else "")


def values_of(result: Result) -> list[ResultValue]:
    """A value for the whole result, then one for each part: a list's items, or prime factors."""
    whole = ResultValue(
        result.name,
        result.short_text,
        exact=result.exact,
        unit=result.unit,
        expression=result.expression,
        variable=result.variable,
        literals=result.literals,
        inputs=result.inputs,
        note=result.note,
        kind=result.kind,
        percents=result.percents,
        reducer=result.reducer,
        variables=result.variables,
        result=result.name,
    )
    parts = [
        replace(whole, text=text, number=number, exact=exact, unit=unit)
        for text, number, exact, unit in result.numbers
    ]
    if result.items is not None:
        items = (replace(v, name=f"{result.name}[{i}]", row=i) for i, v in enumerate(parts, 1))
        return [replace(whole, complete=len(parts) == result.items), *items]
    first = replace(parts[0], text=whole.text) if parts else whole
    return [first, *(replace(part, part=True) for part in parts[1:])]
