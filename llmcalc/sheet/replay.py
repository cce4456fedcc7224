"""Runs a saved chat's calculations, queries and extractions again, with no model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from llmcalc.calc import CalcError
from llmcalc.core.errors import LlmcalcError, UsageError
from llmcalc.core.records import Record, not_undone
from llmcalc.core.transcript import (
    Entry,
    LoadedFile,
    Note,
    ResultValue,
    Step,
    ToolCall,
    ToolResult,
    User,
)
from llmcalc.events import Notice
from llmcalc.sheet.saved_results import bind_saved, named_results
from llmcalc.tools.builtin.calculate import values_of
from llmcalc.tools.builtin.toolbox import builtin_tools
from llmcalc.tools.workspace import Workspace
from llmcalc.tracing import Tracer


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
    replacements = _pair(list(saved.values()), new_files)
    for file in saved.values():
        _load(file, replacements.get(file.source), workspace)
    run = _Run(workspace)
    for record in not_undone(records):
        if isinstance(record, Entry):
            yield from run.take(record)


def _pair(saved: list[LoadedFile], new_files: Sequence[str]) -> dict[str, str]:
    """Which new file stands in for which old one: as in OLD=NEW, by name, or the only one left."""
    pairs: dict[str, str] = {}
    unnamed = []
    for given in new_files:
        name, _, path = given.partition("=")
        if not any(name == file.name for file in saved) or not path:
            name, path = PurePath(given).name.partition(".")[0], given
        if old := next((f for f in saved if f.name == name and f.source not in pairs), None):
            pairs[old.source] = path
        else:
            unnamed.append(given)
    left = [file for file in saved if file.source not in pairs]
    if unnamed and not left:
        raise UsageError(f"This chat has no file for {unnamed[0]} to replace.")
    if len(unnamed) > 1 or (unnamed and len(left) > 1):
        names = ", ".join(file.name for file in left)
        raise UsageError(
            f"Say which file {unnamed[0]} replaces ({names}): -f {left[0].name}={unnamed[0]}"
        )
    return pairs | {file.source: path for file, path in zip(left, unnamed, strict=False)}


def _load(file: LoadedFile, replacement: str | None, workspace: Workspace) -> None:
    settings = workspace.settings
    reading = {k: v for k, v in file.options.items() if settings.origin(k) != "option"}
    try:
        if replacement is None and (file.source == "-" or "://" in file.source):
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
        self._workspace = workspace
        self._tools = {tool.name: tool for tool in builtin_tools(workspace)}
        self._tracer = Tracer()
        self._questions: list[str] = []
        self._cells: dict[str, str] = {}  # text in an earlier query's result, and that cell's name
        self._stale: dict[str, tuple[str, ...]] = {}  # the out-of-date results that each rests on
        self._moved: set[str] = set()  # results that are not known to be as they were

    def take(self, entry: Entry) -> Iterator[Comparison]:
        if isinstance(entry, User):
            self._questions.append(entry.text)
        if not isinstance(entry, Step):
            self._tracer.observe(entry)
            return
        for call, result in entry.exchanges:
            yield from self._call(call, result)

    def _call(self, call: ToolCall, result: ToolResult) -> Iterator[Comparison]:
        question = self._questions[-1] if self._questions else ""
        if call.name == "extract" and not result.is_error:
            old, new = map(_first_line, (result, self._tools["extract"].run(call.arguments)))
            yield Comparison(question, call.name, "", call.arguments, old, new)
        results = list(named_results(result))
        if not results:
            self._tracer.review(result)
        for name, values in results:
            old = result if result.table else replace(_scalar(values), by_user=result.by_user)
            expression = values[0].expression if values else call.arguments
            warnings = self._warnings(call, name, old)
            self._tracer.review(old)
            again = self._again(call, name, values)
            comparison = Comparison(question, call.name, name, expression, old, again, warnings)
            if again and comparison.changed is not False:
                self._moved.add(name)
            yield comparison

    def _again(self, call: ToolCall, name: str, saved: list[ResultValue]) -> ToolResult | None:
        calculator = self._workspace.calculator
        calculator.next_number = int(name[1:])
        if call.name == "query":
            result = self._tools["query"].run(call.arguments)
        elif call.name == "calculate":
            try:
                result = _scalar(values_of(calculator.evaluate(saved[0].expression)))
            except CalcError as error:
                result = ToolResult(str(error), is_error=True)
        else:
            bind_saved(calculator, name, saved)
            return None
        if result.is_error:  # or later lines would quietly use an older `ans` or variable
            variable = saved[0].variable if saved else None
            bind_saved(calculator, name, [ResultValue(name, "a failed step", variable=variable)])
        return result

    def _warnings(self, call: ToolCall, name: str, old: ToolResult) -> tuple[str, ...]:
        """Why a result may still hold an old number."""
        own = [
            f"{typed} was retyped from {cell}, so it keeps its old value"
            for typed, cell in self._retyped(old).items()
        ]
        inputs = dict.fromkeys(used for value in old.values for used in value.inputs)
        if call.name not in ("calculate", "query"):
            moved = (used for used in inputs if used in self._moved)
            own += [
                f"{call.name} is not run again, so it still has the old {used}" for used in moved
            ]
        inherited = tuple(dict.fromkeys(s for used in inputs for s in self._stale.get(used, ())))
        self._stale[name] = (*inherited, name) if own else inherited
        return (*own, *(f"it rests on {stale}, which holds an old number" for stale in inherited))

    def _retyped(self, result: ToolResult) -> dict[str, str]:
        retyped: dict[str, str] = {}
        for value in () if result.by_user else result.values:
            retyped |= self._tracer.retyped(value)
        if result.table and not result.by_user:
            asked = "\n".join(self._questions).lower()
            for text in result.table.texts:
                if text in self._cells and text.lower() not in asked:
                    retyped[f"'{text}'"] = self._cells[text]
        self._cells |= {value.text: value.name for value in result.values if value.number is None}
        return retyped


def _scalar(values: list[ResultValue]) -> ToolResult:
    whole = values[0].is_result
    shown = values[0].text if whole else ", ".join(value.text for value in values)
    return ToolResult(shown, values=tuple(values))


def _first_line(result: ToolResult) -> ToolResult:
    return ToolResult(result.text.partition("\n")[0], result.is_error)


def _as_dict(result: ToolResult) -> dict[str, Any]:
    if table := result.table:
        return {"columns": table.columns, "rows": table.rows, "row_count": table.row_count}
    return {"text": result.text, "value": result.values[0].number if result.values else None}
