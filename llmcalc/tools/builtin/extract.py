"""The `extract` tool: a table from part of a JSON document."""

import json

from llmcalc.core.results import NamedResult
from llmcalc.core.transcript import ToolResult
from llmcalc.events import Notice
from llmcalc.tools.builtin.table_notes import describe_table
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace


def extract_tool(workspace: Workspace) -> Tool:
    def extract(source: str, jmespath: str, table: str) -> ToolResult:
        """Make a new table from part of a loaded JSON file, named by source. The JMESPath only
        selects, as in orders[].items[] or data[].{name: name, price: cost.net}; filter and add
        up afterwards with query."""
        made = workspace.database.extract(source, jmespath, table)
        for note in made.notes:
            workspace.emit(Notice(f"{made.name}: {note}"))
        text, values = describe_table(workspace, made)
        given = {"source": source, "jmespath": jmespath, "table": table}
        named = NamedResult(
            "",
            "extract",
            json.dumps(given, ensure_ascii=False),
            document=workspace.database.find(source).source,
            extracted=made.name,
        )
        return ToolResult(text, values=tuple(values), named=(named,))

    return Tool.from_function(extract, workspace)
