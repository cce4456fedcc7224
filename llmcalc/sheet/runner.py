"""Computes formulas in a workspace: to resume, to replay, to set an input or to run a sheet."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from llmcalc.calc import CalcError
from llmcalc.calc.constants import is_result_name
from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.transcript import Computed, ToolResult
from llmcalc.sheet.formula import Formula, in_brief
from llmcalc.tools.builtin.calculate import result_of_line
from llmcalc.tools.builtin.toolbox import builtin_tools
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

_TOLD_STEPS = 100  # a model hears of no more than these; the others still have their names


class StepError(LlmcalcError):
    def __init__(self, formula: Formula, result: ToolResult) -> None:
        super().__init__(result.error)
        self.formula = formula


class Runner:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def compute(self, formula: Formula) -> ToolResult:
        """Give a formula the next result name. Its `reads` must name results in the workspace.

        A calculation sees only what it reads, so a later variable `m` does not change `5 m`.
        """
        calculator = self.workspace.calculator
        if formula.action == "calculate":
            like = "" if formula.is_edited else formula.name
            try:
                return result_of_line(calculator.evaluate_with(formula.line, formula.reads, like))
            except CalcError as error:
                return ToolResult(str(error), is_error=True)
        text = formula.reading(self._hidden(formula)).text
        arguments = json.dumps({"sql": text}) if formula.action == "query" else text
        result = self._tools[formula.action].run(arguments)
        if result.table and formula.variable:
            calculator.assign(formula.variable, result.table.name)
        return result

    def compute_all(self, formulas: Iterable[Formula]) -> list[Formula]:
        """Each as it was run: with its new result, and reading the new results of those before."""
        done: list[Formula] = []
        new_names: dict[str, str] = {}
        # A query's words are not compared with a question that was about other values.
        question, self.workspace.question = self.workspace.question, ""
        try:
            for formula in formulas:
                reads = {word: new_names.get(name, name) for word, name in formula.reads.items()}
                numbered = {word: name for word, name in reads.items() if is_result_name(word)}
                again = replace(formula, reads=reads)
                again = again.reading(numbered) if numbered else again
                result = self.compute(again)
                if result.is_error:
                    raise StepError(formula, result)
                done.append(replace(again, result=result))
                new_names[formula.name] = done[-1].result_name
        finally:
            self.workspace.question = question
        return done

    def _hidden(self, formula: Formula) -> dict[str, str]:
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


def as_computed(done: Formula, old: Formula | None = None) -> Computed:
    """What the transcript keeps of a formula that was run, perhaps in place of an older one."""
    assert done.result
    return Computed(
        done.result_name,
        done.action,
        done.line if done.action == "calculate" else done.text,
        done.variable,
        tuple(done.reads.items()),
        replaces=old.name if old else "",
        old=in_brief(old) if old else "",
        new=in_brief(done),
        is_rerun=old is not None and not done.is_edited,
        comment=done.comment,
        warnings=done.warnings,
        table=done.result.table,
        old_table=old.result.table if old and old.result else None,
        chart=done.result.chart,
    )


def as_one_result(
    done: Sequence[Formula], steps: Sequence[Computed], doubts: Iterable[Doubt] = ()
) -> ToolResult:
    """The result of a call that ran several formulas."""
    results = [formula.result for formula in done if formula.result]
    told = [_told(step, result) for step, result in zip(steps, results[:_TOLD_STEPS], strict=False)]
    if len(steps) > _TOLD_STEPS:
        told.append(f"{len(steps) - _TOLD_STEPS} more steps were computed too.")
    return ToolResult(
        "\n".join(told),
        values=tuple(value for result in results for value in result.values),
        doubts=(*(doubt for result in results for doubt in result.doubts), *doubts),
        computed=tuple(steps),
    )


def _told(step: Computed, result: ToolResult) -> str:
    was = f" (in place of {step.replaces}, which was {step.old})" if step.replaces else ""
    if step.action == "calculate":
        return f"{step.name}: {step.text} gives {result.text}{was}"
    named = f"{step.variable} = " if step.variable else ""
    return f"{named}{step.text}{was}\n{result.text}"
