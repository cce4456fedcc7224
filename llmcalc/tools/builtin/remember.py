"""The `remember` tool: one more line in the memory file, if the user agrees."""

from llmcalc.config import memory
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.results import ResultValue
from llmcalc.core.transcript import Note, ToolResult
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace


def remember_tool(workspace: Workspace) -> Tool:
    def remember(fact: str) -> ToolResult:
        """Save one line for later chats. Only when the user asks you to remember something."""
        line = memory.as_line(fact)
        if line in memory.lines():
            return ToolResult("That is remembered already.")
        if workspace.confirm is None:
            raise LlmcalcError(
                "Not saved: nobody can confirm it here. The user can type /memory add in a chat."
            )
        if not workspace.confirm(f'Remember "{line}" as your own words in later chats?'):
            raise LlmcalcError("Not saved: the user declined.")
        memory.add(line)
        # Only this note makes the line's numbers the user's, so it follows the confirmation.
        workspace.pending_notes.append(
            Note("memory", f"The user confirmed: {line}", values=(ResultValue("memory", line),))
        )
        return ToolResult("Saved.")

    return Tool.from_function(remember, workspace)
