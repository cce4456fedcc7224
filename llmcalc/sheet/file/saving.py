"""Saves a chat's working as a sheet, once that sheet is seen to give the chat's own values."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from llmcalc.calc import CalcError, Calculator
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.files import write_text
from llmcalc.core.graph import Graph
from llmcalc.sheet.file.definitions import used_by
from llmcalc.sheet.file.reading import read_sheet
from llmcalc.sheet.file.syntax import LineError
from llmcalc.sheet.file.writing import portable, sheet_text
from llmcalc.sheet.periods.checking import with_checked_period
from llmcalc.sheet.sheet import Sheet, sheet_of_chat
from llmcalc.tools.workspace import Workspace


def save_sheet(path: Path, graph: Graph, workspace: Workspace) -> Sheet:
    """Write the file, and return the sheet with all that the user should be warned of."""
    calculator = workspace.calculator
    sheet = sheet_of_chat(graph, calculator)
    sheet = portable(replace(sheet, definitions=used_by(sheet, workspace)), path.parent)
    if not sheet.formulas:
        raise LlmcalcError("; ".join(["There is no working to save yet", *sheet.warnings]) + ".")
    try:
        read = read_sheet(sheet_text(sheet), path)
        differing = dict(_differences(sheet, read, calculator.copy()))
    except LineError as error:
        raise LlmcalcError(f"This working cannot be written as a sheet: {error}") from None
    steps = [
        replace(step, warnings=(*step.warnings, differing[step.name]))
        if step.name in differing
        else step
        for step in sheet.steps
    ]
    sheet = with_checked_period(replace(sheet, steps=tuple(steps)), workspace)
    write_text(path, sheet_text(sheet))
    own = (f"{formula.name}: {text}" for formula in sheet.formulas for text in formula.warnings)
    return replace(sheet, warnings=(*sheet.warnings, *own))


def _differences(sheet: Sheet, read: Sheet, calculator: Calculator) -> Iterator[tuple[str, str]]:
    """Calculate each line as it was read back, from the chat's own results of the others."""
    chats = {formula.name: formula for formula in sheet.formulas}
    for formula in read.steps:
        if formula.action != "calculate" or formula.parameters or formula.name not in chats:
            continue
        scope = {word: chats[word].result_name for word in formula.reads if word in chats}
        before = calculator.result(chats[formula.name].result_name).short_text
        try:
            now = calculator.evaluate_with(formula.line, scope).short_text
        except CalcError as error:
            now = f"an error ({error})"
        if now != before:
            yield formula.name, f"this gave {before} in the chat, and gives {now} in the sheet"
