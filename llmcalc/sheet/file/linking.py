"""Works out which lines of a sheet each line reads. A name may be used above its own line."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import count

from llmcalc.calc import CalcError
from llmcalc.calc.exchange import is_rate_name
from llmcalc.calc.syntax.parser import parse
from llmcalc.core.results import NamedResult
from llmcalc.sheet.file.syntax import LineError
from llmcalc.sheet.order import CycleError, in_order
from llmcalc.sheet.sheet import Sheet, SheetSource
from llmcalc.tools.named import marked_if_input
from llmcalc.tools.names import converts, names_in, renamed


def linked(sources: tuple[SheetSource, ...], lines: Sequence[NamedResult]) -> Sheet:
    """The sheet of these lines, each with a name, its `reads` and its question."""
    formulas: dict[str, NamedResult] = {}
    for formula in _named(lines):
        if first := formulas.get(formula.name):
            message = f"{formula.name} has a value on line {first.line_number} already"
            raise LineError(formula.line_number, f"{message}; in a sheet, a name has only one")
        formulas[formula.name] = formula
    rates = [name for name in formulas if is_rate_name(name)]
    question = ""
    for name, formula in formulas.items():
        formula = replace(formula, reads={word: word for word in _reads(formula, formulas, rates)})
        formula = marked_if_input(formula)
        if not formula.is_input:
            question = formula.comment or question
            formula = replace(formula, question=question)
        formulas[name] = formula
    try:
        ordered = in_order(
            sorted(formulas, key=lambda n: formulas[n].action != "extract"), formulas
        )
    except CycleError as cycle:
        raise LineError(formulas[cycle.names[0]].line_number, cycle.described(formulas)) from None
    inputs = tuple(formula for formula in formulas.values() if formula.is_input)
    return Sheet(sources, inputs, tuple(formula for formula in ordered if not formula.is_input))


def parse_error(
    formula: NamedResult, sheet: Mapping[str, NamedResult], names: Collection[str]
) -> str:
    """Why the calculator cannot read a line when it knows these names; empty if it can."""

    def is_function(name: str) -> bool:
        return name in names and bool(sheet[name].parameters)

    try:
        parse(formula.line, names, date.today(), defined=is_function)
    except CalcError as error:
        return str(error)
    return ""


def _named(lines: Sequence[NamedResult]) -> Iterator[NamedResult]:
    taken = {formula.variable for formula in lines}
    numbers = {stem: count(1) for stem in ("step", "table", "plot", "extract")}
    last = ""
    for formula in lines:
        stem = {"calculate": "step", "query": "table"}.get(formula.action, formula.action)
        free = (f"{stem}{n}" for n in numbers[stem] if f"{stem}{n}" not in taken)
        name = formula.variable or next(free)
        if last and "ans" in formula.text.lower():
            formula = replace(formula, text=renamed(formula.action, formula.text, {"ans": last}))
        last = name if formula.has_result_name else last
        yield replace(formula, name=name, variable=name if formula.has_result_name else None)


def _reads(
    formula: NamedResult, formulas: Mapping[str, NamedResult], rates: list[str]
) -> Iterator[str]:
    words = [w for w in names_in(formula.action, formula.text, formula.parameters) if w in formulas]
    for word in words:
        place = formulas[word].line_number
        if formula.action != "calculate" or place < formula.line_number:
            yield word
        elif word == formula.name and formula.parameters:
            continue  # a function calls itself
        elif parse_error(formula, formulas, set(words) - {word}):
            yield word
        elif word != formula.name:  # in `m = 5 m`, it is the unit
            raise LineError(
                formula.line_number,
                f'"{word}" has a meaning of its own here, and is also the name on line {place}. '
                "Move that line above this one, or choose another name for it.",
            )
    if rates and formula.name not in rates and converts(formula.action, formula.text):
        above = [rate for rate in rates if formulas[rate].line_number < formula.line_number]
        yield from above or rates
