"""One question's working, as the checks see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from llmcalc.core.answer import Answer
from llmcalc.core.graph import Graph
from llmcalc.core.question import Cue
from llmcalc.core.results import ResultValue
from llmcalc.core.transcript import ToolResult
from llmcalc.figures.question import parse_question


@dataclass(frozen=True)
class Working:
    question: str
    results: Sequence[ToolResult]  # of this question's calls, in order
    answer: Answer
    graph: Graph
    revised: int = 0  # how many of the results came before the model was asked to try again
    uncalled_tools: Sequence[str] = ()  # the user's own, if a small model has called none of them
    can_explain: bool = True  # the model writes its answer, so it can say why it left a thing out

    @cached_property
    def used(self) -> set[str]:
        """The named results that the answer's figures or a chart rest on."""
        drawn = (value for result in self.results if result.chart for value in result.values)
        cited = (name for figure in self.answer.figures for name in figure.results)
        return self.graph.behind([*cited, *(name for value in drawn for name in value.inputs)])

    @cached_property
    def calculations(self) -> list[ResultValue]:
        """Each result of this question that is a single value or a list."""
        return [value for result in self.results for value in result.values if value.is_result]

    @property
    def reads_tables(self) -> bool:
        return any(result.table and result.table.sql for result in self.results)

    @property
    def is_foreign(self) -> bool:
        return Cue.FOREIGN in parse_question(self.question).cues
