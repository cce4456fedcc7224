"""A variable that was computed from an input which has since been given another value."""

from collections.abc import Iterator

from llmcalc.checks.ledger import Ledger, Working
from llmcalc.core.doubts import Doubt
from llmcalc.core.transcript import ResultValue, ToolResult


def stale_inputs(result: ToolResult, ledger: Ledger) -> Iterator[Doubt]:
    """Enters each value as it goes, since one line of a batch can change the next one's inputs."""
    done = {step.name for step in result.computed}  # the graph has seen to these
    for value in result.values:
        if value.variables and value.result not in done and ledger.has_reassigned:
            done.add(value.result)
            used = ledger.behind(value.inputs)
            for variable, name in value.variables:
                yield from _stale(variable, name, value.result, used, ledger)
        ledger.enter_value(value)


def stale_answer(working: Working) -> Iterator[Doubt]:
    """The answer quotes an old variable, though this very question changed its input."""
    ledger = working.ledger
    assigned = {value.variable for value in working.calculations if value.variable}
    own = {value.result for value in working.calculations}
    for figure in working.answer.figures if ledger.has_reassigned else ():
        value = ledger.values.get(figure.source or "")
        if value and value.variable and ledger.variables[value.variable] == value.result:
            changed = _changed_input(value.result, working.used | own, ledger)
            if changed and changed in assigned:
                yield _doubt(value.variable, changed, value.result)


def _stale(variable: str, name: str, reader: str, used: set[str], ledger: Ledger) -> list[Doubt]:
    changed = _changed_input(name, used, ledger)
    return [_doubt(variable, changed, reader)] if changed else []


def _changed_input(name: str, used: set[str], ledger: Ledger) -> str | None:
    behind = ledger.behind([name])
    for step in (ledger.values[each] for each in sorted(behind) if each in ledger.values):
        for variable, then in step.variables:
            now = ledger.variables.get(variable, then)
            old, new = ledger.values.get(then), ledger.values.get(now)
            if not (old and new) or now in behind or _same(old, new):
                continue
            is_running_total = then in ledger.behind([now])  # balance = balance + interest
            if not is_running_total and not _is_compared(step, variable, used, ledger):
                return variable
    return None


def _same(old: ResultValue, new: ResultValue) -> bool:
    return (old.number or old.text, old.unit) == (new.number or new.text, new.unit)


def _is_compared(step: ResultValue, variable: str, used: set[str], ledger: Ledger) -> bool:
    """Whether the same step was done again with the new value: before against after."""
    read = dict(step.variables)
    return any(
        other.literals == step.literals
        and dict(other.variables).keys() == read.keys()
        and dict(other.variables)[variable] != read[variable]
        for other in map(ledger.values.get, used)
        if other
    )


def _doubt(variable: str, changed: str, result: str) -> Doubt:
    text = f"{variable} was computed before {changed} changed, so it still rests on the old value."
    return Doubt("stale_variable", text, result, f"{text} Compute {variable} again first.")
