"""The `calculate` tool: a batch of lines for the calculator."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from llmcalc.calc import CalcError, Result, tool_description
from llmcalc.core.transcript import ResultValue, ToolResult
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
        failed = False
        # Lines count only if the whole call ends: an interrupted one reports no results.
        calculator = workspace.calculator.copy()
        for expression in expressions:
            try:
                result = calculator.evaluate(expression)
            except CalcError as error:
                failed = True
                lines.append(f"error: {error}\n{error.pointer()}")
            else:
                lines.append(_line(result))
                values += values_of(result)
        workspace.calculator = calculator
        return ToolResult("\n".join(lines), is_error=failed, values=tuple(values))

    calculate.__doc__ = tool_description()
    return Tool.from_function(calculate, workspace)


def _line(result: Result) -> str:
    names = f"{result.name} = {result.variable}" if result.variable else result.name
    sign = "" if result.short_text.startswith("≈") else "= "
    return f"{names} {sign}{result.short_text}" + (f"  ({result.note})" if result.note else "")


def values_of(result: Result) -> list[ResultValue]:
    """A value for the whole result, then one for each part: a list's items, or prime factors."""

    def value(name: str, text: str, number: str | None, exact: bool) -> ResultValue:
        return ResultValue(
            name,
            text,
            number,
            exact,
            result.unit,
            result.expression,
            result.variable,
            result.literals,
            result.inputs,
            note=result.note,
        )

    if not result.short_text.startswith("["):
        return [
            value(result.name, text if place else result.short_text, number, exact)
            for place, (text, number, exact) in enumerate(result.numbers)
        ] or [value(result.name, result.short_text, None, result.exact)]
    parts = [value(f"{result.name}[{i}]", *part) for i, part in enumerate(result.numbers, 1)]
    return [value(result.name, result.short_text, None, result.exact), *parts]
