"""Runs a sheet file in a workspace, with no model."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from llmcalc.checks import Working
from llmcalc.checks.signs import negative_amount
from llmcalc.core.answer import Answer, Figure
from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.graph import Graph
from llmcalc.core.results import NamedResult
from llmcalc.core.transcript import ToolResult
from llmcalc.sheet.assignments import Assignment
from llmcalc.sheet.edits import Edits, not_followed
from llmcalc.sheet.file.linking import linked, parse_error
from llmcalc.sheet.file.reading import read_sheet
from llmcalc.sheet.file.syntax import LineError
from llmcalc.sheet.hidden_numbers import hidden_numbers, not_followed_text
from llmcalc.sheet.picked_rows import wrong_rows
from llmcalc.sheet.runner import Runner, StepError, as_one_result
from llmcalc.sheet.sheet import Sheet
from llmcalc.sheet.typed_numbers import plain_number
from llmcalc.tools.workspace import Workspace

_MOST_BYTES = 10 * 2**20


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before the line number of an error."""
    try:
        yield
    except LineError as error:
        raise LlmcalcError(f"{path}, {error}") from None


def read_file(path: Path) -> Sheet:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise LlmcalcError(f"cannot read {path}: a sheet has at most 10 MB")
        sheet = read_sheet(data.decode(json.detect_encoding(data)), path)  # by any byte-order mark
    except OSError as error:
        raise LlmcalcError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise LlmcalcError(f"cannot read {path}: it is not UTF-8 text; save it as that") from None
    if not sheet.formulas:
        raise LlmcalcError(f"{path} has no input and no step.")
    return sheet


def with_assignments(sheet: Sheet, assignments: Sequence[Assignment]) -> tuple[Sheet, list[Doubt]]:
    """The sheet as if its lines had been edited. Each doubt names a step."""
    if not assignments:
        return sheet, []
    formulas = {formula.name: formula for formula in sheet.formulas}
    edits = Edits(formulas, {name: name for name in formulas}, assignments)
    lines = sorted((formulas | edits.edited).values(), key=lambda formula: formula.line_number)
    edited = replace(linked(sheet.sources, lines), definitions=sheet.definitions)
    read = {name for formula in edited.steps for name in formula.reads}
    unread = [f.name for f in edited.inputs if f.is_edited and f.name not in read]
    idle = [not_followed(f"No step reads {name}, so nothing follows it.", name) for name in unread]
    hidden = [
        not_followed(not_followed_text(found), found.formula.name)
        for name, new in edits.edited.items()
        if new.is_edited and plain_number(new.text) != plain_number(formulas[name].text)
        for found in hidden_numbers(sheet.formulas, formulas[name])
        if found.formula.name not in edits.edited
    ]
    return edited, [*edits.doubts, *idle, *hidden]


def computed(sheet: Sheet, workspace: Workspace, doubts: Sequence[Doubt] = ()) -> Sheet:
    """The sheet with each formula's result, and with all doubts in those results."""
    formulas = {formula.name: formula for formula in sheet.formulas}
    try:
        done = Runner(workspace).compute_all(sheet.formulas)
    except StepError as error:
        step = error.formula
        # The calculator knew only the names that the line reads, and could suggest no other.
        unread = step.action == "calculate" and parse_error(step, formulas, formulas.keys())
        where = f"--set {step.line}" if step.is_edited else step.name
        raise LineError(step.line_number, f"{where}: {unread or error}") from None
    warned = [not_followed(f"{f.name}: {text}.", f.name) for f in done for text in f.warnings]
    by_name = [replace(step, reads=formulas[step.name].reads) for step in done]
    moved = [Doubt("wrong_row", text, step.name, text) for step, text in wrong_rows(by_name)]
    found: dict[str | None, list[Doubt]] = {}
    for doubt in (*doubts, *warned, *moved, *_signs(done)):  # one about no step goes to the last
        found.setdefault(doubt.result or done[-1].name, []).append(doubt)
    for formula in by_name:
        more = [replace(doubt, result=formula.result_name) for doubt in found.get(formula.name, ())]
        formulas[formula.name] = replace(formula, doubts=(*formula.doubts, *more))
    return replace(
        sheet,
        inputs=tuple(formulas[formula.name] for formula in sheet.inputs),
        steps=tuple(formulas[formula.name] for formula in sheet.steps),
    )


def as_result(sheet: Sheet) -> ToolResult:
    """A computed sheet as one call's result, from which a graph can go on."""
    results = {formula.name: formula.result_name for formula in sheet.formulas}
    done = [replace(f, reads={word: results[word] for word in f.reads}) for f in sheet.formulas]
    return as_one_result([replace(formula, is_edited=False) for formula in done])


def _signs(done: Sequence[NamedResult]) -> Iterator[Doubt]:
    """The last step under each question is its answer, which may not be a negative amount."""
    for question, group in groupby(done, lambda formula: formula.question):
        *_, last = steps = list(group)
        if not (question and last.values):
            continue
        value, results = last.values[0], [as_one_result(steps)]
        figure = Figure(value.text, "traced", value.name, 0, 0, results=(last.result_name,))
        answer = Answer(value.text, "ok", figures=(figure,))
        for doubt in negative_amount(Working(question, results, answer, Graph())):
            text = f"{last.name} comes to {value.text}, but an amount cannot be negative."
            yield replace(doubt, text=text, result=last.name)
