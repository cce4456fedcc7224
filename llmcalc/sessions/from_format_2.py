"""Reads the records of format 2 as format 3.

Format 2 did not say which names a step reads, unless `/set` or a sheet had run it. That is
recovered here from the step's text.
"""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from llmcalc.core.records import Record, Undone
from llmcalc.core.results import NamedResult, ResultValue, Table
from llmcalc.core.transcript import LoadedFile, Note, Step, ToolCall, ToolResult, User
from llmcalc.sessions.format import part_of
from llmcalc.tools.named import calculation
from llmcalc.tools.names import names_in

_BRANCHES = re.compile(r"\b(if|and|or|for)\b", re.IGNORECASE)


class FromFormat2:
    """Give it each record in order, with the fields that it was read from."""

    def __init__(self) -> None:
        self._scope: dict[str, str] = {}  # each variable and result name, and its result
        self._before: list[dict[str, str]] = []  # the scope as each turn began
        self._files: list[LoadedFile] = []

    def upgrade(self, record: Record, fields: dict[str, Any]) -> Record:
        if isinstance(record, User):
            self._before.append(dict(self._scope))
        elif isinstance(record, Undone) and self._before:
            self._scope = self._before.pop()
        elif isinstance(record, Note) and record.file:
            self._files.insert(0, record.file)
        elif isinstance(record, Step):
            exchanges = zip(record.exchanges, fields.get("results", []), strict=True)
            results = (self._result(*pair, stored.get("computed")) for pair, stored in exchanges)
            return replace(record, results=tuple(results))
        return record

    def _result(self, call: ToolCall, result: ToolResult, computed: Any) -> ToolResult:
        if call.name == "fetch":
            return replace(result, values=tuple(replace(v, from_web=True) for v in result.values))
        named: list[NamedResult] = []
        if computed:
            named = self._steps(computed)
        elif call.name == "calculate":
            named = [self._calculation(value) for value in result.values if value.is_result]
        elif call.name == "query" and result.table:
            named = [
                self._reading(
                    NamedResult(result.table.name, "query", result.table.sql), result.table
                )
            ]
        elif call.name == "extract" and not result.is_error:
            named = [self._extraction(NamedResult("", "extract", call.arguments))]
        elif call.name == "plot" and result.values:
            with suppress(ValueError, AttributeError):  # the tool mended JSON that is not valid
                named = [self._reading(NamedResult("", "plot", call.arguments), result.values[0])]
        result = replace(result, named=tuple(named), runs_steps=bool(computed))
        for one in result.by_name():
            self._name(one)
        return result

    def _steps(self, computed: list[dict[str, Any]]) -> list[NamedResult]:
        steps, question = [], ""
        for stored in computed:
            step = part_of(stored | {"reads": dict(stored["reads"])}, NamedResult)
            if step.action == "calculate":
                line = calculation(step.name, step.text, step.variable, step.reads)
                step = replace(step, text=line.text, parameters=line.parameters)
                step = replace(step, is_input=line.is_input, states_rate=line.states_rate)
            elif step.action == "extract":
                step = self._extraction(step)
            if not step.is_input:
                question = step.comment or question
                step = replace(step, question=question)
            steps.append(replace(step, is_edited=bool(step.replaces) and not stored["is_rerun"]))
        return steps

    def _calculation(self, value: ResultValue) -> NamedResult:
        line = calculation(value.result, value.expression, value.variable, {})
        line = calculation(
            line.name, value.expression, line.variable, self._reading(line, value).reads
        )
        self._name(line)  # the next line of the same call may read it
        return line

    def _reading(self, named: NamedResult, made: ResultValue | Table) -> NamedResult:
        """With each word that stands for one of its inputs, or may in a branch not taken."""
        words = names_in(named.action, named.text, named.parameters)
        reads = {word: self._scope[word] for word in words if word in self._scope}
        if named.action != "calculate" or not _BRANCHES.search(named.text):
            reads = {word: name for word, name in reads.items() if name in made.inputs}
        return replace(named, reads=reads | dict(made.variables))

    def _extraction(self, named: NamedResult) -> NamedResult:
        with suppress(ValueError, KeyError, TypeError):
            given = json.loads(named.text)
            for file in self._files:
                if given["source"] in (file.name, os.path.basename(file.source), *file.tables):
                    return replace(named, document=file.source, extracted=given["table"].lower())
        return named

    def _name(self, named: NamedResult) -> None:
        if named.has_result_name:
            self._scope |= dict.fromkeys((named.name, "ans", named.variable or "ans"), named.name)
