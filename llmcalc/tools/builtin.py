"""The tools of one conversation."""

from collections.abc import Callable, Iterable
from typing import Any

from llmcalc.errors import UsageError
from llmcalc.tools.calculate import calculate_tool
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace


def builtin_tools(workspace: Workspace) -> list[Tool]:
    """All are offered from the start: the list may not change when a file is loaded later."""
    from importlib import import_module

    tools = [calculate_tool(workspace)]
    for name in ["query", "extract", "plot", "remember"] + ["fetch"] * workspace.settings.web:
        try:
            module = import_module(f"llmcalc.tools.{name}")
        except ModuleNotFoundError:
            continue
        tools.append(getattr(module, f"{name}_tool")(workspace))
    return tools


def toolbox(
    workspace: Workspace, functions: Iterable[Callable[..., Any]], builtin: bool
) -> dict[str, Tool]:
    """The built-in tools, those in the user's files and the given functions, by name."""
    own = list(functions)
    if workspace.settings.tools:
        from llmcalc.tools.user_files import load_functions

        own += [function for path in workspace.settings.tools for function in load_functions(path)]
    tools = {tool.name: tool for tool in builtin_tools(workspace)} if builtin else {}
    for function in own:
        tool = Tool.from_function(function, workspace)
        if tool.spec.name in tools:
            raise UsageError(f"There are two tools named '{tool.name}'. Rename one.")
        tools[tool.name] = tool
    return tools
