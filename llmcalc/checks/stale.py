"""A variable that was computed from an input which has since been given another value."""

from collections.abc import Iterator

from llmcalc.checks.working import Working
from llmcalc.core.doubts import Doubt
from llmcalc.core.graph import Graph
from llmcalc.core.results import ResultValue
from llmcalc.core.transcript import ToolResult


def stale_inputs(result: ToolResult, graph: Graph) -> Iterator[Doubt]:
    """`result` is in the graph already."""
    if result.runs_steps or not _has_reassigned(graph):
        return
    for name, value in {v.result: v for v in result.values if v.variables}.items():
        used = graph.behind(value.inputs)
        for variable, read in value.variables:
            if changed := _changed_input(read, used, graph, graph.order[name]):
                yield _doubt(variable, changed, name)


def stale_answer(working: Working) -> Iterator[Doubt]:
    """The answer quotes an old variable, though this very question changed its input."""
    graph = working.graph
    if not _has_reassigned(graph):
        return
    assigned = {value.variable for value in working.calculations if value.variable}
    own = {value.result for value in working.calculations}
    for figure in working.answer.figures:
        value = graph.values.get(figure.source or "")
        if value and value.variable and graph.scope[value.variable] == value.result:
            changed = _changed_input(value.result, working.used | own, graph, len(graph.order))
            if changed and changed in assigned:
                yield _doubt(value.variable, changed, value.result)


def _has_reassigned(graph: Graph) -> bool:
    return any(len(names) > 1 for names in graph.assigned.values())


def _changed_input(name: str, used: set[str], graph: Graph, moment: int) -> str | None:
    """A variable behind `name` that had another value just before the result at `moment`."""
    behind = graph.behind([name])
    for step in (graph.values[each] for each in sorted(behind) if each in graph.values):
        for variable, then in step.variables:
            latest_first = reversed(graph.assigned.get(variable, []))
            now = next((one for one in latest_first if graph.order[one] < moment), then)
            old, new = graph.values.get(then), graph.values.get(now)
            if not (old and new) or now in behind or _same(old, new):
                continue
            is_running_total = then in graph.behind([now])  # balance = balance + interest
            if not is_running_total and not _is_compared(step, variable, used, graph):
                return variable
    return None


def _same(old: ResultValue, new: ResultValue) -> bool:
    return (old.number or old.text, old.unit) == (new.number or new.text, new.unit)


def _is_compared(step: ResultValue, variable: str, used: set[str], graph: Graph) -> bool:
    """Whether the same step was done again with the new value: before against after."""
    read = dict(step.variables)
    return any(
        other.literals == step.literals
        and dict(other.variables).keys() == read.keys()
        and dict(other.variables)[variable] != read[variable]
        for other in map(graph.values.get, used)
        if other
    )


def _doubt(variable: str, changed: str, result: str) -> Doubt:
    text = f"{variable} was computed before {changed} changed, so it still rests on the old value."
    return Doubt("stale_variable", text, result, f"{text} Compute {variable} again first.")
