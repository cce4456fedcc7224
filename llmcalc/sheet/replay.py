"""Runs a saved chat's calculations, queries and extractions again, with no model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from llmcalc.core.database_urls import is_database_url
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.records import Record, not_undone
from llmcalc.core.results import NamedResult, ResultValue
from llmcalc.core.transcript import LoadedFile, Note, User
from llmcalc.events import Notice
from llmcalc.sheet.new_files import replacements
from llmcalc.sheet.picked_rows import with_labels
from llmcalc.sheet.runner import Runner, StepError
from llmcalc.sheet.saved_results import bind_saved
from llmcalc.tools.workspace import Workspace
from llmcalc.tracing import Tracer


@dataclass(frozen=True)
class Replayed:
    """One result, then and now. `new` is None if it failed, or its tool is never run twice."""

    question: str
    old: NamedResult
    new: NamedResult | None
    error: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def expression(self) -> str:
        return self.old.values[0].expression if self.old.action == "calculate" else self.old.text

    @property
    def changed(self) -> bool | None:
        """None where that is unknown: it failed, was not run, or has rows that were not saved."""
        if self.new is None:
            return None
        if _as_dict(self.old) != _as_dict(self.new):
            return True
        table = self.old.table
        return None if table and len(table.rows) < table.row_count else False

    def to_dict(self) -> dict[str, Any]:
        fields = {
            "question": self.question,
            "tool": self.old.tool,
            "name": self.old.result_name,
            "expression": self.expression,
            "old": _as_dict(self.old),
            "new": _as_dict(self.new) if self.new else None,
            "changed": self.changed,
            "warnings": list(self.warnings),
        }
        return fields | {"error": self.error} if self.error else fields


def replay(
    records: Sequence[Record], workspace: Workspace, new_files: Sequence[str] = ()
) -> Iterator[Replayed]:
    saved = {r.file.source: r.file for r in records if isinstance(r, Note) and r.file}
    new = replacements([file.name for file in saved.values()], new_files, "chat")
    for place, file in enumerate(saved.values()):
        _load(file, new.get(place), workspace)
    tracer, run, question = Tracer(), _Rerun(workspace), ""
    for record in not_undone(records):
        known = len(tracer.graph.results)
        tracer.observe(record)
        if isinstance(record, User):
            question = record.text
        for formula in islice(tracer.graph.results.values(), known, None):
            if formula.action != "plot":
                yield run.compare(with_labels(formula, tracer.graph.results), question)


def _load(file: LoadedFile, replacement: str | None, workspace: Workspace) -> None:
    settings = workspace.settings
    reading = {k: v for k, v in file.options.items() if settings.origin(k) != "option"}
    try:
        is_download = "://" in file.source and not is_database_url(file.source)
        if replacement is None and (file.source == "-" or is_download):
            raise LlmcalcError(f"{file.name} came from {file.source}, which is not read again")
        loaded = workspace.database.load(
            replacement or file.source, name=file.name, reading=reading, usual=file.settled
        )
    except LlmcalcError as error:
        if replacement:
            raise
        workspace.emit(Notice(f"{error}. Give a file in its place: -f {file.name}=FILE"))
        return
    for note in loaded.notes:
        workspace.emit(Notice(note))


class _Rerun:
    def __init__(self, workspace: Workspace) -> None:
        self._runner = Runner(workspace)
        self._stale: dict[str, tuple[str, ...]] = {}  # the out-of-date results that each rests on
        self._moved: set[str] = set()  # results that are not known to be as they were

    def compare(self, formula: NamedResult, question: str) -> Replayed:
        comparison = Replayed(question, formula, None, warnings=self._warnings(formula))
        calculator = self._runner.workspace.calculator
        if formula.has_result_name:
            calculator.next_number = int(formula.name[1:])
        if formula.action == "kept":
            bind_saved(calculator, formula)
            return comparison
        try:
            comparison = replace(comparison, new=self._runner.compute(formula))
        except StepError as error:
            comparison = replace(comparison, error=str(error))
            if formula.has_result_name:  # as text, which the steps that read it refuse
                failed = (ResultValue(formula.name, "a failed step"),)
                bind_saved(calculator, replace(formula, values=failed, table=None))
        if comparison.changed is not False:
            self._moved.add(formula.name)
        return comparison

    def _warnings(self, formula: NamedResult) -> tuple[str, ...]:
        """Why a result may still hold an old number."""
        own = [
            f"{copied.typed} was retyped from {copied.source}, so it keeps its old value"
            for copied in formula.retyped
        ]
        inputs = sorted(formula.inputs)
        if formula.action == "kept":
            moved = (used for used in inputs if used in self._moved)
            own += [f"{formula.tool} is not run again, so it still has the old {u}" for u in moved]
        inherited = tuple(dict.fromkeys(s for used in inputs for s in self._stale.get(used, ())))
        self._stale[formula.name] = (*inherited, formula.name) if own else inherited
        return (*own, *(f"it rests on {stale}, which holds an old number" for stale in inherited))


def _as_dict(result: NamedResult) -> dict[str, Any]:
    if table := result.table:
        return {"columns": table.columns, "rows": table.rows, "row_count": table.row_count}
    return {"text": result.brief, "value": result.values[0].number if result.result_name else None}
