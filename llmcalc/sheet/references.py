"""Turns a retyped result into a reference to it, and warns where that cannot be done."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from llmcalc.calc import CalcError, Calculator
from llmcalc.sheet.formula import Formula, Retyped
from llmcalc.sheet.graph import Graph
from llmcalc.sheet.names import tokens_of
from llmcalc.tables.sql_words import sql_numbers

_EVERYWHERE = ("0", "1", "2", "100")  # these say nothing by being equal to an input


def with_references(graph: Graph, calculator: Calculator) -> dict[str, Formula]:
    """The graph's formulas. What stays in a formula's `retyped` could not be made a reference."""
    formulas = dict(graph.formulas)
    for name, formula in graph.formulas.items():
        for copied in formula.retyped:
            is_there = copied.holder in formulas and copied.holder not in graph.replaced
            if copied.is_certain and is_there and name not in graph.replaced:
                source = formulas[copied.holder]
                formulas[name] = _referring(formulas[name], copied, source, calculator)
    return formulas


def typed_twins(
    formulas: Iterable[Formula], inputs: Iterable[Formula]
) -> Iterator[tuple[Formula, Formula]]:
    """Each formula that has an input's number typed in it, with that input."""
    by_number = {
        given.values[0].number.lstrip("-"): given
        for given in inputs
        if given.values and given.values[0].is_result and given.values[0].number
    }
    for formula in formulas:
        typed = dict.fromkeys(literal for value in formula.values for literal in value.literals)
        for literal in typed:
            if literal in by_number and literal not in _EVERYWHERE and not formula.is_input:
                given = by_number[literal]
                if given.name != formula.name and given.name not in formula.reads.values():
                    yield formula, given


def _referring(
    formula: Formula, copied: Retyped, source: Formula, calculator: Calculator
) -> Formula:
    places = _places_of(copied.typed, formula)
    if len(places) != 1:
        return formula
    [(start, end)] = places
    reference = copied.source
    if formula.action == "query":
        table = source.result.table if source.result else None
        if source.values[0].unit or (table and len(table.columns) > 1):
            return formula
        reference = f"${source.name}"
    changed = replace(
        formula,
        text=formula.text[:start] + reference + formula.text[end:],
        reads={**formula.reads, source.name: source.name},
        retyped=tuple(other for other in formula.retyped if other != copied),
    )
    return changed if formula.action == "query" or _is_the_same(changed, calculator) else formula


def _places_of(typed: str, formula: Formula) -> list[tuple[int, int]]:
    try:
        number = Fraction(typed)
    except ValueError:  # a date
        return []
    if formula.action == "query":
        return [(w.start, w.end) for w in sql_numbers(formula.text) if w.name == typed]
    tokens = tokens_of(formula.text) if formula.action == "calculate" else []
    return [(t.start, t.end) for t in tokens if t.kind == "number" and t.number == number]


def _is_the_same(formula: Formula, calculator: Calculator) -> bool:
    """A reference may bring a unit that the typed number lacked, or change how a line reads."""
    try:
        again = calculator.copy().evaluate_with(formula.line, formula.reads)
    except CalcError:
        return False
    return again.short_text == formula.values[0].text
