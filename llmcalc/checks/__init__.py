"""What may question an answer whose figures are all traced. docs/checks.md lists the checks."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from llmcalc.checks.claims import false_claims, sampled_figures
from llmcalc.checks.guesses import guessed_input
from llmcalc.checks.signs import negative_amount
from llmcalc.checks.signs_and_units import lost_signs
from llmcalc.checks.stale import stale_answer, stale_inputs
from llmcalc.checks.standing import open_gaps, standing
from llmcalc.checks.unused import unused_number, unused_result
from llmcalc.checks.working import Working
from llmcalc.core.answer import Answer
from llmcalc.core.doubts import Doubt
from llmcalc.core.graph import Graph
from llmcalc.core.transcript import ToolResult

__all__ = ["Working", "after_agreement", "doubts_about", "reviewed"]

# Queries are probed where the data is, in tables/probes. Their doubts come with the result.
_CHECKS: tuple[Callable[[Working], Iterable[Doubt]], ...] = (
    lambda working: (gap for gap in open_gaps(working) if gap.kind != "unused_number"),
    false_claims,
    sampled_figures,
    lost_signs,
    stale_answer,
    negative_amount,
    guessed_input,
    unused_number,
    unused_result,
)


def reviewed(result: ToolResult, graph: Graph) -> ToolResult:
    """A call's result, which is in the graph, with any doubts about its inputs."""
    doubts = tuple(stale_inputs(result, graph))
    graph.add_doubts(doubts)
    text = "\n".join([result.text, *(f"Doubt: {doubt.advice}" for doubt in doubts)])
    return replace(result, text=text, doubts=result.doubts + doubts)


def doubts_about(working: Working) -> tuple[list[Doubt], list[Doubt]]:
    """The doubts that came with results and still stand, and those that the answer raises."""
    old = list(standing(working))
    new = [doubt for check in _CHECKS for doubt in check(working)]
    return old, [doubt for doubt in new if doubt.text not in {known.text for known in old}]


def after_agreement(answer: Answer) -> Answer:
    """A second working that agrees bears out an assumption. It outvotes no other doubt."""
    doubts = tuple(doubt for doubt in answer.doubts if not doubt.clearable)
    cleared = tuple(doubt for doubt in answer.doubts if doubt.clearable)
    return replace(answer, doubts=doubts, cleared=cleared, verified=True)
