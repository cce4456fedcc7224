"""Runs a saved chat's calculations, queries and extractions again, with no model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from llmcalc.core.database_urls import is_database_url
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.records import Record, not_undone
from llmcalc.core.transcript import LoadedFile, Note, ResultValue, ToolResult, User
from llmcalc.events import Notice
from llmcalc.sheet.formula import Formula
from llmcalc.sheet.graph import Graph
from llmcalc.sheet.replacing import replacements
from llmcalc.sheet.runner import Runner
from llmcalc.sheet.saved_results import bind_saved
from llmcalc.tools.workspace import Workspace


@dataclass(frozen=True)
class Comparison:
    """One result, then and now. `new` is None where its tool is never run twice."""

    question: str
    tool: str
    name: str
    expression: str
    old: ToolResult
    new: ToolResult | None
    warnings: tuple[str, ...] = ()

    @property
    def changed(self) -> bool | None:
        """None where that is unknown: it failed, was not run, or has rows that were not saved."""
        if self.new is None or self.new.is_error:
            return None
        if _as_dict(self.old) != _as_dict(self.new):
            return True
        table = self.old.table
        return None if table and len(table.rows) < table.row_count else False

    def to_dict(self) -> dict[str, Any]:
        failed = self.new is not None and self.new.is_error
        return {
            "question": self.question,
            "tool": self.tool,
            "name": self.name,
            "expression": self.expression,
            "old": _as_dict(self.old),
            "new": None if self.new is None or failed else _as_dict(self.new),
            "changed": self.changed,
            "warnings": list(self.warnings),
        } | ({"error": self.new.text} if self.new and failed else {})


def replay(
    records: Sequence[Record], workspace: Workspace, new_files: Sequence[str] = ()
) -> Iterator[Comparison]:
    saved = {r.file.source: r.file for r in records if isinstance(r, Note) and r.file}
    new = replacements([file.name for file in saved.values()], new_files, "chat")
    for place, file in enumerate(saved.values()):
        _load(file, new.get(place), workspace)
    graph, run, question = Graph(finds_retyped=True), _Run(workspace), ""
    for record in not_undone(records):
        question = record.text if isinstance(record, User) else question
        for formula in graph.take(record):
            if formula.action != "plot" and (formula.result_name or formula.action == "extract"):
                yield run.compare(formula, question)


def _load(file: LoadedFile, replacement: str | None, workspace: Workspace) -> None:
    settings = workspace.settings
    reading = {k: v for k, v in file.options.items() if settings.origin(k) != "option"}
    try:
        is_download = "://" in file.source and not is_database_url(file.source)
        if replacement is None and (file.source == "-" or is_download):
            raise LlmcalcError(f"{file.name} came from {file.source}, which is not read again")
        loaded = workspace.database.load(
            replacement or file.source, name=file.name, reading=reading
        )
    except LlmcalcError as error:
        if replacement:
            raise
        workspace.emit(Notice(f"{error}. Give a file in its place: -f {file.name}=FILE"))
        return
    for note in loaded.notes:
        workspace.emit(Notice(note))


class _Run:
    def __init__(self, workspace: Workspace) -> None:
        self._runner = Runner(workspace)
        self._stale: dict[str, tuple[str, ...]] = {}  # the out-of-date results that each rests on
        self._moved: set[str] = set()  # results that are not known to be as they were

    def compare(self, formula: Formula, question: str) -> Comparison:
        old = formula.result
        assert old
        if formula.action == "extract":
            old, made = map(_first_line, (old, self._runner.compute(formula)))
            return Comparison(question, formula.tool, "", formula.text, old, made)
        text = old.values[0].expression if old.values else formula.arguments or formula.text
        warnings, new = self._warnings(formula), self._again(formula)
        comparison = Comparison(question, formula.tool, formula.name, text, old, new, warnings)
        if new and comparison.changed is not False:
            self._moved.add(formula.name)
        return comparison

    def _again(self, formula: Formula) -> ToolResult | None:
        calculator = self._runner.workspace.calculator
        calculator.next_number = int(formula.name[1:])
        if formula.action == "kept":
            bind_saved(calculator, formula)
            return None
        result = self._runner.compute(formula)
        if result.is_error:  # text, which the steps that read it refuse
            failed = ToolResult("", values=(ResultValue(formula.name, "a failed step"),))
            bind_saved(calculator, replace(formula, result=failed))
        return result

    def _warnings(self, formula: Formula) -> tuple[str, ...]:
        """Why a result may still hold an old number."""
        own = [
            f"{copied.typed} was retyped from {copied.source}, so it keeps its old value"
            for copied in formula.retyped
        ]
        inputs = dict.fromkeys(used for value in formula.values for used in value.inputs)
        if formula.action == "kept":
            moved = (used for used in inputs if used in self._moved)
            own += [f"{formula.tool} is not run again, so it still has the old {u}" for u in moved]
        inherited = tuple(dict.fromkeys(s for used in inputs for s in self._stale.get(used, ())))
        self._stale[formula.name] = (*inherited, formula.name) if own else inherited
        return (*own, *(f"it rests on {stale}, which holds an old number" for stale in inherited))


def _first_line(result: ToolResult) -> ToolResult:
    return ToolResult(result.text.partition("\n")[0], result.is_error)


def _as_dict(result: ToolResult) -> dict[str, Any]:
    if table := result.table:
        return {"columns": table.columns, "rows": table.rows, "row_count": table.row_count}
    return {"text": result.text, "value": result.values[0].number if result.values else None}
