"""Turns what a user's function returned into named results."""

import json
from decimal import Decimal
from fractions import Fraction
from typing import Any

from llmcalc.tools.workspace import Workspace
from llmcalc.transcript import ToolResult, Value


def result_of(
    returned: Any, tool: str, arguments: dict[str, Any], workspace: Workspace
) -> ToolResult:
    call = f"{tool}({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"
    if isinstance(returned, int | float | Decimal | Fraction) and not isinstance(returned, bool):
        name, text = workspace.calculator.bind(returned), str(returned)
        return ToolResult(f"{name} = {text}", values=(Value(name, text, text, expression=call),))
    text = returned if isinstance(returned, str) else json.dumps(returned, default=str)
    return ToolResult(text, values=(Value(tool, text, expression=call),))
