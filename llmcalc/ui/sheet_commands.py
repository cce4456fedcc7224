"""The commands for variables and sheets. None of them asks the model anything."""

import shlex
from pathlib import Path

from llmcalc.chat.conversation import Conversation
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.text import counted
from llmcalc.core.transcript import ToolResult
from llmcalc.ui.display import Display
from llmcalc.ui.output import Printout, check_replaceable, typed_path

_SUFFIX = ".calc"


def list_variables(chat: Conversation, display: Display, _: str) -> Printout:
    variables = chat.workspace.calculator.variables()
    if not variables:
        return Printout("No variables yet. Try: rate = 85", fields={"variables": {}})
    graph = chat.graph
    old = graph.stale()
    stale = [name for name in variables if graph.scope.get(name) in old]
    note = f"Stale, as an input or a file has changed since: {', '.join(stale)}" if stale else ""
    rows = list(variables.items())
    return Printout("", ("name", "value"), rows, note, {"variables": variables, "stale": stale})


def set_inputs(chat: Conversation, display: Display, assignments: str) -> Printout:
    from llmcalc.chat import sheets
    from llmcalc.ui import sheet_report

    with display.busy("computing"):
        result = sheets.set_inputs(chat, assignments)
    if table := result.table:
        if not display.as_json:
            sheet_report.print_what_if(*result.by_name())
        note = f"{table.name} · {counted(table.row_count, 'case')} · no input was changed"
        return _output(result, note, name=table.name, **sheet_report.table_fields(table))
    return _changes(result, display)


def reach_goal(chat: Conversation, display: Display, goal: str) -> Printout:
    from llmcalc.chat import sheets

    with display.busy("seeking"):
        reached, result = sheets.reach_goal(chat, goal)
    if not display.as_json:
        display.text(reached.text)
    return _changes(result, display, text=reached.text, goal=reached.to_dict())


def _changes(result: ToolResult, display: Display, **fields: object) -> Printout:
    from llmcalc.ui import sheet_report

    following = sum(step.is_rerun for step in result.by_name())
    note = f"{counted(following, 'step')} computed again · /undo takes this back"
    if display.as_json:
        changes = [sheet_report.change_fields(step) for step in result.by_name() if step.name]
        return _output(result, note, changes=changes, **fields)
    sheet_report.print_changes(result)
    return _output(result, note)


def save(chat: Conversation, display: Display, file: str) -> Printout:
    from llmcalc.sheet.file.saving import save_sheet
    from llmcalc.sheet.periods.setting import PERIOD_INPUTS

    path = _sheet_path(file)
    if path.suffix.lower() != _SUFFIX:
        raise LlmcalcError(f"A sheet's name ends in {_SUFFIX}. /export writes other kinds of file.")
    check_replaceable(path, chat.workspace.confirm)
    sheet = save_sheet(path, chat.graph, chat.workspace)
    if not display.as_json:
        for warning in sheet.warnings:
            display.screen.note(f"⚠ {warning}", "warning")
    size = f"{counted(len(sheet.inputs), 'input')} and {counted(len(sheet.steps), 'step')}"
    fields = {"path": str(path), "warnings": sheet.warnings}
    periods = [given for given in sheet.inputs if given.name in PERIOD_INPUTS]
    settings = "".join(f" --set {given.name}={given.text}".replace('"', "") for given in periods)
    command = f"llmcalc run {shlex.quote(str(path))}{settings}"
    return Printout(note=f"Wrote {size} to {path}. To run it: {command}", fields=fields)


def open_sheet(chat: Conversation, display: Display, file: str) -> Printout:
    from llmcalc.chat import sheets
    from llmcalc.ui import sheet_report

    path = typed_path(file) if typed_path(file).is_file() else _sheet_path(file)
    with display.busy("opening"):
        sheet, result = sheets.open_sheet(chat, path)
    note = f"Opened {path}. /set changes an input."
    if display.as_json:
        return _output(result, note, **sheet_report.sheet_fields(sheet))
    sheet_report.print_sheet(sheet)
    return _output(result, note)


def _sheet_path(file: str) -> Path:
    path = typed_path(file)
    return path.with_name(path.name + _SUFFIX) if path.name and not path.suffix else path


def _output(result: ToolResult, note: str, **fields: object) -> Printout:
    doubts = list({doubt.text: doubt for doubt in reversed(result.doubts)}.values())[::-1]
    return Printout(
        note=note, fields=fields | {"doubts": [d.to_dict() for d in doubts]}, doubts=doubts
    )
