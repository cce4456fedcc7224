"""How a tool's result was computed, so that `/set`, a replay or a sheet can do it again."""

from collections.abc import Mapping
from dataclasses import replace

from llmcalc.calc import Calculator
from llmcalc.core.results import NamedResult
from llmcalc.tools.names import renamed, split_assignment


def calculation(
    name: str, line: str, variable: str | None, reads: Mapping[str, str]
) -> NamedResult:
    """A line of the calculator, with "name =" taken off its text even where that is r3 or `ans`."""
    named = NamedResult(name, "calculate", line, variable, reads=reads)
    parts = split_assignment(line)
    if parts and parts.name in (variable, name, "ans"):
        return marked_if_input(replace(named, text=parts.body, parameters=parts.parameters))
    return marked_if_input(replace(named, states_rate=variable is not None))


def marked_if_input(named: NamedResult) -> NamedResult:
    """Call it once a step's text and `reads` are settled."""
    may_be = named.action == "calculate" and not (named.reads or named.parameters)
    is_input = may_be and bool(named.variable)
    if is_input and not named.states_rate:
        is_input = not Calculator().is_calculation(named.text)
    return named if is_input == named.is_input else replace(named, is_input=is_input)


def with_names(named: NamedResult, new_names: Mapping[str, str]) -> NamedResult:
    """The same step with other names in its text. `reads` keeps its targets."""
    reads = {new_names.get(word, word): name for word, name in named.reads.items()}
    expected = tuple(renamed("calculate", text, new_names) for text in named.expectations)
    text = renamed(named.action, named.text, new_names)
    return replace(named, text=text, reads=reads, expectations=expected)
