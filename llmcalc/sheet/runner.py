"""Computes formulas in a workspace: to resume, to replay, to set an input or to run a sheet."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from llmcalc.calc import CalcError
from llmcalc.calc.constants import is_result_name
from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.results import NamedResult
from llmcalc.core.transcript import ToolResult
from llmcalc.tools.builtin.calculate import result_of_line
from llmcalc.tools.builtin.toolbox import builtin_tools
from llmcalc.tools.named import with_names
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

_LAST_DAY = "to"  # the calculator keeps this word for conversions, so only a query can read it
_TOLD_STEPS = 100  # a model hears of no more than these; the others still have their names


class StepError(LlmcalcError):
    def __init__(self, formula: NamedResult, result: ToolResult) -> None:
        super().__init__(result.error)
        self.formula = formula


class Runner:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def compute(self, formula: NamedResult) -> NamedResult:
        """The step with its new value. Its `reads` must name results in the workspace.

        A calculation sees only what it reads, so a later variable `m` does not change `5 m`.
        """
        result = self._run(formula)
        if result.is_error:
            raise StepError(formula, result)
        done = replace(
            formula,
            shown=result.text,
            values=result.values,
            table=result.table,
            chart=result.chart,
            doubts=result.doubts,
        )
        if formula.action == "extract":
            [made] = result.named
            return replace(done, document=made.document, extracted=made.extracted)
        if formula.variable and (formula.action == "query" or formula.variable == _LAST_DAY):
            self.workspace.calculator.assign(formula.variable, done.result_name)
        if unmet := [*self._unmet(done)]:
            return replace(done, doubts=(*done.doubts, *unmet))
        return done

    def compute_all(self, formulas: Iterable[NamedResult]) -> list[NamedResult]:
        """Each as it was run: with its new result, and reading the new results of those before."""
        done: list[NamedResult] = []
        new_names: dict[str, str] = {}
        # A query's words are not compared with a question that was about other values.
        question, self.workspace.question = self.workspace.question, ""
        try:
            for formula in formulas:
                reads = {word: new_names.get(name, name) for word, name in formula.reads.items()}
                numbered = {word: name for word, name in reads.items() if is_result_name(word)}
                again = replace(formula, reads=reads)
                done.append(self.compute(with_names(again, numbered) if numbered else again))
                new_names[formula.name] = done[-1].result_name
        except StepError as error:  # a chart of no rows fails, and it is the rows that are news
            if empty := [d.text for step in done for d in step.doubts if d.kind == "empty_period"]:
                error.args = (f"{str(error).rstrip('.')}. {empty[0]}",)
            raise
        finally:
            self.workspace.question = question
        return done

    def _unmet(self, done: NamedResult) -> Iterator[Doubt]:
        scope = {**done.reads, done.label: done.result_name}
        for condition in done.expectations:
            try:
                found = self.workspace.calculator.copy().evaluate_with(condition, scope)
                problem = "" if found.short_text == "true" else "that does not hold"
            except CalcError as error:
                problem = str(error)
            if problem:
                text = f"{done.label} expects {condition}, but {problem}."
                yield Doubt("unexpected", text, done.result_name or None, text)

    def _run(self, formula: NamedResult) -> ToolResult:
        if formula.action == "calculate":
            like = "" if formula.is_edited else formula.name
            text = formula.text if formula.variable == _LAST_DAY else formula.line
            try:
                line = self.workspace.calculator.evaluate_with(text, formula.reads, like)
            except CalcError as error:
                return ToolResult(str(error), is_error=True)
            return result_of_line(line)
        text = with_names(formula, self._hidden(formula)).text
        arguments = json.dumps({"sql": text}) if formula.action == "query" else text
        return self._tools[formula.action].run(arguments)

    def _hidden(self, formula: NamedResult) -> dict[str, str]:
        """The result behind each word that has come to mean another, or nothing."""
        hidden = dict(formula.reads)
        for word, name in formula.reads.items():
            try:
                if self.workspace.calculator.result(word).name == name:
                    del hidden[word]
            except CalcError:
                continue
        return hidden

    @cached_property
    def _tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in builtin_tools(self.workspace)}


def as_one_result(done: Sequence[NamedResult], doubts: Iterable[Doubt] = ()) -> ToolResult:
    """The result of a call that ran several steps."""
    steps = [replace(step, name=step.result_name) for step in done]
    told = [_told(step) for step in steps[:_TOLD_STEPS]]
    if len(steps) > _TOLD_STEPS:
        told.append(f"{len(steps) - _TOLD_STEPS} more steps were computed too.")
    return ToolResult(
        "\n".join(told),
        values=tuple(value for step in steps for value in step.values),
        doubts=(*(doubt for step in steps for doubt in step.doubts), *doubts),
        named=tuple(steps),
        runs_steps=True,
    )


def _told(step: NamedResult) -> str:
    was = f" (in place of {step.replaces}, which was {step.old})" if step.replaces else ""
    if step.action == "calculate":
        return f"{step.name}: {step.line} gives {step.shown}{was}"
    return f"{step.line}{was}\n{step.shown}"
