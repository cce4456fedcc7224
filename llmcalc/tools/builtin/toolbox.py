"""The tools of one conversation."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from llmcalc.tools.builtin.calculate import calculate_tool
from llmcalc.tools.builtin.extract import extract_tool
from llmcalc.tools.builtin.fetch import fetch_tool
from llmcalc.tools.builtin.plot import plot_tool
from llmcalc.tools.builtin.query import query_tool
from llmcalc.tools.builtin.remember import remember_tool
from llmcalc.tools.builtin.server_tables import find_tables_tool
from llmcalc.tools.signature import fault_in, place_of
from llmcalc.tools.tool import Tool
from llmcalc.tools.user_files import load_functions
from llmcalc.tools.workspace import Workspace

_BUILTIN = {
    "calculate": calculate_tool,
    "query": query_tool,
    "find_tables": find_tables_tool,
    "extract": extract_tool,
    "plot": plot_tool,
    "remember": remember_tool,
    "fetch": fetch_tool,
}
# These change only the calculator.
REPEATABLE = ("calculate", "query", "find_tables", "plot", "set_inputs")


def is_built_in(name: str) -> bool:
    return name in _BUILTIN or name == "set_inputs"  # which the conversation adds


def builtin_tools(workspace: Workspace) -> list[Tool]:
    """All are offered from the start: the list may not change when a file is loaded later."""
    web = workspace.settings.web
    return [make(workspace) for name, make in _BUILTIN.items() if web or name != "fetch"]


def toolbox(
    workspace: Workspace, functions: Iterable[Callable[..., Any]], builtin: bool
) -> dict[str, Tool]:
    """The built-in tools, the given functions and those in the user's files, by name."""
    own = [Tool.from_function(function, workspace, timed=True) for function in functions]
    for file in dict.fromkeys(Path(p).expanduser().resolve() for p in workspace.settings.tools):
        own += [
            Tool.from_function(found, workspace, quiet=True, timed=True)
            for found in load_functions(file)
        ]

    tools = {tool.name: tool for tool in builtin_tools(workspace)} if builtin else {}
    for tool in own:
        name = tool.spec.name  # a faulty signature fails now, not in the middle of a question
        if builtin and name in _BUILTIN:
            raise fault_in(tool.function, "a built-in tool has this name; rename yours")
        if name in tools:
            other = place_of(tools[name].function)
            raise fault_in(tool.function, f"the tool at {other} has this name too; rename one")
        tools[name] = tool
    return tools
