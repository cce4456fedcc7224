"""The calculator and the tables, served to an MCP host over standard input and output."""

import json
from collections.abc import Sequence
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from llmcalc import __version__
from llmcalc.audit.checker import check
from llmcalc.audit.output.text import text_of
from llmcalc.checks import reviewed
from llmcalc.config.settings import Settings
from llmcalc.core.graph import Graph
from llmcalc.core.text import printable, well_formed
from llmcalc.core.transcript import ToolResult
from llmcalc.events import Emit, Notice
from llmcalc.tools.builtin.calculate import calculate_tool
from llmcalc.tools.builtin.define import definitions_note
from llmcalc.tools.builtin.extract import extract_tool
from llmcalc.tools.builtin.query import query_tool
from llmcalc.tools.builtin.server_tables import find_tables_tool
from llmcalc.tools.builtin.table_notes import table_note
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

_INSTRUCTIONS = (
    "Use these tools for all arithmetic, however easy. Results are named r1, r2 and so on: "
    "build on them by name, and copy their digits exactly into your answer."
)
_MOST_UNCHECKED = 50


def serve(settings: Settings, files: Sequence[str], emit: Emit) -> None:
    """Load the files, then answer the host until it closes standard input."""
    workspace = Workspace(settings, emit=emit)
    try:
        anyio.run(_run, build_server(workspace, files))
    finally:
        workspace.close()


def build_server(workspace: Workspace, files: Sequence[str]) -> Server[Any]:
    tools = {tool.name: tool for tool in _tools(workspace, files)}
    one_at_a_time = anyio.CapacityLimiter(1)  # hosts call in parallel, and calls share their names
    graph = Graph()

    def run(tool: Tool, arguments: str) -> ToolResult:
        result = tool.run(arguments)
        graph.add(result, tool.name)
        return reviewed(result, graph)

    async def list_tools(context: Any, request: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listing(tool) for tool in tools.values()])

    async def call_tool(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in tools:
            message = f"There is no tool '{call.name}'. The tools: {', '.join(tools)}."
            raise MCPError(types.INVALID_PARAMS, printable(message))
        tool, arguments = tools[call.name], json.dumps(call.arguments or {})
        result = await anyio.to_thread.run_sync(run, tool, arguments, limiter=one_at_a_time)
        fields = _fields(result, workspace.settings.share_samples)
        texts = filter(None, (fields["text"], fields.get("reading")))
        return types.CallToolResult(
            content=[types.TextContent(text=text) for text in texts],
            structured_content=fields if len(fields) > 1 else None,
            is_error=result.is_error,
        )

    return Server(
        "llmcalc",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _fields(result: ToolResult, quoting: bool) -> dict[str, Any]:
    """It repeats the text, since some hosts give their model nothing but structured content."""
    fields: dict[str, Any] = {"text": well_formed(result.text)}
    if result.table and quoting:
        fields["reading"] = result.table.reading
    if doubts := result.doubts:
        fields["doubts"] = [d.to_dict() | ({} if quoting else {"text": d.advice}) for d in doubts]
    return fields


def _tools(workspace: Workspace, files: Sequence[str]) -> list[Tool]:
    if not files:
        return [calculate_tool(workspace), Tool.from_function(check_report, workspace)]
    descriptions = []
    for file in files:
        loaded = workspace.database.load(file)
        for note in loaded.notes:
            workspace.emit(Notice(note))
        descriptions.append(table_note(workspace, loaded).text)

    def tables() -> ToolResult:
        """Describe the loaded files' tables and columns. Call this before `query` or `extract`."""
        return ToolResult("\n\n".join([*descriptions, definitions_note(workspace).text]).strip())

    has_server = any(table.storage == "server" for table in workspace.tables)
    return [
        calculate_tool(workspace),
        Tool.from_function(tables, workspace),
        query_tool(workspace),
        extract_tool(workspace),
        *([find_tables_tool(workspace)] if has_server else []),
        Tool.from_function(check_report, workspace),
    ]


def check_report(text: str) -> ToolResult:
    """Check a draft's figures against each other: totals, changes, shares, prose against tables.

    Call it on any text with figures before you send it. An unchecked figure may still be wrong.

    Args:
        text: The whole draft, as Markdown, plain text or HTML.
    """
    return ToolResult(text_of(check(text=text), unchecked=_MOST_UNCHECKED))


def _listing(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.spec.description,
        input_schema=tool.spec.parameters,
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )


async def _run(server: Server[Any]) -> None:
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
