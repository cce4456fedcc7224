"""The tools of one conversation."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from llmcalc.core.tool_roles import BUILT_IN, DEFINE, SET_INPUTS
from llmcalc.tools.builtin.calculate import calculate_tool
from llmcalc.tools.builtin.define import define_tool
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

_BUILTIN = (calculate_tool, query_tool, find_tables_tool, extract_tool, plot_tool, remember_tool)


def is_built_in(name: str) -> bool:
    return name in BUILT_IN


def builtin_tools(workspace: Workspace) -> list[Tool]:
    """All are offered from the start: the list may not change when a file is loaded later."""
    tools = [make(workspace) for make in _BUILTIN]
    if workspace.settings.web:
        tools.append(fetch_tool(workspace))
    return tools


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
        if builtin and name in BUILT_IN and name not in (SET_INPUTS.name, DEFINE.name):
            raise fault_in(tool.function, "a built-in tool has this name; rename yours")
        if name in tools:
            other = place_of(tools[name].function)
            raise fault_in(tool.function, f"the tool at {other} has this name too; rename one")
        tools[name] = tool
    if builtin:
        tools.setdefault(DEFINE.name, define_tool(workspace))
    return tools
