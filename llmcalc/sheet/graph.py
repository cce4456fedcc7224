"""A chat's named results, and which of them each one reads.

Resuming, replaying, setting an input and saving a sheet all start from this graph.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from llmcalc.calc.constants import is_result_name
from llmcalc.core.answer import Answer
from llmcalc.core.records import Answered, Record, Undone, not_undone
from llmcalc.core.transcript import (
    Action,
    Computed,
    Entry,
    LoadedFile,
    Note,
    ResultValue,
    Step,
    ToolCall,
    ToolResult,
    User,
)
from llmcalc.sheet.formula import Formula, result_of_values
from llmcalc.sheet.names import names_in, split_assignment
from llmcalc.sheet.retyped import RetypedFinder

SET_INPUTS = "set_inputs"  # a result of this tool's own is a what-if table

# The tools that only compute, and so are safe to run again. Any other's result is kept.
_ACTIONS: dict[str, Action] = {
    "calculate": "calculate",
    "query": "query",
    "extract": "extract",
    "plot": "plot",
}
_BRANCHES = re.compile(r"\b(if|and|or|for)\b", re.IGNORECASE)


class Graph:
    """Give it each record in order. Every formula comes after those that it reads."""

    def __init__(self, records: Iterable[Record] = (), *, finds_retyped: bool = False) -> None:
        self._finds_retyped = finds_retyped
        self._finder: RetypedFinder | None = None
        self._turn: list[Formula] = []
        self._start_over(not_undone(records))

    def take(self, record: Record) -> list[Formula]:
        """Add a record, and return the formulas that it brings."""
        if isinstance(record, Undone):
            self._start_over(not_undone([*self._records, record]))
            return []
        if self._finds_retyped and not self._finder and _is_a_models(record):
            self._start_over(self._records, has_model=True)
        self._records.append(record)
        if isinstance(record, Step):
            return [f for call, result in record.exchanges for f in self.take_call(call, result)]
        if isinstance(record, Entry) and self._finder:
            self._finder.observe(record)
        if isinstance(record, User):
            self._question, self._turn = record.text, []
        elif isinstance(record, Note) and record.file:
            self._take_file(record.file)
        elif isinstance(record, Answered):
            self.answers.update(self._behind(record.answer))
            self._turn = []
        return []

    def take_call(self, call: ToolCall, result: ToolResult) -> list[Formula]:
        by_result: dict[str, list[ResultValue]] = defaultdict(list)
        for value in result.values:
            by_result[value.result].append(value)
        if result.computed:
            return [
                self._add_computed(
                    s, _share(result, s.name, by_result[s.name] if s.name else [], s)
                )
                for s in result.computed
            ]
        action = _ACTIONS.get(call.name, "kept")
        added = []
        if action in ("extract", "plot") and not result.is_error:
            added.append(self._add(self._called(call, action, result)))
        names = [name for name in by_result if name]
        if result.table and result.table.name not in names:
            names.append(result.table.name)
        for name in names:
            own = _share(result, name, by_result[name], result)
            added.append(self._add(self._named(name, call, action, own)))
        if self._finder and not (names or added):
            self._finder.review(result)
        return added

    def current(self, name: str) -> str:
        """The result that stands in for this one, after any changes of input."""
        while name in self.replaced:
            name = self.replaced[name]
        return name

    def is_current(self, formula: Formula) -> bool:
        """Whether it has a variable that has not been given another value since."""
        return self.scope.get(formula.variable or "") == formula.name

    def in_use(self) -> list[str]:
        """The answers, the variables, and the steps of a question that has no answer yet."""
        names = {*self.answers, *(formula.name for formula in self._turn)}
        names = {*map(self.current, names), *self.scope.values()}
        return [name for name in self.formulas if name in names]

    def stale(self) -> set[str]:
        """The results that rest on an old value of a variable, or on a file that has changed."""
        found = set(self.outdated)
        for name, formula in self.formulas.items():
            if name not in self.replaced and any(
                read in found or (word != formula.variable and self._has_changed(word, read))
                for word, read in formula.reads.items()
            ):
                found.add(name)
        return found

    def _has_changed(self, word: str, read: str) -> bool:
        if word == "ans" or self.scope.get(word, read) == read:
            return False
        then, now = self.formulas[read], self.formulas[self.scope[word]]
        is_running_total = word in now.reads  # balance = balance + interest
        return not is_running_total and _shown(then) != _shown(now)

    def _take_file(self, file: LoadedFile) -> None:
        old, self.files[file.source] = self.files.get(file.source), file
        if old and (old.fingerprint, old.options) != (file.fingerprint, file.options):
            self.mark_outdated(old)

    def mark_outdated(self, file: LoadedFile) -> None:
        """The file is not as it was, so neither is any result that was built on it."""
        tables = self.tables_of(file)
        for name, formula in self.formulas.items():
            if tables & formula.tables or not self.outdated.isdisjoint(formula.reads.values()):
                self.outdated.add(name)

    def tables_of(self, file: LoadedFile) -> set[str]:
        """Its own tables, and those that were extracted from it."""
        extractions = (f for f in self.formulas.values() if f.action == "extract")
        names = (file.name, os.path.basename(file.source), *file.tables)
        made = (f.tables for f in extractions if any(f'"{name}"' in f.text for name in names))
        return set(file.tables).union(*made)

    def _start_over(self, records: list[Record], *, has_model: bool = False) -> None:
        self.formulas: dict[str, Formula] = {}
        self.files: dict[str, LoadedFile] = {}  # by source, each as it was last seen
        self.scope: dict[str, str] = {}  # each variable and `ans`, with the result that it names
        self.replaced: dict[str, str] = {}
        self.places: dict[str, int] = {}  # in order of first computing, which a rerun inherits
        self.answers: set[str] = set()  # what answers rest on, and what the user asked for
        self.outdated: set[str] = set()  # built on a file that has changed since
        self._records: list[Record] = []
        self._question, self._turn = "", []
        has_model |= any(map(_is_a_models, records))
        self._finder = RetypedFinder() if self._finds_retyped and has_model else None
        for record in records:
            self.take(record)

    def _called(self, call: ToolCall, action: Action, result: ToolResult) -> Formula:
        formula = Formula("", action, call.arguments, result=result, tool=call.name)
        with suppress(ValueError, AttributeError):  # a tool mends some JSON that is not valid
            json.loads(call.arguments).keys()
            return replace(formula, reads=self._reads(formula))
        return replace(formula, action="extract" if action == "extract" else "kept")

    def _named(self, name: str, call: ToolCall, action: Action, own: ToolResult) -> Formula:
        first = own.values[0] if own.values else None
        text = first.expression if first else call.arguments
        formula = Formula(name, action, text, result=own, tool=call.name, arguments=call.arguments)
        if action == "kept":
            inputs = {used: used for value in own.values for used in value.inputs}
            return replace(formula, reads={k: k for k in inputs if k in self.formulas})
        if action == "query" and own.table:
            formula = replace(formula, text=own.table.sql or text)
        else:
            formula = _without_target(formula, first.variable if first else None)
        return replace(formula, reads=self._reads(formula))

    def _reads(self, formula: Formula) -> dict[str, str]:
        """Each word that stands for one of the result's `inputs`, or may in another branch."""
        assert formula.result
        words = names_in(formula.action, formula.text, formula.parameters)
        reads = {word: self.scope.get(word, word) for word in words}
        made = formula.result.table if formula.action == "query" else None
        if recorded := made or next(iter(formula.values), None):
            if formula.action != "calculate" or not _BRANCHES.search(formula.text):
                reads = {word: name for word, name in reads.items() if name in recorded.inputs}
            reads |= recorded.variables  # an exchange rate is read without being named
        return {word: name for word, name in reads.items() if name in self.formulas}

    def _add_computed(self, step: Computed, own: ToolResult) -> Formula:
        formula = Formula(step.name, step.action, step.text, reads=dict(step.reads), result=own)
        formula = _without_target(formula, step.variable)
        earlier = self.formulas.get(step.replaces)
        if earlier is None:
            formula = replace(
                formula, comment=step.comment, warnings=step.warnings, tool=step.action
            )
            return self._add(formula, is_from_sheet=True)
        typed = {text for value in own.values for text in value.literals}
        typed |= {f"'{text}'" for text in own.table.texts} if own.table else set()
        formula = replace(
            formula,
            name=step.name or f"{step.action} {len(self.formulas)}",
            question=earlier.question,
            comment=earlier.comment,
            warnings=step.warnings,
            retyped=tuple(r for r in earlier.retyped if step.is_rerun and r.typed in typed),
            tool=step.action,
        )
        if self._finder:
            self._finder.review(own)
        self.replaced[earlier.name] = formula.name
        self._register(formula, self.places[earlier.name])
        return formula

    def _add(self, formula: Formula, *, is_from_sheet: bool = False) -> Formula:
        assert formula.result
        by_user = formula.result.by_user
        question = "" if by_user else self._question
        if is_from_sheet and not formula.is_input:
            question = formula.comment or (self._turn[-1].question if self._turn else "")
        formula = replace(
            formula,
            name=formula.name or f"{formula.action} {len(self.formulas)}",
            question=question,
            retyped=self._finder.take(formula.result) if self._finder else (),
        )
        self._register(formula, len(self.places))
        self._turn.append(formula)
        if (by_user and formula.action != "kept") or formula.action == "plot":
            self.answers.add(formula.name)
        return formula

    def _register(self, formula: Formula, place: int) -> None:
        self.formulas[formula.name], self.places[formula.name] = formula, place
        if not self.outdated.isdisjoint(formula.reads.values()):
            self.outdated.add(formula.name)
        if is_result_name(formula.name):
            self.scope["ans"] = self.scope[formula.variable or "ans"] = formula.name

    def _behind(self, answer: Answer) -> set[str]:
        """The results that its figures come from, or the turn's last if it has no such figure."""
        sources = {figure.source for figure in answer.figures}
        cited = {name for figure in answer.figures for name in figure.results}
        cited |= {f.name for f in self._turn if any(v.name in sources for v in f.values)}
        results = [formula.name for formula in self._turn if formula.has_result_name]
        if answer.text and results and cited.isdisjoint(results):
            cited.add(results[-1])
        return cited & self.formulas.keys()


def _is_a_models(record: Record) -> bool:
    return isinstance(record, Step) and not record.reply.by_user


def _shown(formula: Formula) -> list[tuple[str, str | None]]:
    return [(value.number or value.text, value.unit) for value in formula.values]


def _without_target(formula: Formula, variable: str | None) -> Formula:
    """A calculation with "name =" taken off its text, even where that name is r3 or `ans`."""
    parts = split_assignment(formula.text) if formula.action == "calculate" else None
    if parts and parts.name in (variable, formula.name, "ans"):
        formula = replace(formula, text=parts.body, parameters=parts.parameters)
    return replace(formula, variable=variable)


def _share(
    whole: ToolResult, name: str, values: list[ResultValue], holder: ToolResult | Computed
) -> ToolResult:
    """The part of a call's result that belongs to one name."""
    table = holder.table if holder.table and holder.table.name == name else None
    own = result_of_values(values) if values and not table else ToolResult("", values=(*values,))
    doubts = tuple(doubt for doubt in whole.doubts if doubt.result == name)
    return replace(own, table=table, chart=holder.chart, doubts=doubts, by_user=whole.by_user)
