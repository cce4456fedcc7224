"""What `/set`, `/goal` and `/open` do to a conversation. Each is a turn that can be undone."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from llmcalc.chat.conversation import Conversation
from llmcalc.core.tool_roles import SET_INPUTS
from llmcalc.core.transcript import ToolResult
from llmcalc.sheet.sheet import Sheet
from llmcalc.sheet.tool import apply_assignments
from llmcalc.tools.tool import with_advice

if TYPE_CHECKING:
    from llmcalc.sheet.goal import Reached


def set_inputs(chat: Conversation, assignments: str) -> ToolResult:
    def work() -> ToolResult:
        return with_advice(apply_assignments([assignments], chat.graph, chat.workspace))

    return chat.run_command(
        f"Set {assignments}", SET_INPUTS.name, {"assignments": [assignments]}, work
    )


def reach_goal(chat: Conversation, goal: str) -> tuple["Reached", ToolResult]:
    """Find the input's value, and set it."""
    from llmcalc.sheet.changes import LiveSteps
    from llmcalc.sheet.goal import reach

    reached = reach(goal, LiveSteps(chat.graph, chat.workspace), chat.workspace)
    setting = str(reached.setting)

    def work() -> ToolResult:
        result = apply_assignments([setting], chat.graph, chat.workspace)
        return with_advice(replace(result, doubts=(*result.doubts, *reached.doubts)))

    said = f"Set {setting}, so that {reached.goal}"
    return reached, chat.run_command(said, SET_INPUTS.name, {"assignments": [setting]}, work)


def open_sheet(chat: Conversation, path: Path) -> tuple[Sheet, ToolResult]:
    """Load the sheet's sources and compute its steps, whose names become the chat's variables."""
    from llmcalc.sheet.file import definitions, running, sources
    from llmcalc.sheet.periods.wording import with_periods_named
    from llmcalc.tools.builtin.table_notes import table_note

    workspace, sheet = chat.workspace, Sheet()

    def work() -> ToolResult:
        nonlocal sheet
        sheet = running.read_file(path)
        allowed = sources.permitted(sheet.sources, path.parent, workspace)
        for source in allowed:
            others = [file for file in chat.graph.files.values() if file.source != source.location]
            taken = {name for file in others for name in (file.name, *file.tables)}
            chat.note(table_note(workspace, sources.load(source, workspace, taken)))
        definitions.carry(sheet, path.parent, workspace)
        sheet = running.computed(sheet, workspace, [*sources.missed_files(allowed)])
        return with_advice(running.as_result(sheet))

    with running.naming(path):
        result = chat.run_command(f"Open {path.name}", "open_sheet", {"file": path.name}, work)
    return with_periods_named(sheet), result
