"""The named results of a conversation, and one question's working, as the checks see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from llmcalc.core.answer import Answer
from llmcalc.core.doubts import Doubt
from llmcalc.core.transcript import ResultValue, ToolResult


class Ledger:
    def __init__(self) -> None:
        self.values: dict[str, ResultValue] = {}  # by name: "r1", "r2.total[3]"
        self.variables: dict[str, str] = {}  # the result that each one names now
        self.doubts: dict[str, tuple[Doubt, ...]] = {}  # by result
        self.has_reassigned = False  # some variable has been given a second value
        self._inputs: dict[str, set[str]] = {}

    def enter(self, result: ToolResult) -> None:
        for value in result.values:
            self.enter_value(value)
        for name in {doubt.result for doubt in result.doubts if doubt.result}:
            self.doubts[name] = tuple(doubt for doubt in result.doubts if doubt.result == name)

    def enter_value(self, value: ResultValue) -> None:
        if value.result and not value.part:
            self.values[value.name] = value
            self._inputs.setdefault(value.result, set()).update(value.inputs)
        if value.variable:
            self.has_reassigned |= self.variables.get(value.variable, value.result) != value.result
            self.variables[value.variable] = value.result

    def behind(self, names: Iterable[str]) -> set[str]:
        """These results, and all that they were built on."""
        found: set[str] = set()
        pending = list(names)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self._inputs.get(name, ())
        return found


@dataclass(frozen=True)
class Working:
    question: str
    results: Sequence[ToolResult]  # of this question's calls, in order
    answer: Answer
    ledger: Ledger
    revised: int = 0  # how many of the results came before the model was asked to try again
    uncalled_tools: Sequence[str] = ()  # the user's own, if a small model has called none of them

    @cached_property
    def used(self) -> set[str]:
        """The named results that the answer's figures or a chart rest on."""
        drawn = (value for result in self.results if result.chart for value in result.values)
        cited = (name for figure in self.answer.figures for name in figure.results)
        return self.ledger.behind([*cited, *(name for value in drawn for name in value.inputs)])

    @cached_property
    def calculations(self) -> list[ResultValue]:
        """Each result of this question that is a single value or a list."""
        return [value for result in self.results for value in result.values if value.is_result]

    @property
    def reads_tables(self) -> bool:
        return any(result.table and result.table.sql for result in self.results)
