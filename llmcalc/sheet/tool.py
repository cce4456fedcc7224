"""The `set_inputs` tool, which `/set` calls too."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field

from llmcalc.core.transcript import ToolResult
from llmcalc.tools.builtin.calculate import as_lines
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

if TYPE_CHECKING:
    from llmcalc.core.graph import Graph


def set_inputs_tool(workspace: Workspace) -> Tool:
    def set_inputs(
        assignments: Annotated[list[str], Field(min_length=1), BeforeValidator(as_lines)],
    ) -> ToolResult:
        """Give earlier variables new values, as in "apr = 5%". Every calculation, query and chart
        that depends on them is done again, and you get old and new values. A list for one or two
        of them, "apr = [4%, 5%]", gives a what-if table and changes nothing."""
        assert workspace.graph
        return apply_assignments(assignments, workspace.graph(), workspace)

    return Tool.from_function(set_inputs, workspace)


def apply_assignments(texts: Sequence[str], graph: "Graph", workspace: Workspace) -> ToolResult:
    """Set the inputs, or make a what-if table if one of them is given a list."""
    from llmcalc.sheet.assignments import read_assignments, split_lists
    from llmcalc.sheet.changes import LiveSteps, set_inputs

    working = LiveSteps(graph, workspace)
    choices, fixed = split_lists(read_assignments(texts), working.named, workspace.calculator)
    if not choices:
        return set_inputs(working.plan(fixed), graph, workspace)
    from llmcalc.sheet.what_if import what_if

    return what_if(working, choices, fixed, workspace)
